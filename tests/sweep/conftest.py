"""Made-up local news: hundreds of firms, people and towns, most named once and none in a list, and seven ferries."""

import random
from typing import NamedTuple

import pytest

from harvester import Workspace

SENTENCES = {
    "companies": [
        "{} said its quarterly profit rose on strong sales.",
        "Shares in {} fell after the merger was called off.",
        "Analysts expect {} to raise its dividend this year.",
        "The bank lent {} the money to build a new factory.",
        "A takeover bid by {} was rejected by the shareholders.",
        "{} will cut jobs at its loss-making subsidiary.",
    ],
    "people": [
        "{}, a retired teacher, celebrated her birthday with her grandchildren.",
        "The jury heard that {} had left his home before dawn.",
        "Friends remember {} as a kind and patient father.",
        "The prize went to {}, who thanked her parents.",
    ],
    "towns": [
        "Heavy rain flooded the streets of {} overnight.",
        "The road between the coast and {} is closed for repairs.",
        "A market is held in {} on the first Sunday of the month.",
        "Residents of {} want a bypass round the old village.",
    ],
}
FERRIES = ["Morning Tern", "Grey Petrel", "Island Lass", "Silver Skua", "Northern Maid", "Little Auk", "Sea Pink"]
GIVEN_NAMES = ["Anna", "Peter", "Maria", "John", "Helen", "David", "Laura", "Simon", "Clara", "Martin"]
TRADES = ["Holdings", "Industries", "Systems", "Foods", "Energy", "Motors", "Group", "Ltd", "Mining", ""]


class News(NamedTuple):
    stories: list[str]
    members: dict[str, list[str]]  # the best known first


@pytest.fixture(scope="session")
def news():
    draw = random.Random(0)
    stems = {"".join(draw.choice("bdgklmnprstv") + draw.choice("aeiou") for _ in range(3)): 0 for _ in range(2000)}
    words = (stem.title() for stem in stems)
    members = {
        "companies": [f"{next(words)} {draw.choice(TRADES)}".strip() for _ in range(500)],
        "people": [f"{draw.choice(GIVEN_NAMES)} {next(words)}" for _ in range(600)],
        "towns": [next(words) + draw.choice(["ton", "by", "ford", ""]) for _ in range(500)],
    }
    sentences = [
        draw.choice(SENTENCES[kind]).format(name)
        for kind, names in members.items()
        for rank, name in enumerate(names)
        for _ in range(1 + 30 // (rank + 4))
    ]
    sentences += [
        f"The harbour has ferries such as {', '.join(draw.sample(FERRIES, 4))} and others." for _ in range(12)
    ]
    draw.shuffle(sentences)
    return News(
        [" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4)], members | {"ferries": FERRIES}
    )


@pytest.fixture(scope="session")
def newsroom(tmp_path_factory, news):
    """Harvest from it with `save=False`."""
    workspace = Workspace(tmp_path_factory.mktemp("newsroom"))
    workspace.index_texts(news.stories)
    return workspace
