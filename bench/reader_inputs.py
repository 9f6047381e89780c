"""Made-up files for `readers.py`: ordinary ones of any size, and hostile ones."""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable

import openpyxl
import pptx
import pyarrow
import pyarrow.parquet
import xlwt
import zstandard

MEGABYTE = 1 << 20
SENTENCE = "The valley trades cheeses such as Tomme, Reblochon and Beaufort with its neighbours."
WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OPEN_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns"
LAUGHS = '<!ENTITY e0 "lol">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def repeated(unit: str, before: str = "", after: str = "") -> Callable[[int], bytes]:
    """Make a function that writes `unit` so many times, each with its number for `@`."""
    return lambda count: (before + "".join(unit.replace("@", str(n)) for n in range(count)) + after).encode()


def zipped(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def docx(body: bytes, doctype: str = "") -> bytes:
    opening = f'{doctype}<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>'.encode()
    return zipped({"word/document.xml": opening + body + b"</w:body></w:document>"})


def xlsx(rows: int, far_cell: str = "") -> bytes:
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for number in range(rows):
        workbook.active.append([f"Village {number}", f"Valley {number % 50}", number])
    if far_cell:
        workbook.active[far_cell] = "far"
    workbook.save(saved)
    return saved.getvalue()


def xls(rows: int) -> bytes:
    workbook, saved = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Villages")
    for number in range(rows):
        for column, value in enumerate([f"Village {number}", f"Valley {number % 50}", number]):
            sheet.write(number, column, value)
    workbook.save(saved)
    return saved.getvalue()


def open_document(kind: str, body: bytes, doctype: str = "") -> bytes:
    spaces = " ".join(f'xmlns:{name}="{OPEN_NAMESPACE}:{name}:1.0"' for name in ("office", "text", "table"))
    opening = f"{doctype}<office:document-content {spaces}><office:body><office:{kind}>".encode()
    content = opening + body + f"</office:{kind}></office:body></office:document-content>".encode()
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}".encode(), "content.xml": content})


def ods(rows: int, row_repeats: int = 1, cell_repeats: int = 2) -> bytes:
    text = "<text:p>Village @</text:p>"
    cell = f'<table:table-cell table:number-columns-repeated="{cell_repeats}">{text}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="{row_repeats}">{cell}</table:table-row>'
    return open_document("spreadsheet", repeated(row, "<table:table>", "</table:table>")(rows))


def slides(count: int) -> bytes:
    deck, saved = pptx.Presentation(), io.BytesIO()
    for number in range(count):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Part {number}", "\n".join([SENTENCE] * 20)
    deck.save(saved)
    return saved.getvalue()


def parquet(texts: pyarrow.Array) -> bytes:
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), saved, compression="zstd", store_schema=False)
    return saved.getvalue()


def notebook(cells: int) -> bytes:
    cell = {"cell_type": "markdown", "source": f"## Part\n\n{SENTENCE}\n\n- One\n- Two"}
    return json.dumps({"cells": [cell] * cells, "nbformat": 4}, indent=1).encode()


