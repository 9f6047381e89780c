"""Seeded property tests: what is written is read back, and damage never gets past `Skipped`."""

import contextlib
import csv
import gc
import gzip
import io
import json
import os
import random

import docx
import pytest
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st
from reader_kit import grid, read, read_one, save, tarred, texts, warc_response, wiki_dump, wiki_page, workbook, zipped

from harvester.model.document import NO_PASSAGE, Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, read_documents, read_queries
from harvester.readers.decoding import detect_encoding
from harvester.readers.names import read_entries

ROUNDS = int(os.environ.get("HARVESTER_FUZZ_ROUNDS", "60"))
seeded = settings(max_examples=ROUNDS, derandomize=True, deadline=None, database=None)
phrases = st.text("abé北 ,;|\"'<&0", max_size=10).map(lambda text: " ".join(f"x{text}".split()))
MARKUP = (
    "<table> <tr> <td> <td rowspan=3> </table> <ul> <li> </ul> <a> </a> <b> <sup> <br> <h1> <dl> <dd> <svg> "
    "[[ ]] {{ }} {| |} |- || | ! * # ; : = '' ''' <ref> <!-- [ ]( ) ` > - --- \" , { word Name 12 . \t \n \n \n\n é \0"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def assert_sound(items):
    assert items
    for item in items:
        if isinstance(item, Skipped):
            assert item.reason.encode() and item.source.encode()
            continue
        used = [link.passage for link in item.links] + [at for group in item.siblings for at in group.members]
        used += [at for table in item.tables for row in table.rows for cell in row for at in cell]
        labels = [group.label for group in item.siblings] + [table.caption for table in item.tables]
        assert all(0 <= at < len(item.passages) for at in used)
        assert all(NO_PASSAGE <= at < len(item.passages) for at in labels)
        assert "".join([item.source, item.url, item.markup, *texts(item)]).encode()


def as_csv(rows, delimiter, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


@seeded
@given(
    st.lists(st.tuples(phrases, st.integers(1, 10**9)), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([",", ".", " ", ""]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_log_is_read_back(folder, rows, delimiter, encoding, thousands, quoting):
    written = [("Query", "Count"), *((text, f"{count:,}".replace(",", thousands)) for text, count in rows)]
    path = save(folder, "log.csv", as_csv(written, delimiter, quoting).encode(encoding))
    assert list(read_queries(path, ReadOptions())) == rows


@seeded
@given(st.lists(st.lists(phrases, min_size=3, max_size=3), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_a_table_is_read_back(folder, rows, delimiter):
    rows = [["land", "town", "river"], *rows]
    assert grid(read_one(folder, "a.csv", as_csv(rows, delimiter))) == rows


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=1, max_size=4), st.booleans())
def test_records_are_read_back(folder, values, escaped):
    content = "".join(json.dumps({"text": value}, ensure_ascii=escaped) + "\n" for value in values)
    assert [document.markup for document in read(folder, "a.jsonl", content)] == values


@seeded
@given(st.lists(st.sampled_from([*MARKUP.split(" "), " "]), min_size=1, max_size=40).map("".join))
def test_any_markup_gives_sound_documents(folder, text):
    for name in ("a.html", "a.md", "a.txt", "a.csv", "a.eml", "unnamed"):
        assert_sound(read(folder, name, text))
    assert_sound(read(folder, "a.xml", wiki_dump(wiki_page("T", text.replace("\0", "")))))
    assert_rows_or_message(save(folder, "a.csv", text))


def assert_rows_or_message(path):
    with contextlib.suppress(SourceError):
        assert all(
            isinstance(row, Skipped) or (row.text and row.weight > 0) for row in read_queries(path, ReadOptions())
        )
    with contextlib.suppress(SourceError):
        assert all(entry.name.encode() for entry in read_entries(path))


def sample_pdf():
    pdf = FPDF()
    pdf.compress = False
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.multi_cell(60, text="Some words that run over several lines of a narrow column.", link="https://example.org/")
    with pdf.table([["Land", "Town"], ["Peru", "Lima"], ["Chad", "Abeche"]]):
        pass
    return bytes(pdf.output())


def sample_docx():
    document = docx.Document()
    document.add_paragraph("Item", "List Bullet")
    document.add_table(2, 2).cell(0, 0).text = "Cell"
    return document.element.xml.encode()


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content))
        content[at : at + chance.choice([0, 1, 1, 1, 20])] = chance.choice([chance.randbytes(1), b"9", b"-"])
    return content[: chance.randrange(len(content)) + 1] if chance.random() < 0.2 else content


MAIL = (
    b"From a Mon Jan  1 10:00:00 2024\nSubject: =?utf-8?b?Q2Fmw6k=?=\nContent-Type: multipart/mixed; boundary=b\n\n"
    b"--b\nContent-Type: text/plain; charset=utf-8\n\nText.\n--b\nContent-Transfer-Encoding: base64\n"
    b"Content-Disposition: attachment; filename*=utf-8''a.txt\n\nQ2Fmw6k=\n--b--\n"
)
SAMPLES = {
    "a.pdf": sample_pdf,
    "a.docx": sample_docx,
    "a.xlsx": lambda: workbook(S=[["name", "count"], ["Brie", 2]]),
    "a.warc": lambda: warc_response("http://example.org/", b"<p>Text", "Content-Type: text/html; charset=utf-8") * 2,
    "a.xml": lambda: wiki_dump(wiki_page("T", "* [[A]]")).encode(),
    "a.mbox": lambda: MAIL,
    "a.jsonl": lambda: b'{"id": 1, "text": "One."}\n{"text": ["Two."]}\n',
    "a.zip": lambda: zipped({"é.txt": "One.", "b.csv": "a,b\n1,2"}),
    "a.tar": lambda: tarred({"a.txt": b"One."})[:1024],
    "a.gz": lambda: gzip.compress(b"One.", mtime=0),
    "a.ttl": lambda: b'@prefix s: <http://www.w3.org/2004/02/skos/core#> . <urn:a> s:prefLabel "A"@en .',
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_never_raise(folder, name):
    content, chance = SAMPLES[name](), random.Random(name)
    for _ in range(ROUNDS):
        broken = damaged(content, chance)
        assert_sound(read(folder, name, zipped({"word/document.xml": broken}) if name == "a.docx" else broken))
        assert_rows_or_message(folder / name)


@seeded
@given(st.text("abc <>=é北😀\t\r\n", min_size=1).map(str.encode))
def test_utf8_is_known_without_a_guess(body):
    assert detect_encoding(body) == "utf-8"


def test_a_declared_encoding_counts_while_only_ascii_has_been_seen():
    assert detect_encoding(b'<?xml version="1.0" encoding="windows-1252"?><a>').lower() == "windows-1252"


def test_the_collector_rests_while_a_document_is_read_and_not_after(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("<ul>" + "<li><a href=a>One</a>" * 20_000)
    before = sum(generation["collections"] for generation in gc.get_stats())
    assert [gc.isenabled() for _ in read_documents(path, ReadOptions())] == [True]
    assert sum(generation["collections"] for generation in gc.get_stats()) - before < 5
