"""robots.txt, pace, retries and limits."""

import gzip
import threading
from itertools import pairwise

import pytest

from harvester.model.errors import UsageError
from harvester.web import WebOptions

SITE = "http://farm.test"


@pytest.mark.parametrize(
    ("rules", "titles"),
    [
        ("User-agent: *\nDisallow: /a", ["Home"]),
        ("\ufeffUser-agent: *\nDisallow: /a", ["Home"]),
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", ["Home", "B"]),
        ("User-agent: *\nDisallow: /*b$", ["Home", "A"]),
        ("User-agent: *\nDisallow: /\n\nUser-agent: HARVESTER\nDisallow: /a/", ["Home", "A"]),
        ("#" * 500_000 + "\nUser-agent: *\nDisallow: /a", ["Home"]),
        ("User-agent: *\nDisallow: /a\n\nUser-agent: Harvest\nDisallow: /", ["Home"]),
        ("User-agent: other\r\nUser-agent: harvester/1.0\r\nDisallow: /a", ["Home"]),
        (404, ["Home", "A", "B"]),
        (403, ["Home", "A", "B"]),
        ((301, {"Location": "/robots.txt"}), ["Home", "A", "B"]),
        (429, []),
        (500, []),
        (501, []),
        (lambda request: None, []),
    ],
    ids=lambda value: repr(value)[-30:] if isinstance(value, str) else None,
)
def test_robots_rules(internet, run, page, rules, titles):
    routes = {"/robots.txt": rules, "/": page("Home", "/a", "/a/b"), "/a": page("A"), "/a/b": page("B")}
    site = internet.serve(SITE, routes)
    assert run().crawl(SITE).titles == titles
    assert len(set(site.paths) - {"/robots.txt", "/sitemap.xml"}) == len(titles)


def test_robots_may_live_on_another_host_and_binds_redirects(internet, run, page):
    internet.serve("http://cdn.test", {"/rules": "User-agent: *\nDisallow: /secret"})
    routes = {"/robots.txt": (301, {"Location": "http://cdn.test/rules"}), "/a": (302, {"Location": "/secret"})}
    site = internet.serve(SITE, {"/": page("Home", "/a"), **routes})
    assert run().crawl(SITE).skipped == {f"{SITE}/a": "robots.txt forbids it"}
    assert "/secret" not in site.paths


@pytest.mark.parametrize(
    ("delay", "rules", "gap"),
    [(None, 404, 1), (3, 404, 3), (0, "User-agent: *\nCrawl-delay: 7", 7), (0, "User-agent: *\nCrawl-delay: nan", 0)],
)
def test_requests_to_a_host_are_spaced(internet, run, page, delay, rules, gap):
    site = internet.serve(SITE, {"/robots.txt": rules, "/": page("Home", "/a"), "/a": page("A")})
    run(delay=delay).crawl(SITE)
    assert [later.time - earlier.time for earlier, later in pairwise(site.log)] == [gap] * 3


def test_hosts_are_fetched_side_by_side(internet, run, page):
    together = threading.Barrier(3, timeout=10)
    urls = [f"http://{name}.test" for name in "abc"]
    for url in urls:
        internet.serve(url, {"/": lambda request, url=url: (together.wait(), page(url))[1]})
    assert run().crawl(*urls).titles == urls


def test_the_agent_names_the_operator(internet, run, page, monkeypatch):
    monkeypatch.setenv("HARVESTER_CONTACT", "zoë@farm.test")
    site = internet.serve(SITE, {"/": (page("Home"), {"Set-Cookie": "id=1"})})
    run().crawl(SITE)
    (agent,) = {seen.headers["User-Agent"] for seen in site.log}
    assert agent.startswith("harvester/") and "(zo%C3%AB@farm.test) python-requests/" in agent
    assert not any("Cookie" in seen.headers for seen in site.log)


@pytest.mark.parametrize(
    ("failure", "gaps"),
    [
        ((429, {"Retry-After": "40"}), [40, 40]),
        ((503, {"Retry-After": "soon"}), [1, 2]),
        ((503, {"Retry-After": "9" * 5000}), [1, 2]),
        (429, [5, 10]),
    ],
)
def test_a_busy_server_is_given_time(internet, run, page, failure, gaps):
    site = internet.serve(SITE, {"/": [failure, failure, page("Home")]})
    assert run().crawl(SITE).titles == ["Home"]
    assert [later - earlier for earlier, later in pairwise(site.times("/"))] == gaps


@pytest.mark.parametrize("wait", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_server_that_asks_for_a_long_wait_is_left_alone(internet, run, page, wait):
    site = internet.serve(SITE, {"/": page("Home", "/a", "/b"), "/a": (429, {"Retry-After": wait}), "/b": page("B")})
    assert "try again later" in run().crawl(SITE).skipped[f"{SITE}/b"]
    assert site.paths[-2:] == ["/sitemap.xml", "/a"]
    assert internet.clock.now < 10


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("opening", [b"", b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_stalling_or_trickling_server_is_cut_off(internet, run, scheme, opening):
    def trickle(request):
        request.wfile.write(opening)
        while not internet.finished.wait(0.02):
            request.wfile.write(b"x" if opening else b"")

    url = f"{scheme}://farm.test/"
    internet.serve(url, {"/": trickle})
    assert run(timeout=0.4, requests=2).crawl(url).skipped[url].endswith("no whole answer came within 0.4 s")


@pytest.mark.parametrize(
    "reply",
    [
        ("<p>Half a pa", {"Content-Length": 999}),
        ("5\r\n<p>Ha\r\n9\r\nlf", {"Transfer-Encoding": "chunked"}),
        ("<p>Not gzip", {"Content-Encoding": "gzip"}),
    ],
)
def test_a_damaged_answer_is_tried_again_and_never_read(internet, run, page, reply):
    internet.serve(SITE, {"/": page("Home", "/a", "/b"), "/a": reply, "/b": [reply, page("B")]})
    outcome = run().crawl(SITE)
    assert outcome.titles == ["Home", "B"]
    assert outcome.skipped == {f"{SITE}/a": "the answer was cut short or damaged"}


def endless(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        request.wfile.write(b"x" * 65536)


@pytest.mark.parametrize("reply", [endless, (gzip.compress(bytes(20_000_000), 1), {"Content-Encoding": "gzip"})])
def test_an_answer_past_the_size_limit_is_refused(internet, run, reply):
    internet.serve(SITE, {"/": reply})
    assert run(max_bytes=500_000).crawl(SITE).skipped == {f"{SITE}/": "it is larger than the limit of 500,000 bytes"}


def test_a_redirect_loop_ends(internet, run):
    internet.serve(SITE, {"/": (302, {"Location": "/a"}), "/a": (302, {"Location": "/"})})
    assert run().crawl(SITE).skipped == {f"{SITE}/": "it redirects too often"}


def test_a_redirect_may_be_written_in_utf8(internet, run, page):
    internet.serve(SITE, {"/": (302, {"Location": "/voilà".encode().decode("latin-1")}), "/voil%C3%A0": page("Here")})
    assert run().crawl(SITE).titles == ["Here"]


@pytest.mark.parametrize(
    "option", [{"requests": 0}, {"pages": -1}, {"delay": -1}, {"timeout": float("nan")}, {"contact": "me\r\nX-Evil: 1"}]
)
def test_senseless_options_are_refused(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        WebOptions(**option)
