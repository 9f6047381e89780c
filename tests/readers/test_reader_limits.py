import bz2
import gzip
import zlib

import pytest
import zstandard
from reader_kit import outline, read, read_one, refusal, save, texts, warc_response, wiki_dump, wiki_page, zipped

MEGABYTE = 1 << 20
LETTERS = b"a" * (40 * MEGABYTE)
LAUGHS = '<!ENTITY e0 "lol">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def wiki_with(entities, text):
    page = f"<page><title>T</title><revision><text>{text}</text></revision></page>"
    return f"<!DOCTYPE mediawiki [{entities}]><mediawiki>{page}</mediawiki>"


def test_ten_thousand_nested_tags_are_read(tmp_path):
    assert texts(read_one(tmp_path, "a.html", "<div>" * 10_000 + "deep" + "</div>" * 10_000)) == ["deep"]


def test_a_long_sloppy_page_is_not_taken_for_a_deep_one(tmp_path):
    assert len(read_one(tmp_path, "a.html", "<table>" + "<tr><td><font size=2><a href=x>y" * 25_000).passages) == 25_000


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_a_five_megabyte_line_is_read(tmp_path, name):
    documents = read(tmp_path, name, "word " * MEGABYTE)
    assert sum(text.count("word") for document in documents for text in texts(document)) == MEGABYTE


def test_unclosed_wiki_markup_loses_no_words(tmp_path):
    document = read_one(tmp_path, "a.xml", wiki_dump(wiki_page("T", "{{ word [[ <ref> " * 20_000)))
    assert texts(document)[1].count("word") == 20_000


PAST_A_LIMIT = {
    "nesting": ("a.html", lambda: "<span><div></span>" * 30_000, "nest past"),
    "open styles": ("a.html", lambda: "".join(f"<b id={n}>" for n in range(3000)) + "<p>x" * 3000, "nest past"),
    "attributes": ("a.html", lambda: "<p" + "".join(f" a{n}=1" for n in range(20_000)) + ">", "attributes"),
    "size": ("a.html", lambda: LETTERS, "32 MB"),
    "lines": ("a.md", lambda: "- a\n" * 300_000, "250,000 lines"),
    "quotes": ("a.md", lambda: "> " * 10_000 + "deep", "100 levels"),
    "columns": ("a.csv", lambda: "a,b" * 2000, "1,024 columns"),
    "gz": ("a.txt.gz", lambda: gzip.compress(LETTERS), "300 times"),
    "bz2": ("a.txt.bz2", lambda: bz2.compress(LETTERS[:MEGABYTE]) * 1000, "300 times"),
    "zst": ("a.txt.zst", lambda: zstandard.compress(LETTERS), "300 times"),
    "docx": ("a.docx", lambda: zipped({"word/document.xml": LETTERS}), "300 times"),
    "pdf": ("a.pdf", lambda: b"%PDF-1.4\n1 0 obj<<>>stream\n" + zlib.compress(zlib.compress(LETTERS)), "300 times"),
    "layers": ("a.zip", lambda: packed_deeply(10), "6 layers"),
    "entities": ("a.xml", lambda: wiki_with(LAUGHS, "&e9;"), "past a limit"),
    "mail parts": ("a.eml", lambda: "Content-Type: message/rfc822\n\n" * 3000, "nested too deeply"),
}


def packed_deeply(layers):
    return zipped({"inner": packed_deeply(layers - 1)}) if layers else b"Text."


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_whole(tmp_path, case):
    name, make, cause = PAST_A_LIMIT[case]
    assert cause in refusal(tmp_path, name, make())


def test_the_rest_of_a_collection_is_still_read(tmp_path):
    bomb = warc_response(
        "http://example.org/a", gzip.compress(LETTERS), "Content-Type: text/html\r\nContent-Encoding: gzip"
    )
    for name, content in {
        "a.zip": zipped({"a.txt": LETTERS, "b.txt": "Good."}),
        "a.jsonl": b'"' + LETTERS + b'"\n"Good."',
        "a.warc": bomb + warc_response("http://example.org/b", b"Good."),
    }.items():
        assert outline(read(tmp_path, name, content)) == ["skipped", ["Good."]]


def test_xml_reads_no_other_file(tmp_path):
    entity = f'<!ENTITY e SYSTEM "{save(tmp_path, "private.txt", "private").as_uri()}">'
    body = f'<!DOCTYPE d [{entity}]><d xmlns="urn:w"><p><r><t>Public&e;</t></r></p></d>'
    assert texts(read_one(tmp_path, "a.xml", wiki_with(entity, "Public&e;"))) == ["T", "Public"]
    assert texts(read_one(tmp_path, "a.docx", zipped({"word/document.xml": body}))) == ["Public"]