def pdf(content: bytes, pages: int = 1, layers: int = 1) -> bytes:
    for _ in range(layers):
        content = zlib.compress(content)
    kids = " ".join(f"{4 + number} 0 R" for number in range(pages))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]>>".encode(),
        b"<</Length %d/Filter[%s]>>stream\n%s\nendstream" % (len(content), b"/FlateDecode" * layers, content),
        *[f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 3 0 R/Resources<<{font}>>>>".encode()] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def wiki(text: str, doctype: str = "") -> bytes:
    page = f"<page><title>T</title><ns>0</ns><revision><text>{text}</text></revision></page>"
    return f"{doctype}<mediawiki>{page}</mediawiki>".encode()


def warc(count: int) -> bytes:
    body = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{f'<p>{SENTENCE}</p>' * 20}"
    head = "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/@\r\nContent-Type: application/http"
    return repeated(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}\r\n\r\n")(count)


def nested_gzip(layers: int) -> bytes:
    return gzip.compress(nested_gzip(layers - 1)) if layers else SENTENCE.encode()


_PAGE = f"BT /F 10 Tf 12 TL 72 680 Td {f'({SENTENCE}) Tj T* ' * 45} ET".encode()
_WIKI_PAGE = (
    f"<page><title>@</title><ns>0</ns><revision><text>{f'* [[Item]] {SENTENCE}&#10;' * 30}</text></revision></page>"
)
_MESSAGE = f"From a Mon Jan  1 00:00:00 2024\nSubject: Note @\n\n{SENTENCE * 10}\n\n"

# File name: how to make it, and the usual number of units.
GROWING: dict[str, tuple[Callable[[int], bytes], int]] = {
    "page.html": (repeated(f"<h2>Part @</h2><p>{SENTENCE}</p><ul><li><a href=a>One</a><li>Two</ul>"), 10_000),
    "enumeration.html": (repeated("<li>Item @</li>", "<ul>"), 20_000),
    "book.txt": (repeated(f"Part @\n\n{SENTENCE}\n{SENTENCE}\n\n"), 20_000),
    "line.txt": (repeated(f"{SENTENCE} "), 60_000),
    "notes.md": (repeated(f"## Part @\n\n{SENTENCE}\n\n- [One](a)\n- Two\n\n"), 2000),
    "records.jsonl": (repeated(json.dumps({"id": "@", "text": SENTENCE}) + "\n"), 30_000),
    "crawl.warc": (warc, 1000),
    "dump.xml": (repeated(_WIKI_PAGE, "<mediawiki>", "</mediawiki>"), 500),
    "report.pdf": (lambda pages: pdf(_PAGE, pages), 40),
    "report.docx": (lambda count: docx(repeated(f"<w:p><w:r><w:t>@ {SENTENCE}</w:t></w:r></w:p>")(count)), 10_000),
    "mail.mbox": (repeated(_MESSAGE), 3000),
    "table.csv": (repeated('Village @,"Valley, upper",@\n', "village,valley,people\n"), 30_000),
    "table.xlsx": (xlsx, 5000),
    "table.xls": (xls, 2000),
    "table.ods": (ods, 2000),
    "slides.pptx": (slides, 30),
    "report.odt": (lambda count: open_document("text", repeated(f"<text:p>@ {SENTENCE}</text:p>")(count)), 3000),
    "report.rtf": (repeated(rf"@ {SENTENCE}\par ", r"{\rtf1\ansi ", "}"), 3000),
    "records.parquet": (lambda count: parquet(pyarrow.array(f"{n} {SENTENCE}" for n in range(count))), 3000),
    "notes.ipynb": (notebook, 400),
    "film.srt": (repeated(f"@\n00:00:01,000 --> 00:00:02,000\n@ {SENTENCE}\n\n"), 3000),
    "manual.rst": (repeated(f"Part @\n==========\n\n{SENTENCE}\n\n- *One*\n- Two\n\n"), 150),
    "feed.xml": (repeated(f"<post><by>@</by><said>{SENTENCE * 3}</said></post>", "<all>", "</all>"), 1000),
    "queries.log": (repeated("cheap flights to village @\t3\n"), 100_000),
}

_LETTERS = b"a" * (16 * MEGABYTE)

HOSTILE: dict[str, tuple[str, Callable[[], bytes]]] = {
    "10,000 nested div tags": ("a.html", lambda: b"<div>x" * 10_000),
    "10,000 nested sup tags": ("a.html", lambda: b"<sup>x" * 10_000),
    "10,000 nested list and table tags": ("a.html", lambda: b"<ul><li><table><tr><td>x" * 2000),
    "1,000,000 nested tags": ("a.html", lambda: b"<div>" * 1_000_000),
    "5,000 open styles over 5,000 paragraphs": ("a.html", lambda: repeated("<b id=@>", "<p>", "<p>x" * 5000)(5000)),
    "200,000 attributes on one tag": ("a.html", lambda: repeated(" a@=1", "<p", ">x")(200_000)),
    "200,000 rows under spanning cells": ("a.html", lambda: b"<table>" + b"<tr><td colspan=50 rowspan=200>x" * 200_000),
    "40 MB page": ("a.html", lambda: b"<p>word</p>" * 4_000_000),
    "5 MB line, text": ("a.txt", lambda: b"word " * MEGABYTE),
    "5 MB line of spaces, text": ("a.txt", lambda: b"a\n" + b" " * 5 * MEGABYTE + b"b\nc"),
    "5 MB line, Markdown": ("a.md", lambda: b"word " * MEGABYTE),
    "5 MB line, CSV": ("a.csv", lambda: b"word," * MEGABYTE),
    "5 MB line, query log": ("a.log", lambda: b"word " * MEGABYTE + b"\t1\nnext\t2\n"),
    "40 MB line, then a good one, JSON Lines": ("a.jsonl", lambda: b'"' + b"a" * 40 * MEGABYTE + b'"\n{"text": "b"}'),
    "30 MB record of 10 million lines": ("a.jsonl", lambda: b'{"text": "' + b"a\\n" * 10 * MEGABYTE + b'"}'),
    "100,000 nested JSON arrays": ("a.jsonl", lambda: b'{"text": ' + b"[" * 100_000 + b'\n{"text": "b"}'),
    "100,000 unclosed quotes, CSV": ("a.csv", lambda: b"a,b\n" + b'x,"y\n' * 100_000),
    "200,000 unclosed brackets, Markdown": ("a.md", lambda: b"[a](" * 100_000 + b"[" * 100_000),
    "10,000 nested quotes, Markdown": ("a.md", lambda: b"> " * 10_000 + b"x"),
    "30 MB of list items, Markdown": ("a.md", lambda: b"- a\n" * 7_500_000),
    "300,000 unclosed brackets, wikitext": ("a.xml", lambda: wiki("{{a|[[b|&lt;ref>[//c " * 100_000)),
    "10,000 nested parts, mail": (
        "a.eml",
        lambda: repeated("Content-Type: multipart/mixed; boundary=@\n\n--@\n")(10_000),
    ),
    "10,000 nested tables, DOCX": ("a.docx", lambda: docx(b"<w:tbl><w:tr><w:tc>" * 10_000)),
    "Entity bomb, wiki dump": ("a.xml", lambda: wiki("&e9;", f"<!DOCTYPE mediawiki [{LAUGHS}]>")),
    "Entity bomb, DOCX": ("a.docx", lambda: docx(b"<w:p><w:r><w:t>&e9;</w:t></w:r></w:p>", f"<!DOCTYPE d [{LAUGHS}]>")),
    "16 GB in gz": ("a.txt.gz", lambda: gzip.compress(_LETTERS) * 1024),
    "16 GB in bz2": ("a.txt.bz2", lambda: bz2.compress(_LETTERS) * 1024),
    "16 GB in xz": ("a.txt.xz", lambda: lzma.compress(_LETTERS) * 1024),
    "16 GB in zst": ("a.txt.zst", lambda: zstandard.compress(_LETTERS) * 1024),
    "16 GB of short lines in gz": ("a.txt.gz", lambda: gzip.compress(b"a\n" * 8 * MEGABYTE) * 1024),
    "256 MB in zip, beside a good file": ("a.zip", lambda: zipped({"a.txt": _LETTERS * 16, "b.txt": b"Good."})),
    "16 GB in a zip of zips": (
        "a.zip",
        lambda: zipped(dict.fromkeys(map(str, range(256)), zipped({"a": _LETTERS * 4}))),
    ),
    "100 layers of gz": ("a.gz", lambda: nested_gzip(100)),
    "512 MB in DOCX": ("a.docx", lambda: docx(_LETTERS * 32)),
    "512 MB in a PDF stream, packed twice": ("a.pdf", lambda: pdf(_LETTERS * 32, layers=2)),
    "One ods cell, repeated a billion times": ("a.ods", lambda: ods(1, 1_000_000, 1000)),
    "One ods cell, repeated a million times": ("a.ods", lambda: ods(1, 1000, 1000)),
    "Entity bomb, odt": ("a.odt", lambda: open_document("text", b"<text:p>&e9;</text:p>", f"<!DOCTYPE d [{LAUGHS}]>")),
    "Entity bomb, XML": ("a.xml", lambda: f"<?xml version='1.0'?><!DOCTYPE d [{LAUGHS}]><d>&e9;</d>".encode()),
    "100,000 nested groups, RTF": ("a.rtf", lambda: rb"{\rtf1 " + b"{" * 100_000 + b"x" + b"}" * 100_001),
    "16 GB in Parquet, of one repeated value": (
        "a.parquet",
        lambda: parquet(pyarrow.DictionaryArray.from_arrays([0] * 16_384, ["a" * MEGABYTE])),
    ),
    "40,000 unclosed marks, reStructuredText": ("a.rst", lambda: b"a *b\n" * 40_000),
    "200,000 unclosed tags, subtitles": ("a.srt", lambda: b"1\n0:00:01,000 --> 0:00:02,000\n" + b"<a [" * 200_000),
    "One xlsx cell at XFD1048576": ("a.xlsx", lambda: xlsx(3, "XFD1048576")),
}
