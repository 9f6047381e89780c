"""`crawl`, `harvest --from URL` and `harvest --web`, from the command line to loopback servers."""

import json

import pytest

SITE = "http://valley.test"


@pytest.fixture
def site(internet, examples):
    return internet.serve(SITE, {f"/{page.name}": page.read_text("utf-8") for page in examples.glob("valley/*.html")})


def test_a_crawled_site_is_harvested_with_its_addresses_as_sources(cli, site):
    assert "Read 4 documents" in cli("crawl", f"{SITE}/index.html", "--contact", "me@example.org").out
    assert "me@example.org" in site.log[0].headers["User-Agent"]
    requests = len(site.log)
    assert cli("harvest", "cheeses", "-s", "Tarn Blue", "-s", "Wexcombe").status == 0
    evidence = json.loads(cli("why", "cheeses", "Pellam", "--json").out)["evidence"]
    assert evidence[0]["source"].startswith(SITE)
    assert len(site.log) == requests
    assert cli("forget", f"{SITE}/index.html").status == 0


def test_from_a_url_spends_its_budget_on_the_links_that_bear_on_the_class(cli, internet):
    links = '<a href="/a">Opening hours</a> <a href="/b">Our tea list</a> <a href="/c">Contact</a>'
    pages = {"/": f"<p>Welcome.</p>{links}", "/b": "<p>We stock teas such as Assam and Sencha.</p>"}
    shop = internet.serve(SITE, pages | dict.fromkeys(["/a", "/c"], "<p>Nothing here.</p>"))
    assert "Sencha" in cli("harvest", "teas", "--from", SITE, "--pages", 2).out
    assert not {"/a", "/c"} & set(shop.paths)


def test_a_web_harvest_needs_no_corpus_and_repeats_offline(cli, site, searxng):
    service = searxng(*(SITE + path for path in site.routes))
    command = ["harvest", "cheeses", "--web", f"searxng:{service.url}"]
    first = cli(*command)
    assert "Read 4 documents" in first.err
    assert "Greywether" in cli("export", "cheeses").out
    queries = [seen.query["q"] for seen in service.log if seen.path == "/search"]
    assert '"cheeses such as"' in queries
    assert any(name in query for query in queries for name in ("Tarn Blue", "Wexcombe", "Pellam", "Old Maddock"))
    requests = len(site.log), len(service.log)
    assert cli(*command).out == cli("rerank", "cheeses").out == first.out
    assert (len(site.log), len(service.log)) == requests


def test_a_site_or_service_that_fails_is_an_error(cli, internet):
    for command in ["crawl", "http://nowhere.test/"], ["harvest", "teas", "--web", "searxng:http://nowhere.test"]:
        printed = cli(*command)
        assert (printed.status, "nowhere.test" in printed.err) == (1, True)
    assert cli("harvest", "teas", "--web", "altavista").status == 2


def test_a_web_harvest_can_start_from_seeds_alone(cli, site, searxng):
    service = searxng(*(SITE + path for path in site.routes))
    assert "Pellam" in cli("harvest", "-s", "Tarn Blue", "-s", "Wexcombe", "--web", f"searxng:{service.url}").out


@pytest.mark.parametrize("code", ["de", "en", "es", "fr", "it", "zh"])
def test_a_wikipedia_is_asked_in_its_own_language(cli, internet, code):
    wiki = internet.serve(f"https://{code}.wikipedia.org", {"/w/api.php": {"query": {"search": []}}})
    cli("harvest", "zorbs", "--web", f"wikipedia:{code}")
    queries = [seen.query["srsearch"] for seen in wiki.log if "srsearch" in seen.query]
    assert queries
    assert any("such as" in query for query in queries) == (code == "en")


def test_a_second_crawl_says_that_it_used_the_cache(cli, site):
    assert "cache" not in cli("crawl", f"{SITE}/index.html").err
    assert "--refresh" in cli("crawl", f"{SITE}/index.html").err


def test_a_forgotten_site_leaves_the_cache_and_another_stays(cli, internet, workspace):
    for name in ("kept", "secret"):
        internet.serve(f"http://{name}.test", {"/": f"<p>The {name} page.</p>"})
        cli("crawl", f"http://{name}.test/")
    cli("forget", "http://secret.test/")
    stored = b"".join(path.read_bytes() for path in (workspace.folder / "web").iterdir())
    assert (b"secret.test" in stored, b"kept.test" in stored) == (False, True)


def test_a_service_is_asked_in_the_language_of_the_index(cli, site, searxng):
    service = searxng(*(SITE + path for path in site.routes))
    cli("harvest", "zorbs", "--language", "de", "--web", f"searxng:{service.url}")
    assert {seen.query["language"] for seen in service.log if seen.path == "/search"} == {"de"}
