import gzip

import pytest

from harvester.model.errors import UsageError

SITE = "http://farm.test"


def sitemap(*urls, kind="url"):
    entries = "".join(f"<{kind}><loc> {url} </loc><lastmod>2020-01-01</lastmod></{kind}>" for url in urls)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def test_links_are_followed_within_the_site(internet, run, page):
    other = internet.serve("http://other.test", {"/": page("Other")})
    internet.serve("https://www.farm.test", {"/secure": page("Secure")})
    home = page(
        "Home", "a", "/a#part", "/a?utm_source=x", "http://other.test/", "https://www.farm.test/secure", "/away"
    )
    away = (302, {"Location": "http://other.test/"})
    site = internet.serve(SITE, {"/": home, "/a": page("A", "/", "b.jpg", "mailto:x@farm.test"), "/away": away})
    outcome = run().crawl(SITE)
    assert outcome.sources == [f"{SITE}/", f"{SITE}/a", "https://www.farm.test/secure"]
    assert outcome.skipped == {f"{SITE}/away": "it redirects to another site"}
    assert site.paths == ["/robots.txt", "/", "/sitemap.xml", "/a", "/away"]
    assert other.log == []


def test_the_site_is_where_the_start_address_ends(internet, run, page):
    internet.serve("http://old.test", {"/": (301, {"Location": f"{SITE}/"})})
    internet.serve(SITE, {"/": page("Home", "/a"), "/a": page("A")})
    assert run().crawl("http://old.test").titles == ["Home", "A"]


def test_one_page_under_several_addresses_is_yielded_once(internet, run, page):
    home = page("Home", "/index.html", "/moved", "/a", "/also-moved")
    moved = (301, {"Location": "/a"})
    site = internet.serve(
        SITE, {"/": home, "/index.html": f"{home}<!-- 3 ms -->", "/a": page("A"), "/moved": moved, "/also-moved": moved}
    )
    outcome = run().crawl(SITE)
    assert (outcome.titles, outcome.skipped) == (["Home", "A"], {})
    assert site.paths.count("/a") == 1


def test_relevant_anchors_and_addresses_come_first(internet, run, page):
    home = page("Home", "/jobs", "/news", "/soft_ch%C3%A8vre-cheese") + '<a href="/7">Our <b>cheese</b></a>'
    routes = {
        "/jobs": page("Jobs"),
        "/news": page("News"),
        "/soft_ch%C3%A8vre-cheese": page("Soft"),
        "/7": page("Ours"),
    }
    internet.serve(SITE, {"/": home, **routes})
    outcome = run(pages=3).crawl(SITE, relevance=lambda text: len({"cheese", "chèvre"} & set(text.split())))
    assert outcome.titles == ["Home", "Soft", "Ours"]


def test_links_that_act_are_not_followed(internet, run, page):
    links = ["/a?action=edit", "/a?id=1&do=logout", "/a?add-to-cart=7", "/a?oldid=3", "/a?action=view"]
    site = internet.serve(SITE, {"/": page("Home", *links), "/a": page("A")})
    run().crawl(SITE)
    assert [seen.query for seen in site.log if seen.path == "/a"] == [{"action": "view"}]


def test_the_start_folder_comes_first(internet, run, page):
    routes = {"/docs/": page("Docs", "/shop", "?print=1", "a"), "/docs/a": page("A"), "/shop": page("Shop")}
    internet.serve(SITE, routes)
    assert run(pages=2).crawl(f"{SITE}/docs/").titles == ["Docs", "A"]


@pytest.mark.parametrize("budget", [1, 2, 3, 10])
def test_an_endless_site_gets_no_more_requests_than_the_budget(internet, run, page, budget):
    def calendar(request):
        day = int(request.query.get("day", 0))
        return page(f"Day {day}", f"/?day={day + 1}")

    site, session = internet.serve(SITE, {"/": calendar}), run(requests=budget)
    session.crawl(SITE)
    assert len(site.log) == session.web.requests_spent == budget


def test_sitemaps_are_found_through_robots_and_indexes(internet, run, page):
    routes = {
        "/robots.txt": f"Sitemap: {SITE}/index.xml\nUser-agent: *\nDisallow: /secret",
        "/index.xml": sitemap(f"{SITE}/one.xml.gz", f"{SITE}/two.txt", f"{SITE}/index.xml", kind="sitemap"),
        "/one.xml.gz": gzip.compress(sitemap(f"{SITE}/a?x=1&amp;y=2", f"{SITE}/secret", "http://other.test/").encode()),
        "/two.txt": f"\ufeff{SITE}/b\r\n\r\n",
    }
    internet.serve(SITE, {"/": page("Home"), "/a": page("A"), "/b": page("B"), **routes})
    outcome = run().crawl(SITE)
    assert outcome.sources == [f"{SITE}/", f"{SITE}/b", f"{SITE}/a?x=1&y=2"]
    assert outcome.skipped == {f"{SITE}/secret": "robots.txt forbids it"}


