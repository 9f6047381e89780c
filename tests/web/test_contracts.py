"""What SearXNG, the sitemap protocol and RFC 9309 expect of a client."""

import gzip
import sqlite3
from contextlib import closing

import pytest

SEARXNG = "searxng:http://localhost:8888"
SITE = "http://farm.test"
SUSPENDED = [["one", "Suspended: too many requests"]]


@pytest.fixture
def farm(internet, page):
    return internet.serve(SITE, {"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B"), "/c": page("C")})


def engine(internet, search):
    return internet.serve("http://localhost:8888", {"/search": search}, "127.0.0.1")


def found(*paths, silent=SUSPENDED):
    return {"results": [{"url": SITE + path} for path in paths], "unresponsive_engines": silent}


@pytest.mark.parametrize("silent", [SUSPENDED, [["one", "timeout"]]])
def test_an_empty_second_page_ends_the_results(internet, run, farm, silent):
    server = engine(internet, lambda asked: found(*["/a"] * (asked.query["pageno"] == "1"), silent=silent))
    for _ in range(2):
        outcome = run().search(SEARXNG, "cheese", "milk", "whey", "curd")
        assert (outcome.titles, outcome.skipped) == (["A"], {})
    assert len(server.log) == 8


def test_no_hits_beside_a_suspended_engine_is_no_outage_and_is_asked_again(internet, run, farm, caplog):
    engine(internet, [found(), found("/a"), found()])
    assert run().search(SEARXNG, "cheese").items == []
    assert "suspended" in caplog.text
    assert run().search(SEARXNG, "cheese").titles == ["A"]


def test_hits_in_hand_outlive_an_outage(internet, run, farm):
    engine(internet, [found("/a", "/b"), 429])
    outcome = run().search(SEARXNG, "cheese")
    assert outcome.titles == ["A", "B"]
    assert "429" in outcome.skipped["SearXNG at http://localhost:8888"]


def test_the_limiter_gets_the_headers_that_it_wants(internet, run, farm):
    def limited(asked):
        return found("/a") if "text/html" in asked.headers["Accept"] and asked.headers["Accept-Language"] else 429

    engine(internet, limited)
    assert run().search(SEARXNG, "cheese").titles == ["A"]


def a_day_passes(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache" / "answers.sqlite")) as database, database:
        database.execute("UPDATE answers SET fetched = fetched - 25 * 3600")


@pytest.mark.parametrize("rule", ["/", "/a"])
@pytest.mark.parametrize("later", ["User-agent: *\nAllow: /", 404])
def test_a_refusal_lasts_a_day(run, farm, tmp_path, rule, later):
    farm.routes["/robots.txt"] = [f"User-agent: *\nDisallow: {rule}", later]
    assert "A" not in run().crawl(SITE).titles + run().crawl(SITE).titles
    a_day_passes(tmp_path)
    assert run().crawl(SITE).titles == ["Home", "A", "B"]


def test_cached_pages_are_replayed_when_old_rules_cannot_be_renewed(run, farm, tmp_path):
    farm.routes["/robots.txt"] = ["User-agent: *\nDisallow: /a", 503]
    run().crawl(SITE)
    a_day_passes(tmp_path)
    assert run().crawl(SITE).titles == ["Home", "B"]
    assert "/a" not in farm.paths


def sitemap(megabytes):
    return f"<urlset>{f'<!--{chr(32) * 10**6}-->' * megabytes}<url><loc>{SITE}/c</loc></url></urlset>"


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_a_sitemap_may_be_larger_than_a_page(run, farm, start):
    farm.routes["/sitemap.xml"] = sitemap(33)
    assert "C" in run().crawl(SITE + start).titles


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        (lambda _: sitemap(1), {"max_bytes": 10_000}, "larger than the limit"),
        (lambda _: gzip.compress(sitemap(1).encode())[:-20], {}, "cut short"),
    ],
)
def test_a_sitemap_that_is_not_read_is_named(run, farm, reply, options, cause):
    farm.routes["/sitemap.xml"] = reply
    assert cause in run(**options).crawl(SITE).skipped[f"{SITE}/sitemap.xml"]


def test_a_page_in_a_false_charset_is_named(run, farm):
    farm.routes["/a"] = "<p>Brie, Comté</p>".encode("cp1252")
    outcome = run().crawl(SITE)
    assert "Brie, \ufffd" in outcome.titles
    assert "charset (utf-8)" in outcome.skipped[f"{SITE}/a"]
