import html
from itertools import pairwise

import pytest

from harvester.model.errors import SourceError, UsageError

API = "http://wiki.test/w/api.php"
LAG = ({"error": {"code": "maxlag", "info": "Waiting for a database", "lag": 9}}, {"Retry-After": "7"})
TITLES = [f"{kind} {number}" for kind in ("Cheese", "River", "Moth") for number in range(120)] + ["R&B <live>"]

SKIN = """<title>{title} - Wikipedia</title><nav><a href="/">Main page</a></nav><h1 id="firstHeading">{title}</h1>
<div id="mw-content-text"><h2>Kinds<span class="mw-editsection">[edit]</span></h2><ul><li>Brie<li>Edam</ul></div>
<div id="mw-normal-catlinks"><a>Categories</a><ul><li><a>Made up</a></ul></div>"""


def api(request):
    """Finds the titles that hold the query's first word."""
    query = request.query
    assert (query["format"], query["formatversion"], query["maxlag"]) == ("json", "2", "5")
    if query["action"] == "parse":
        categories = [{"category": "Made_up"}, {"category": "Stubs", "hidden": True}]
        text = "<ul><li>Brie</li><li>Edam</li></ul>"
        return {"parse": {"title": TITLES[int(query["pageid"])], "text": text, "categories": categories}}
    if "export" in query:
        pages = "".join(
            f"<page><title>{html.escape(TITLES[int(number)])}</title><ns>0</ns><id>{number}</id>"
            "<revision><model>wikitext</model><text>* [[Brie]]\n* [[Edam]]</text></revision></page>"
            for number in query["pageids"].split("|")
        )
        return {
            "query": {"export": f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'}
        }
    assert query["srwhat"] == "text"
    if len(query["srsearch"]) > 300:
        return {"error": {"code": "cirrussearch-query-too-long", "info": "Search request is too long."}}
    word, start = query["srsearch"].strip('"').split()[0], int(query.get("sroffset", 0))
    end = start + int(query["srlimit"])
    hits = [{"ns": 0, "title": title, "pageid": number} for number, title in enumerate(TITLES) if word in title]
    more = {"continue": {"sroffset": end, "continue": "-||"}} if end < len(hits) else {}
    return {"query": {"search": hits[start:end]}, **more}


@pytest.fixture
def wiki(internet):
    return internet.serve("http://wiki.test", {"/w/api.php": api})


def test_a_page_has_its_title_lists_and_categories(run, wiki):
    (document,) = run().search(API, "R&B").documents
    assert document.source == "http://wiki.test/w/index.php?title=R%26B_%3Clive%3E"
    assert [passage.text for passage in document.passages] == ["R&B <live>", "Brie", "Edam"]
    assert document.categories == ["Made up"]


def test_queries_take_turns_and_empty_ones_give_way(run, wiki):
    outcome = run(pages=16).search(API, '"Nothing such as"', '"Cheese such as"', "River")
    assert outcome.titles == ["Cheese 0", "River 0", "Cheese 1", "River 1"]


def test_four_rounds_share_one_budget_and_repeat_no_page(run, wiki):
    def harvest():
        session = run(requests=41)
        return [session.search(API, *queries).titles for queries in (["Cheese"], ["Cheese", "1"], ["Moth"], ["River"])]

    rounds = harvest()
    assert [len(titles) for titles in rounds] == [9, 9, 9, 10]
    assert rounds[1][:2] == ["Cheese 10", "Cheese 9"]
    assert len({title for titles in rounds for title in titles}) == 37
    assert len(wiki.log) == 41
    assert harvest() == rounds
    assert len(wiki.log) == 41


def test_a_round_whose_queries_run_dry_goes_on_with_earlier_ones(run, wiki):
    session = run(pages=8)
    assert session.search(API, "Cheese").titles == ["Cheese 0", "Cheese 1"]
    assert session.search(API, "R&B").titles == ["R&B <live>", "Cheese 2"]


def test_results_are_paged(run, wiki):
    assert run(pages=240).search(API, "Cheese").titles == TITLES[:60]
    assert [seen.query.get("continue") for seen in wiki.log if "srsearch" in seen.query] == [None, "-||"]


def test_lag_is_waited_out(run, wiki):
    wiki.routes["/w/api.php"] = [LAG, api, LAG, api]
    assert run(delay=1).search(API, "R&B").titles == ["R&B <live>"]
    assert [later.time - earlier.time for earlier, later in pairwise(wiki.log)] == [7, 1, 7]


def test_a_refused_query_or_a_deleted_page_costs_only_itself(run, wiki):
    wiki.routes["/w/api.php"] = [api, api, {"error": {"code": "nosuchpageid", "info": "There is no such page."}}, api]
    outcome = run(pages=4).search(API, "x" * 301, "Cheese")
    assert outcome.titles == ["Cheese 1"]
    assert [reason.rpartition("(")[2] for reason in outcome.skipped.values()] == [
        "cirrussearch-query-too-long).",
        "nosuchpageid)",
    ]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (404, "HTTP 404.*api.php"),
        ("<p>Log in", "does not answer as a MediaWiki"),
        ("[]", "does not answer as a MediaWiki"),
        ({"error": {"code": "readapidenied", "info": "You need read permission."}}, "read permission"),
        (LAG, "maxlag.*Try again later"),
    ],
)
def test_a_wiki_that_cannot_be_used_is_an_error_that_is_not_cached(run, wiki, reply, message):
    wiki.routes["/w/api.php"] = reply
    with pytest.raises(SourceError, match=message):
        run().search(API, "R&B")
    wiki.routes["/w/api.php"] = api
    assert run().search(API, "R&B").titles == ["R&B <live>"]


