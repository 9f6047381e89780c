"""A few dated posts about made-up teas, and a saved list of those teas."""

import json

import pytest

POSTS = [
    {"text": "Earl Grey Supreme is an Earl Grey. We like Earl Gray.", "date": "3 March 2021", "author": "Ann"},
    {"text": "Assam, Assam and more Assam. Not assam.", "date": "2021-03-20T10:00:00Z", "author": "=Bo"},
    {"text": "Upper Assam grows Assam. Matcha is rare; we drink matchas.", "date": "May 1st, 2021", "author": "Ann"},
    {"text": "Earl-Grey for “Zoë” 🍵, then Assam.", "shop": "part 10"},
]
TEAS = ["Assam", "Earl Grey|Earl Gray|Earl Grey Supreme", "matcha", "Upper Assam", "Keemun", "rare"]


@pytest.fixture
def write_posts(tmp_path):
    def write(posts, name="posts.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(post) + "\n" for post in posts), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def teas(workspace, store, write_posts):
    workspace.index(write_posts(POSTS), language="en")
    return store(TEAS, 5)
