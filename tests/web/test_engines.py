"""SearXNG and Brave, which find pages on other sites."""

import logging
import sqlite3
import zlib
from contextlib import closing

import pytest

from harvester.model.errors import SourceError, UsageError

SEARXNG = "searxng:http://localhost:8888"
BRAVE_PATH = "/res/v1/web/search"
KEY = "made-up-key-123"
OUTAGE = {"results": [], "unresponsive_engines": [["one", "timeout"]]}


@pytest.fixture
def farm(internet, page):
    routes = {f"/{number}": page(f"Page {number}") for number in range(30)}
    return internet.serve("http://farm.test", {"/robots.txt": "User-agent: *\nDisallow: /secret", **routes})


def test_results_are_fetched_as_robots_allows_and_only_once(run, searxng, farm):
    farm.routes["/moved"] = (301, {"Location": "/1"})
    searxng(*(f"{farm.url}/{path}" for path in ["0", "0#part", "secret", "1", "moved"]), "javascript:go()")
    session = run()
    outcome = session.search(SEARXNG, "cheese")
    assert outcome.titles == ["Page 0", "Page 1"]
    assert set(outcome.skipped) == {f"{farm.url}/secret", "javascript:go()"}
    assert session.search(SEARXNG, "milk").items == []
    assert "/secret" not in farm.paths


@pytest.mark.parametrize("budget", [3, 5, 8, 13, 30])
def test_many_hosts_fit_the_budget_and_replay(internet, run, searxng, page, budget):
    searxng(*(internet.serve(f"http://s{n}.test", {"/": page(n) if n % 3 != 1 else 500}).url for n in range(8)))

    def harvest():
        session = run(requests=budget)
        return [item for _ in range(4) for item in session.search(SEARXNG, "cheese").items]

    items, requests = harvest(), len(internet.dialled)
    assert items[0].source == "http://s0.test/"
    assert requests <= budget
    assert harvest() == items
    assert len(internet.dialled) == requests


def test_a_name_is_never_a_searxng_command(run, searxng):
    server = searxng()
    run().search(f"{SEARXNG}/search", '!!go :fr <3 "Yahoo!" R&B')
    assert server.log[0].query["q"] == 'go fr 3 "Yahoo!" R&B'


@pytest.mark.parametrize(
    ("reply", "message"),
    [(403, "json under search.formats"), (429, "limiter"), ("<p>Hello", "JSON"), (OUTAGE, "engines did not answer")],
)
@pytest.mark.parametrize("queries", [["a"], ["a", "b", "c", "d"]])
def test_a_searxng_that_cannot_search_says_why(run, searxng, reply, message, queries):
    searxng().routes["/search"] = reply
    with pytest.raises(SourceError, match=message):
        run().search(SEARXNG, *queries)


def test_an_outage_on_one_query_leaves_the_others(run, searxng, farm):
    server = searxng(f"{farm.url}/0")
    server.routes["/search"] = [OUTAGE, OUTAGE, OUTAGE, server.routes["/search"]]
    outcome = run().search(SEARXNG, "rare", "common")
    assert outcome.titles == ["Page 0"]
    assert list(outcome.skipped) == ["SearXNG at http://localhost:8888 search for rare"]


def test_results_of_a_strange_shape_are_passed_over(run, searxng, farm):
    searxng().routes["/search"] = {"results": [None, {"url": 7}, {}, {"url": f"{farm.url}/0"}]}
    assert run().search(SEARXNG, "cheese").titles == ["Page 0"]


def brave_api(request):
    if request.headers["X-Subscription-Token"] != KEY:
        return 401
    offset = int(request.query["offset"])
    results = [{"url": f"http://farm.test/{n}", "description": "Brave's snippet"} for n in range(30)]
    body = {"query": {"more_results_available": offset == 0}, "web": {"results": results[20 * offset :][:20]}}
    return body, {"X-RateLimit-Limit": "1, 0", "X-RateLimit-Remaining": "0, 0", "X-RateLimit-Reset": "1, 99999"}


@pytest.fixture
def brave(internet, monkeypatch, farm):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    return internet.serve("https://api.search.brave.com", {BRAVE_PATH: brave_api})


def stored(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache" / "answers.sqlite")) as database:
        return str([(*row[:-1], zlib.decompress(row[-1])) for row in database.execute("SELECT * FROM answers")])


def test_brave_is_paged_and_its_results_are_not_stored(run, brave, farm, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    assert len(run().search("brave", '"cheeses such as"').documents) == 30
    assert [(seen.query["offset"], seen.query["spellcheck"]) for seen in brave.log] == [("0", "false"), ("1", "false")]
    assert "About Page 29" in stored(tmp_path)
    assert "brave" not in stored(tmp_path).lower()
    assert KEY not in caplog.text + str(farm.log)
    farm.log.clear()
    run().search("brave", '"cheeses such as"')
    assert (len(brave.log), farm.log) == (4, [])


def test_with_storage_rights_a_rerun_is_offline_and_the_key_is_still_not_stored(run, brave, tmp_path):
    outcomes = [run(store_brave_results=True).search("brave", "cheese").items for _ in range(2)]
    assert outcomes[0] == outcomes[1]
    assert len(brave.log) == 2
    assert "snippet" in stored(tmp_path) and KEY not in stored(tmp_path)


@pytest.mark.parametrize("target", ["http://farm.test/0", "/elsewhere"])
def test_the_key_never_follows_a_redirect(run, brave, farm, target):
    brave.routes[BRAVE_PATH] = (307, {"Location": target})
    with pytest.raises(SourceError, match="redirects"):
        run().search("brave", "cheese")
    assert (brave.paths, farm.log) == ([BRAVE_PATH], [])


@pytest.mark.parametrize(("key", "error"), [("", UsageError), ("wrong\nkey", UsageError), ("wrong", SourceError)])
def test_a_bad_key_is_reported_without_being_shown(run, brave, monkeypatch, key, error):
    monkeypatch.setenv("BRAVE_API_KEY", key)
    with pytest.raises(error, match="BRAVE_API_KEY") as caught:
        run().search("brave", "cheese")
    assert "wrong" not in str(caught.value)


def limited(remaining):
    return 429, {"X-RateLimit-Limit": "1, 15000", "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "3, 99999"}


def test_a_short_rate_limit_is_waited_out_and_a_spent_quota_is_not(run, brave):
    brave.routes[BRAVE_PATH] = [limited("0, 900"), {"query": {}}, limited("1, 0")]
    assert run().search("brave", "cheese").items == []
    assert brave.times(BRAVE_PATH) == [0, 3]
    with pytest.raises(SourceError, match="HTTP 429"):
        run().search("brave", "cheese")
    assert len(brave.log) == 3


def test_a_query_too_long_for_brave_is_not_sent(run, brave):
    assert len(run(pages=4).search("brave", "word " * 51, "cheese").skipped) == 1
    assert [seen.query["q"] for seen in brave.log] == ["cheese"]
