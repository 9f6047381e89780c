"""Where a stranger's link may lead. No address here is ever reached: see conftest.py."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harvester.web.urls import normalise

SERVICE = "searxng:http://localhost:8888"
PRIVATE = [
    *["127.0.0.2", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.100"],
    *["224.0.0.1", "240.0.0.1", "::1", "::", "fe80::1", "fec0::1", "fd00::1", "ff0e::1"],
    *["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"],
]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_search_result_never_leads_to_a_private_address(internet, run, searxng, address):
    internet.names["inner.test"] = [address]
    urls = ["http://inner.test/", f"http://[{address}]/" if ":" in address else f"http://{address}/"]
    searxng(*urls)
    skipped = run().search(SERVICE, "cheese").skipped
    assert [url for url in urls if "private address" in skipped[url]] == urls
    assert set(internet.dialled) == {"127.0.0.1"}


@pytest.mark.parametrize("address", ["11.1.1.1", "2a00::1", "64:ff9b::11.1.1.1"])
def test_a_public_address_is_reached(internet, run, searxng, page, address):
    internet.serve("http://farm.test", {"/": page("Home")}, address)
    searxng("http://farm.test/")
    assert run().search(SERVICE, "cheese").titles == ["Home"]


@pytest.mark.parametrize(
    "target",
    [
        *["http://10.0.0.1/", "http://167772161/", "http://0xa.1/", "http://012.0.0.1/", "//inner.test/"],
        *["http://farm.test@10.0.0.1/", "http://10.0.0.1\\@farm.test/", "ftp://inner.test/", "file:///made/up"],
    ],
)
def test_neither_a_redirect_nor_a_sitemap_leads_inside(internet, run, page, target):
    inner = internet.serve("http://inner.test", {"/": page("Inner")}, "10.0.0.1")
    routes = {"/robots.txt": f"Sitemap: {target}", "/": page("Home", target), "/go": (302, {"Location": target})}
    internet.serve("http://farm.test", routes, "11.1.1.1")
    outcome = run().crawl("http://farm.test/", "http://farm.test/go")
    assert (outcome.titles, list(outcome.skipped)) == (["Home"], ["http://farm.test/go"])
    assert (inner.log, set(internet.dialled)) == ([], {"11.1.1.1"})


def test_a_named_host_may_be_private(internet, run, searxng, page):
    internet.serve("http://inner.test", {"/": page("Inner")}, "10.0.0.1")
    searxng("http://inner.test/")
    assert run().search(SERVICE, "cheese").titles == []
    assert run(private_hosts=("Inner.test",)).search(SERVICE, "cheese").titles == ["Inner"]
    assert run(refresh=True).crawl("http://inner.test").titles == ["Inner"]


def test_a_stranger_cannot_redirect_into_a_named_host(internet, run, searxng):
    internet.serve("http://farm.test", {"/": (302, {"Location": "http://localhost:8888/admin"})})
    server = searxng("http://farm.test/")
    assert "private address" in run().search(SERVICE, "cheese").skipped["http://farm.test/"]
    assert "/admin" not in server.paths


@pytest.mark.parametrize("named", [False, True])
def test_a_name_that_turns_private_is_not_followed(internet, run, searxng, page, named):
    internet.serve("http://inner.test", {"/": page("Inner")}, "10.0.0.1")
    outer = internet.serve("http://farm.test", {"/": page("Home")}, "11.1.1.1")
    lookups = iter([["11.1.1.1"]])
    internet.names["farm.test"] = lambda: next(lookups, ["10.0.0.1"])
    searxng("http://farm.test/")
    outcome = run().crawl("http://farm.test/") if named else run().search(SERVICE, "cheese")
    assert "private address" in outcome.skipped["http://farm.test/"]
    assert outer.paths == ["/robots.txt"]
    assert "10.0.0.1" not in internet.dialled


def test_of_several_addresses_only_public_ones_are_tried(internet, run, searxng, page):
    internet.serve("http://farm.test", {"/": page("Home")}, "11.1.1.1")
    internet.names["farm.test"] = ["10.0.0.1", "11.9.9.9", "11.1.1.1"]
    searxng("http://farm.test/")
    assert run().search(SERVICE, "cheese").titles == ["Home"]
    assert "10.0.0.1" not in internet.dialled


def test_a_proxy_cannot_take_a_request_past_the_guard(internet, run, page, monkeypatch):
    proxy = internet.serve("http://proxy.test", {})
    monkeypatch.setenv("http_proxy", proxy.url)
    internet.serve("http://farm.test", {"/": page("Home")})
    assert run().crawl("http://farm.test").titles == ["Home"]
    assert proxy.log == []


def test_a_certificate_must_fit_the_name(internet, run, page):
    site = internet.serve("https://farm.test", {"/": page("Home")}, certified="other.test")
    assert "secure connection failed" in run().crawl("https://farm.test").skipped["https://farm.test/"]
    assert site.log == []


PIECES = [
    "http://",
    "//",
    "/",
    "..",
    "%",
    "%2e",
    "%41",
    "@",
    ":",
    ":80",
    "[",
    "]",
    "\\",
    "?",
    "#",
    "&",
    " ",
    "a",
    "é",
    "\0",
]


@settings(derandomize=True, max_examples=500, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_link_becomes_a_plain_address_or_nothing(link):
    if url := normalise(link, "http://farm.test/a/"):
        assert url.startswith("http://") and url.isascii() and url.isprintable() and " " not in url
        assert normalise(url) == url
