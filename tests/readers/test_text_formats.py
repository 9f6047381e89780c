import gzip
import io
import json

import pandas as pd
import pytest
from reader_kit import anchors, grid, lists, outline, read, read_one, refusal, texts, wiki_dump, wiki_page, zipped

from harvester.model.document import Role
from harvester.model.errors import UsageError
from harvester.readers import ReadOptions, read_documents, read_stream, read_texts

MARKDOWN = """# Cheeses

Soft ones such as [Brie](brie.md)[^1]
and **Tomme**.

## Blue

- [x] Stilton
- Roquefort
  1. Young
  2. Old

| Name | Milk |
|------|------|
| Feta | `ewe` |
"""


def test_markdown_keeps_its_structure(tmp_path):
    document = read_one(tmp_path, "a.md", MARKDOWN)
    assert texts(document)[:3] == ["Cheeses", "Soft ones such as Brie and Tomme.", "Blue"]
    assert [passage.role for passage in document.passages[:3]] == [Role.TITLE, Role.PROSE, Role.HEADING]
    assert lists(document) == [["Stilton", "Roquefort"], ["Young", "Old"]]
    assert grid(document) == [["Name", "Milk"], ["Feta", "ewe"]]
    assert anchors(document)[:2] == [("Brie", "brie.md"), ("Tomme", "")]
    assert document.markup == MARKDOWN


def test_front_matter_gives_only_the_title(tmp_path):
    document = read_one(tmp_path, "a.md", '---\r\ntitle: "Notes"\r\ndraft: true\r\n---\r\nText.')
    assert texts(document) == ["Notes", "Text."]


def test_html_cells_stay_aligned_and_lose_their_marks(tmp_path):
    page = "<table><tr><td rowspan=2>France<sup>[1]</sup><td>Paris<br>Lyon<tr><td>Liechten<wbr>stein &amp; co</table>"
    assert grid(read_one(tmp_path, "a.html", page)) == [["France", "Paris/Lyon"], ["France", "Liechtenstein & co"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_usual_encodings_give_the_same_text(tmp_path, name, encoding):
    sentence = "Crème brûlée from L’Oréal’s café in São Paulo."
    assert texts(read_one(tmp_path, name, sentence.encode(encoding))) == [sentence]


def test_encoding_can_be_named(tmp_path):
    assert texts(read_one(tmp_path, "a.txt", "Café.".encode("cp850"), encoding="cp850")) == ["Café."]
    with pytest.raises(UsageError, match="Unknown encoding"):
        ReadOptions(encoding="klingon")


def test_long_text_is_read_in_pieces_that_lose_nothing(tmp_path):
    paragraphs = [f"Paragraph {number} " + "goes on " * 100 + "and ends." for number in range(6000)]
    documents = read(tmp_path, "a.txt", "\n\n".join(paragraphs))
    assert [document.source.rpartition("a.txt")[2] for document in documents] == ["", "#2", "#3"]
    assert [text for document in documents for text in texts(document)] == paragraphs


def test_records_are_named_by_id_or_line(tmp_path):
    first = {"id": 0, "title": "Brie", "url": "https://example.org/brie", "text": "Soft."}
    one, two = read(tmp_path, "a.jsonl", f'{json.dumps(first)}\n\n{{"body": "<ul><li>A<li>B</ul>"}}\n')
    assert (one.source, one.url, texts(one)) == (f"{tmp_path}/a.jsonl#0", first["url"], ["Brie", "Soft."])
    assert (two.source, lists(two)) == (f"{tmp_path}/a.jsonl#3", [["A", "B"]])


@pytest.mark.parametrize("line", [b'{"text": "cut', b'{"text": "\xff"}', b"7", b'{"text": null}', b"[" * 100_000])
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_line_costs_only_itself(tmp_path, line, place):
    lines, expected = [b'{"text": "Caf\xc3\xa9."}'] * 2, [["Café."]] * 2
    lines.insert(place, line)
    expected.insert(place, "skipped")
    items = read(tmp_path, "a.jsonl", b"\n".join(lines))
    assert outline(items) == expected
    assert items[place].source.endswith(f"#{place + 1}")


def test_unknown_text_field_is_asked_for(tmp_path):
    record = '{"question": "Why?", "answer": "So.", "meta": {"note": "Deep."}}'
    assert "--text-field (its fields: question, answer, meta.note, meta)" in refusal(tmp_path, "a.jsonl", record)
    assert texts(read_one(tmp_path, "a.jsonl", record, text_field="meta.note")) == ["Deep."]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda records: {"count": 2, "data": records}])
