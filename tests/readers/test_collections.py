"""Formats that hold many documents: archives, crawls, dumps, mail and spreadsheets."""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
from email.message import EmailMessage

import pytest
import zstandard
from reader_kit import (
    anchors,
    grid,
    lists,
    outline,
    read,
    read_one,
    refusal,
    tarred,
    texts,
    warc_record,
    warc_response,
    wiki_dump,
    wiki_page,
    workbook,
    zipped,
)

from harvester.readers import ReadOptions, read_stream

COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstandard.compress}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_streams_joined_end_to_end_are_all_read(tmp_path, suffix):
    content = COMPRESSORS[suffix](b'"One."\n') + COMPRESSORS[suffix](b'"Two."\n')
    assert outline(read(tmp_path, f"a.jsonl.{suffix}", content)) == [["One."], ["Two."]]


@pytest.mark.parametrize("suffix", ["gz", "xz", "zst"])
def test_a_cut_download_gives_what_it_has_and_says_so(tmp_path, suffix):
    content = COMPRESSORS[suffix]("".join(f'"Record {number**3}."\n' for number in range(20_000)).encode())
    items = read(tmp_path, f"a.jsonl.{suffix}", content[: len(content) * 3 // 4])
    assert len(items) > 5000
    assert "cut short" in items[-1].reason


def test_archives_nest_and_write_nothing(tmp_path):
    inner = zipped({"b.md": "*Two.*", "__MACOSX/._b.md": "x", "c.xlsx": workbook(S=[["Three"]])})
    items = read(
        tmp_path, "a.tgz", gzip.compress(tarred({"../up.txt": b"One.", "bad.gz": b"\x1f\x8b\x08", "z": inner}))
    )
    assert outline(items) == [["One."], "skipped", ["Two."], ["Three"]]
    assert items[2].source == f"{tmp_path}/a.tgz/z/b.md"
    assert [path.name for path in tmp_path.iterdir()] == ["a.tgz"]
    assert not (tmp_path.parent / "up.txt").exists()


@pytest.mark.parametrize("pack", [b"".join, lambda records: b"".join(map(gzip.compress, records))])
def test_a_crawl_gives_its_pages_and_counts_the_rest(tmp_path, pack):
    packed = gzip.compress("<p>Привет".encode("cp1251"))
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    headers = "Content-Type: text/html; charset=windows-1251\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    records = [
        warc_record("request", "http://example.org/", b"GET / HTTP/1.1\r\n\r\n"),
        warc_response("http://example.org/", chunked, headers),
        warc_response("http://example.org/gone", b"<p>Not found", status=404),
        warc_response("http://example.org/a.png", b"\x89PNG", "Content-Type: image/png"),
        warc_record("conversion", "http://example.org/text", "Café.".encode(), "text/plain"),
    ]
    page, text, rest = read(tmp_path, "a.warc.gz", pack(records))
    assert (page.source, page.url, texts(page)) == ("http://example.org/", "http://example.org/", ["Привет"])
    assert (text.url, texts(text)) == ("http://example.org/text", ["Café."])
    assert rest.reason == "records that are not documents: 2 (1 status 404, 1 image/png)"


def test_a_cut_crawl_says_so(tmp_path):
    record = warc_response("http://example.org/", b"<p>A whole page")
    assert outline(read(tmp_path, "a.warc", record + record[:-12])) == [["A whole page"], "skipped"]


ARTICLE = """{{Infobox cheese | image = a.jpg | milk = {{hlist|[[Cow|cow]]|goat}} }}
'''Brie''' is a [[soft cheese]]<ref name=a>{{cite web|title=No}}</ref> like [[tomme|Tomme]]s.<!-- no -->{{fact}}
[[File:a.jpg|thumb|A ripe [[wheel]]]]
== Kinds ==
* [[Meaux]]
** Young
** Old
* {{lang|fr|Melun}} <nowiki>[[raw]]</nowiki>
{| class="wikitable"
! Town !! Size
|-
| rowspan="2" | [[Meaux (town)|Meaux]] || 36
|-
| 27
|}
[[Kategorie:Cheeses|Brie]] [[fr:Brie]]"""


def test_a_wiki_dump_keeps_structure_redirects_and_categories(tmp_path):
    site = '<siteinfo><base>https://example.org/wiki/Main</base><namespace key="14">Kategorie</namespace></siteinfo>'
    redirect = wiki_page("Bree", "#WEITERLEITUNG [[Brie]]", extra='<redirect title="Brie"/>')
    dump = wiki_dump(site, wiki_page("Brie", "Old.", ARTICLE), redirect, wiki_page("Talk:Brie", "Hi", namespace=1))
    article, alias, rest = read(tmp_path, "a.xml.bz2", bz2.compress(dump.encode()))
    assert (article.url, article.categories, article.markup) == ("https://example.org/wiki/Brie", ["Cheeses"], ARTICLE)
    assert texts(article)[:7] == [
        "Brie",
        "milk",
        "cow",
        "goat",
        "Brie is a soft cheese like Tommes.",
        "A ripe wheel",
        "Kinds",
    ]
    assert lists(article) == [["cow", "goat"], ["Meaux", "Melun [[raw]]"], ["Young", "Old"]]
    assert grid(article, 1) == [["Town", "Size"], ["Meaux", "36"], ["Meaux", "27"]]
    assert {("Tommes", "Tomme"), ("soft cheese", "Soft_cheese"), ("Brie", "")} <= set(anchors(article))
    assert (texts(alias), alias.redirect) == (["Bree"], "Brie")
    assert "1 in namespace 1" in rest.reason


def test_a_cut_wiki_dump_gives_its_whole_pages(tmp_path):
    dump = wiki_dump(wiki_page("A", "One."), wiki_page("B", "Two."))
    assert outline(read(tmp_path, "a.xml", dump[:-30])) == [["A", "One."], "skipped"]


@pytest.fixture
def zim(tmp_path):
    writer = pytest.importorskip("libzim.writer", reason="the zim extra is not installed")

    class Page(writer.Item):
        def get_path(self):
            return "Brie"

        get_title = get_path

        def get_mimetype(self):
            return "text/html"

        def get_contentprovider(self):
            return writer.StringProvider("<p>Crémeux")

        def get_hints(self):
            return {}

    with writer.Creator(tmp_path / "made.zim") as creator:
        creator.add_item(Page())
        creator.add_redirection("Bree", "Bree", "Brie", {})
    return (tmp_path / "made.zim").read_bytes()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_zim_gives_pages_and_redirects(tmp_path, zim, pack):
    alias, page = read(tmp_path, "a.zim", pack(zim))
    assert (texts(alias), alias.redirect, texts(page)) == (["Bree"], "Brie", ["Crémeux"])


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder in which temporary files are made."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be removed")
def test_the_copy_of_a_piped_zim_is_gone_while_it_is_read(zim, temporary):
    documents = read_stream(io.BytesIO(zim), "stdin", ReadOptions())
    assert next(documents).redirect == "Brie"
    assert not list(temporary.rglob("*.zim"))
    assert [texts(page) for page in documents] == [["Crémeux"]]
    assert not list(temporary.iterdir())