def test_a_later_outage_ends_the_round_and_keeps_what_came(run, wiki):
    wiki.routes["/w/api.php"] = [api, api, api, 503]
    outcome = run(pages=40).search(API, "Cheese")
    assert outcome.titles == TITLES[:2]
    assert "HTTP 503" in outcome.skipped["the wiki at http://wiki.test"]
    wiki.routes["/w/api.php"] = api
    assert run(pages=40).search(API, "Cheese").titles == TITLES[:10]


@pytest.mark.parametrize("url", ["http://wiki.test", "http://wiki.test/w/", f"{API}?action=help"])
def test_the_api_is_found_from_any_address_of_the_wiki(run, wiki, url):
    wiki.routes["/"] = (301, {"Location": "/wiki/Main"})
    wiki.routes["/wiki/Main"] = '<link rel="EditURI" href="//wiki.test/w/api.php?action=rsd">'
    assert run().search(url, "R&B").titles == ["R&B <live>"]


def test_wikipedia_with_a_contact_reads_rendered_pages_at_its_pace(internet, run):
    pages = {f"/wiki/Cheese_{number}": SKIN.format(title=f"Cheese {number}") for number in range(2)}
    site = internet.serve("https://de.wikipedia.org", {"/w/api.php": api, **pages})
    outcome = run(contact="ann@farm.test", delay=0, pages=8).search("wikipedia:de", "Cheese")
    assert outcome.sources == ["https://de.wikipedia.org/wiki/Cheese_0", "https://de.wikipedia.org/wiki/Cheese_1"]
    assert site.paths == ["/w/api.php", "/robots.txt", *pages]
    assert [passage.text for passage in outcome.documents[0].passages] == ["Cheese 0", "Kinds", "Brie", "Edam"]
    assert outcome.documents[0].categories == ["Made up"]
    assert all(0.3 <= later.time - earlier.time < 1 for earlier, later in pairwise(site.log))


def test_wikipedia_without_a_contact_asks_seldom_and_for_many_pages_at_once(internet, run, caplog):
    site = internet.serve("https://en.wikipedia.org", {"/w/api.php": api})
    outcome = run().search("wikipedia", "Cheese")
    assert outcome.titles == TITLES[:50]
    assert outcome.sources[0] == "https://en.wikipedia.org/wiki/Cheese_0"
    assert [passage.text for passage in outcome.documents[0].passages[1:]] == ["Brie", "Edam"]
    assert len(site.log) == 4
    assert all(later.time - earlier.time >= 6 for earlier, later in pairwise(site.log))
    assert "HARVESTER_CONTACT" in caplog.text


def test_nothing_is_requested_until_pages_are_wanted(internet, run):
    run().web.search("wikipedia", ["Cheese"])
    assert internet.dialled == []


@pytest.mark.parametrize("service", ["", "bing", "wikipedia:evil.test/", "searxng", "brave:KEY123"])
def test_an_unknown_service_is_refused_with_the_choices(run, service):
    with pytest.raises(UsageError, match="Choose from: wikipedia") as caught:
        run().web.search(service, ["Cheese"])
    assert "KEY123" not in str(caught.value)


@pytest.mark.parametrize(("seconds", "pause"), [(0.9, 0.35), (1.5, 5)])
def test_wikipedia_gets_a_rest_after_a_slow_answer(internet, run, seconds, pause):
    def slow(request):
        internet.clock.wait(seconds)
        return api(request)

    site = internet.serve("https://en.wikipedia.org", {"/w/api.php": slow})
    run(contact="ann@farm.test").search("wikipedia", "R&B")
    assert site.log[1].time - site.log[0].time == pytest.approx(seconds + pause)


def test_every_content_namespace_is_searched(run, wiki):
    def with_annex(request):
        if "meta" in request.query:
            spaces = {str(number): {"id": number, "content": number in (0, 104)} for number in (0, 1, 102, 104)}
            return {"query": {"search": [], "namespaces": spaces}}
        return api(request)

    wiki.routes["/w/api.php"] = with_annex
    assert run(pages=8).search(API, "R&B", "Moth").titles == ["R&B <live>", "Moth 0"]
    assert [seen.query.get("srnamespace") for seen in wiki.log if "srsearch" in seen.query] == [None, "0|104", "0|104"]