def test_json_arrays_are_records(tmp_path, wrap, indent):
    content = json.dumps(wrap([{"text": "One."}, {"text": "Two."}]), indent=indent)
    assert outline(read(tmp_path, "a.json", content)) == [["One."], ["Two."]]


def test_half_a_surrogate_pair_cannot_reach_the_index(tmp_path):
    assert texts(read_one(tmp_path, "a.jsonl", r'{"text": "Cut \ud83d."}')) == ["Cut \ufffd."]


def test_many_bad_lines_make_a_short_report(tmp_path):
    items = read(tmp_path, "a.jsonl", "no\n" * 1500 + '"Good."')
    assert outline(items[1000:]) == [["Good."], "skipped"]
    assert items[-1].reason.startswith("500 more")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a.txt", bytes(range(256)) * 9, "not text"),
        ("a.html", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a.jsonl", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a.txt", b"", "empty"),
        ("a.css", "p {}", "not documents"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged Office file"),
        ("a.docx", "words", "damaged"),
        ("a.odt", zipped({"META-INF/manifest.xml": "", "content.xml": "<a"}), "damaged"),
        ("a.xml", "<?xml version='1.0'?><feed>", "damaged"),
    ],
)
def test_unreadable_files_are_skipped_with_the_cause(tmp_path, name, content, cause):
    assert cause in refusal(tmp_path, name, content)


def test_a_missing_file_is_skipped(tmp_path):
    (skipped,) = read_documents(tmp_path / "gone.txt", ReadOptions())
    assert "no such file" in skipped.reason


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped({"inner": content})])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Plain, simple words.", ["Plain, simple words."]),
        ("<!DOCTYPE html><title>T</title><p>Text", ["T", "Text"]),
        ('{"text": "Record."}', ["Record."]),
        ('["A quoted line," she said.', ['["A quoted line," she said.']),
        ("# Title\n\n*Text*", ["Title", "Text"]),
        ("name,age\nAda,3\nBo,4\n", ["name", "age", "Ada", "3", "Bo", "4"]),
        ("From: a@example.org\nSubject: Hello\n\nBody.", ["Hello", "Body."]),
        (wiki_dump(wiki_page("T", "[[Text]]")), ["T", "Text"]),
    ],
)
def test_a_stream_is_told_by_its_content(content, expected, pack):
    stream = io.BytesIO(pack(content.encode()))
    assert outline(read_stream(stream, "stdin", ReadOptions())) == [expected]
    assert not stream.closed


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_pandas_column_keeps_na_as_text(dtype):
    items = list(read_texts(pd.Series(["NA", None, "None", float("nan")], dtype=dtype), "notes"))
    assert outline(items) == [["NA"], "skipped", ["None"], "skipped"]
    assert items[1] == ("notes#2", "it is a missing value")


@pytest.mark.parametrize("texts", ["one string", pd.DataFrame({"text": ["a"]})])
def test_what_would_iterate_wrongly_is_refused(texts):
    with pytest.raises(UsageError, match="list of strings"):
        read_texts(texts, "notes")


def test_a_short_first_line_joins_the_sentence_that_it_opens(tmp_path):
    story = [
        "Orrin Mills Ltd said its",
        "profits for the quarter may be below those of the year before,",
        "when it sold the weaving sheds and the land along the river to",
        "a builder from the coast.",
        "END",
    ]
    assert texts(read_one(tmp_path, "a.txt", "\n".join(story)))[0].startswith("Orrin Mills Ltd said its profits")
    headed = ["How the mills were sold", story[1].capitalize(), *story[2:]]
    assert texts(read_one(tmp_path, "b.txt", "\n".join(headed)))[0] == "How the mills were sold"