def test_a_packed_zim_that_is_refused_leaves_no_copy(tmp_path, zim, temporary, monkeypatch):
    assert "damaged ZIM" in refusal(tmp_path, "a.zim.gz", gzip.compress(zim[:200]))
    monkeypatch.setattr("harvester.readers.zim.LARGEST_FILE", len(zim) - 1)
    assert "unpack it" in refusal(tmp_path, "a.zim.gz", gzip.compress(zim))
    assert not list(temporary.iterdir())


def test_zim_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    assert "instance-harvester[zim]" in refusal(tmp_path, "a.zim", b"ZIM\x04")


def test_a_message_is_read_once_with_its_attachments(tmp_path):
    message = EmailMessage()
    message["Subject"] = "Re: Crème order"
    message.set_content("Brie, Tomme")
    message.add_alternative("<ul><li>Brie<li>Tomme</ul>", subtype="html")
    message.add_attachment(workbook(S=[["Feta"]]), "application", "octet-stream", filename="stock.xlsx")
    message.add_attachment(b"\0", "audio", "ogg", filename="a.ogg")
    items = read(tmp_path, "a.eml", message)
    assert outline(items) == [["Crème order", "Brie", "Tomme"], ["Feta"], "skipped"]
    assert items[1].source.endswith("a.eml/stock.xlsx#S")


def test_a_mailbox_splits_only_between_messages(tmp_path):
    start = b"From a@example.org Mon Jan  1 10:00:00 2024\nContent-Type: text/plain; charset=iso-8859-1\n\n"
    items = read(
        tmp_path,
        "Inbox",
        b"From - Mon Jan  1 09:00:00 2024\nFrom: a\nSubject: S\n\n> Quoted.\n\n"
        + start
        + b"From Malm\xf6.\n\n>From here.\n",
    )
    assert outline(items) == [["S", "Quoted."], ["From Malmö.", "From here."]]


ROWS = [["code", "meaning"], ["NA", "None"], ["007", "<script>"], ["null", 'a, "b"']]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'code,meaning\nNA,None\n007,<script>\nnull,"a, ""b"""\n'),
        ("a.csv", 'sep=;\r\ncode;meaning\r\n\r\nNA;None\r\n007;<script>\r\nnull;a, "b"'.encode("utf-16")),
        ("a.tsv", 'code\tmeaning\nNA\tNone\n007\t<script>\nnull\ta, "b"\n'),
        ("a.xlsx", workbook(S=ROWS)),
    ],
)
def test_cells_stay_text(tmp_path, name, content):
    document = read_one(tmp_path, name, content)
    assert (grid(document), document.tables[0].header_rows) == (ROWS, 1)


def test_long_cells_are_documents_of_their_own(tmp_path):
    review = "We tried many cheeses such as Brie and Tomme, and liked every one of them."
    prose, table = read(tmp_path, "a.csv", f'shop,review\nAlpha,"{review}\n\nMore."\n')
    assert (prose.source.rpartition("#")[2], texts(prose)) == ("2", [review, "More."])
    assert grid(table) == [["shop", "review"], ["Alpha", ""]]


def test_a_long_table_repeats_its_header_and_loses_no_row(tmp_path):
    documents = read(tmp_path, "a.csv", "name,size\n" + "".join(f"v{row},{row}\n" for row in range(30_000)))
    assert [grid(document)[0] for document in documents] == [["name", "size"]] * 2
    assert [row[0] for document in documents for row in grid(document)[1:]] == [f"v{row}" for row in range(30_000)]