@pytest.mark.parametrize(
    "body",
    [
        "\n\n" + sitemap(f"{SITE}/a"),
        sitemap(f"{SITE}/a").encode("utf-16"),
        sitemap(f"{SITE}/a", f"{SITE}/cut")[:-80],
        f"\n{SITE}/a\n".encode("utf-16"),
    ],
    ids=["blank lines first", "utf-16", "cut short", "utf-16 lines"],
)
def test_a_sitemap_can_be_the_start(internet, run, page, body):
    internet.serve(SITE, {"/news-sitemap.xml": body, "/a": page("A")})
    assert run().crawl(f"{SITE}/news-sitemap.xml").titles == ["A"]


def test_a_sitemap_cannot_read_local_files(internet, run, page, tmp_path):
    (tmp_path / "secret").write_text("password")
    entity = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]><urlset'
    body = sitemap(f"{SITE}/a&x;").replace("<urlset", entity)
    site = internet.serve(SITE, {"/": page("Home"), "/sitemap.xml": body})
    run().crawl(SITE)
    assert site.paths == ["/robots.txt", "/", "/sitemap.xml", "/a"]


def test_nofollow_and_base_are_heeded(internet, run, page):
    routes = {
        "/": '<base href="/deep/"><title>Home</title><a href="a">A</a><a href="b">B</a><a rel=nofollow href=/x>X</a>',
        "/deep/a": '<meta name="ROBOTS" content="index, NOFOLLOW">' + page("A", "/x"),
        "/deep/b": (page("B", "/x"), {"X-Robots-Tag": "nofollow"}),
        "/x": page("X"),
    }
    internet.serve(SITE, routes)
    assert run().crawl(SITE).titles == ["Home", "A", "B"]


def test_the_stated_type_and_encoding_decide_how_a_page_is_read(internet, run, page):
    routes = {
        "/": page("Home", "/ru", "/export", "/photo"),
        "/ru": (page("Сыр").encode("koi8-r"), {"Content-Type": "text/html; charset=koi8-r"}),
        "/export": ("name,country\nBrie,France\nEdam,Holland\nFeta,Greece\n", {"Content-Type": "text/csv"}),
        "/photo": (b"\x89PNG", {"Content-Type": "image/png"}),
    }
    internet.serve(SITE, routes)
    outcome = run().crawl(SITE)
    _, russian, table = outcome.documents
    assert russian.passages[0].text == "Сыр"
    assert table.source.startswith(f"{SITE}/export")
    assert [table.passages[row[0][0]].text for row in table.tables[0].rows[1:]] == ["Brie", "Edam", "Feta"]
    assert outcome.skipped == {f"{SITE}/photo": "it is not a document (image/png)"}


def test_where_no_type_is_stated_the_address_decides(internet, run, page):
    untyped = {"Content-Type": "application/octet-stream"}
    routes = {
        "/": page("Home", "/birds.csv", "/blob"),
        "/birds.csv": ("name,call\nRook,caw\nJay,screech\nOwl,hoot\n", untyped),
        "/blob": (b"\x00\x01", untyped),
    }
    internet.serve(SITE, routes)
    outcome = run().crawl(SITE)
    table = outcome.documents[1]
    assert [table.passages[row[0][0]].text for row in table.tables[0].rows[1:]] == ["Rook", "Jay", "Owl"]
    assert list(outcome.skipped) == [f"{SITE}/blob"]


def test_a_damaged_pdf_is_skipped_under_its_address(internet, run, page):
    internet.serve(SITE, {"/": page("Home", "/r"), "/r": (b"%PDF-1.7 no more", {"Content-Type": "application/pdf"})})
    assert list(run().crawl(SITE).skipped) == [f"{SITE}/r"]


def test_a_site_that_keeps_failing_is_left(internet, run, page):
    paths = [f"/{number}" for number in range(20)]
    site = internet.serve(SITE, {"/": page("Home", *paths), **dict.fromkeys(paths, 503)})
    assert "keeps failing" in run().crawl(SITE).skipped[f"{SITE}/"]
    assert len(set(site.paths) & set(paths)) == 5
    site.routes.update({path: page(path) for path in paths})
    assert len(run().crawl(SITE).documents) == 21


@pytest.mark.parametrize("url", ["farm.test", "ftp://farm.test/", "http://", "http://[", "http://farm.test:x/"])
def test_a_bad_start_address_is_refused_at_once(run, url):
    with pytest.raises(UsageError, match="not a web address"):
        run().web.crawl([url])


def test_a_password_in_an_address_is_refused_and_not_repeated(run):
    with pytest.raises(UsageError, match="password") as caught:
        run().web.crawl(["http://ann:hunter2@farm.test/"])
    assert "hunter2" not in str(caught.value)
