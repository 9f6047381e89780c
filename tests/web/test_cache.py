"""Reruns and interrupted runs."""

import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from harvester.model.errors import WorkspaceError

SITE = "http://farm.test"


@pytest.fixture
def farm(internet, page):
    routes = {f"/{number}": page(f"Page {number}") for number in range(4)}
    return internet.serve(SITE, {"/": page("Home", *routes), **routes})


def age_cache(tmp_path, seconds):
    with closing(sqlite3.connect(tmp_path / "cache" / "answers.sqlite")) as database, database:
        database.execute("UPDATE answers SET fetched = fetched - ?", [seconds])


@pytest.mark.parametrize("budget", [9, 12, 15, 18, 21, 24, 60])
def test_a_rerun_is_offline_and_spends_its_budget_alike(internet, run, page, budget):
    urls = ["http://a.test", "http://b.test"]
    for url in urls:
        routes = {
            "/robots.txt": [503, "User-agent: *\nDisallow: /no"],
            "/": page(url, "/flaky", "/moved", "/gone", "/no", "/down", "/last"),
            "/flaky": [500, 500, page(f"{url} flaky")],
            "/moved": (301, {"Location": "/here"}),
            "/here": page(f"{url} here"),
            "/down": 503,
            "/last": page(f"{url} last"),
        }
        internet.serve(url, routes)
    first, second = run(requests=budget), run(requests=budget)
    outcome = first.crawl(*urls)
    assert (first.web.requests_spent, first.web.cache_hits) == (len(internet.dialled), 0)
    assert first.web.requests_spent == min(budget, 28)
    internet.dialled.clear()
    assert second.crawl(*urls).items == outcome.items
    assert internet.dialled == []
    assert second.web.requests_spent == second.web.cache_hits == first.web.requests_spent


def test_an_interrupted_run_resumes(run, farm):
    list(islice(run().web.crawl([SITE]), 3))
    assert len(run().crawl(SITE).documents) == 5
    assert [path for path in farm.paths if path[1:].isdigit()] == ["/0", "/1", "/2", "/3"]


def test_a_run_that_got_nothing_leaves_no_failure_behind(internet, run, page):
    assert "host was not found" in run().crawl(SITE).skipped[f"{SITE}/"]
    internet.serve(SITE, {"/": page("Home")})
    assert run().crawl(SITE).titles == ["Home"]


def test_failures_and_pages_are_fetched_again_on_request(run, farm, page):
    farm.routes["/0"] = 500
    run().crawl(SITE)
    farm.routes.update({"/0": page("Mended"), "/1": page("Changed")})
    assert run().crawl(SITE).titles[1:3] == ["Page 1", "Page 2"]
    assert run(retry_failed=True).crawl(SITE).titles[1:3] == ["Mended", "Page 1"]
    assert run(refresh=True).crawl(SITE).titles[1:3] == ["Mended", "Changed"]


def test_a_higher_size_limit_takes_effect(run, farm, page):
    farm.routes["/0"] = page("Long") + "x" * 2000
    assert "Long" not in run(max_bytes=1000).crawl(SITE).titles
    assert "Long" in run().crawl(SITE).titles


@pytest.mark.parametrize("before", [404, "User-agent: *\nAllow: /"])
@pytest.mark.parametrize("after", [404, "User-agent: *\nDisallow: /2"])
def test_old_robots_rules_replay_a_run_but_permit_nothing_new(run, farm, tmp_path, before, after):
    farm.routes["/robots.txt"] = before
    run(pages=2).crawl(SITE)
    age_cache(tmp_path, 25 * 60 * 60)
    farm.log.clear()
    farm.routes["/robots.txt"] = after
    assert run(pages=2).crawl(SITE).titles == ["Home", "Page 0"]
    assert farm.log == []
    run().crawl(SITE)
    assert farm.paths == ["/robots.txt", "/1", *["/2"] * (after == 404), "/3"]
    farm.log.clear()
    assert ("Page 2" in run().crawl(SITE).titles) == (after == 404)
    assert farm.log == []


def test_a_damaged_cache_is_named(run, farm, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "answers.sqlite").write_text("not a database" * 100)
    with pytest.raises(WorkspaceError, match=r"answers\.sqlite.*check --repair"):
        run().crawl(SITE)


def test_a_passing_failure_is_tried_again_an_hour_later(run, farm, page, tmp_path):
    farm.routes["/0"] = 500
    run().crawl(SITE)
    farm.routes.update({"/0": page("Mended"), "/1": page("Changed")})
    age_cache(tmp_path, 4000)
    assert run().crawl(SITE).titles[1:3] == ["Mended", "Page 1"]
