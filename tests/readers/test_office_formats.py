import datetime
import gzip
import io
import random
from email.message import EmailMessage

import pptx
import pytest
import xlwt
from office_kit import ods, open_document, open_table, outlook, parquet, slides, xls
from reader_kit import grid, lists, outline, read, read_one, refusal, save, texts, zipped

from harvester.model.document import Document, Query, Role, Skipped
from harvester.readers import ReadOptions, read_queries
from harvester.readers.names import read_names

ROWS = [["Town", "Cheese"], ["Meaux", "Brie"], ["Thônes", "Reblochon"]]
ITEMS = ["Comté", "Bleu de Gex"]
PROSE = "The dairy sells cheeses such as Brie and Feta to all the towns of the upper valley."
ODT = open_document(
    "text",
    '<text:h text:outline-level="1">Cheeses</text:h><text:list>'
    + "".join(f"<text:list-item><text:p>{item}</text:p></text:list-item>" for item in ITEMS)
    + f"</text:list>{open_table(ROWS)}<text:p>{PROSE}</text:p>",
    "<meta:initial-creator>Ann</meta:initial-creator>",
)
RTF = (
    r"{\rtf1\ansi\ansicpg1252{\stylesheet{\s1\outlinelevel0 heading 1;}}"
    r"{\*\listtable{\list{\listlevel\levelnfc23{\leveltext\'01\u8226 ?;}}\listid1}}"
    r"{\*\listoverridetable{\listoverride\listid1\ls1}}\pard\s1\outlinelevel0 Cheeses\par"
    r"\pard\ls1 Comt\'e9\par\pard\ls1 Bleu de Gex\par"
    + "".join(rf"\trowd\cellx2000\cellx4000\pard\intbl {a}\cell {b}\cell\row" for a, b in ROWS).replace("ô", r"\u244?")
    + rf"\pard {PROSE}\par}}"
).encode()
DOCUMENTS = {"a.odt": ODT, "a.rtf": RTF, "a.pptx": slides("Cheeses", ITEMS, ROWS, PROSE)}
SHEETS = {
    "a.xls": lambda rows: xls(Only=rows),
    "a.ods": lambda rows: ods(Only=rows),
    "a.parquet": lambda rows: parquet([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]),
}
MESSAGE = outlook({0x37: "RE: Order", 0x42: "Ann", 0xE04: "Ben", 0x1000: PROSE}, {0x3707: "list.rtf", 0x3701: RTF})


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("is_named", [True, False])
def test_headings_lists_and_tables_are_kept(tmp_path, name, is_named):
    content = DOCUMENTS[name]
    document = read_one(tmp_path, name, content) if is_named else read_one(tmp_path, "a.gz", gzip.compress(content))
    assert document.passages[0].text == "Cheeses"
    assert document.passages[0].role in (Role.TITLE, Role.HEADING)
    assert (lists(document), grid(document), texts(document)[-1]) == ([ITEMS], ROWS, PROSE)
    assert document.fields.get("author") == (None if name == "a.rtf" else "Ann")


@pytest.mark.parametrize("name", SHEETS)
def test_a_table_serves_as_a_document_a_log_and_a_list(tmp_path, name):
    assert grid(read_one(tmp_path, name, SHEETS[name](ROWS))) == ROWS
    assert read_names(tmp_path / name, "cheese") == ["Brie", "Reblochon"]
    log = save(tmp_path, name, SHEETS[name]([["query", "count"], ["brie", 1200], ["feta", 3]]))
    assert list(read_queries(log, ReadOptions())) == [Query("brie", 1200), Query("feta", 3)]


@pytest.mark.parametrize("name", SHEETS)
def test_a_row_with_prose_keeps_its_short_cells_as_fields(tmp_path, name):
    document, *_ = read(tmp_path, name, SHEETS[name]([["shop", "review"], ["Ann's", PROSE], ["Ben's", PROSE]]))
    assert (texts(document), document.fields) == ([PROSE], {"shop": "Ann's"})


@pytest.mark.parametrize(("name", "make"), [("a.xls", xls), ("a.ods", ods)])
def test_each_sheet_is_named(tmp_path, name, make):
    documents = read(tmp_path, name, make(North=ROWS, South=ROWS))
    assert [document.source.rpartition("#")[2] for document in documents] == ["North", "South"]


@pytest.mark.parametrize(
    "content",
    ["<table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS), "".join(f"{a}\t{b}\n" for a, b in ROWS)],
)
def test_a_page_or_text_that_is_named_xls_is_read_as_what_it_is(tmp_path, content):
    assert grid(read_one(tmp_path, "a.xls", content)) == ROWS


def test_parquet_rows_with_text_are_records(tmp_path):
    row = {"id": "k", "text": PROSE, "by": {"land": "CH"}, "posted": datetime.date(2020, 5, 1), "image": b"\x89\0"}
    document, empty = read(tmp_path, "a.parquet", parquet([row, {"id": "l"}]))
    assert (document.source[-2:], texts(document)) == ("#k", [PROSE])
    assert document.fields == {"id": "k", "by.land": "CH", "posted": "2020-05-01", "date": "2020-05-01"}
    assert isinstance(empty, Skipped)


def test_an_outlook_message_has_its_headers_and_attachments(tmp_path):
    message, attached = read(tmp_path, "a.msg", MESSAGE)
    assert texts(message) == ["Order", PROSE]
    assert message.fields == attached.fields == {"from": "Ann", "to": "Ben", "subject": "RE: Order"}
    assert (attached.source.endswith("a.msg/list.rtf"), lists(attached)) == (True, [ITEMS])


def test_an_outlook_message_is_read_from_its_html(tmp_path):
    content = outlook({0x1000: "Comté, Brie", 0x1013: "<ul><li>Comté<li>Brie</ul>"})
    assert lists(read_one(tmp_path, "unnamed", content)) == [["Comté", "Brie"]]


def test_the_formats_are_read_as_attachments(tmp_path):
    message = EmailMessage()
    message.set_content("See these.")
    for name, content in DOCUMENTS.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    assert [lists(document) for document in read(tmp_path, "a.eml", bytes(message))[1:]] == [[ITEMS]] * 3


def test_an_epub_gives_its_chapters_and_no_messages(tmp_path):
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container/>",
        "book.opf": "<package><creator>Ann</creator></package>",
        "toc.ncx": "<?xml version='1.0'?><ncx>One</ncx>",
        "style.css": "p {}",
        "cover.png": b"\x89PNG\0\0",
        "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body><p>{PROSE}</p></body></html>',
    }
    chapter = read_one(tmp_path, "a.epub", zipped(book))
    assert (texts(chapter), chapter.fields) == ([PROSE], {"author": "Ann"})


REPEATED = open_table([["x"]]).replace("table-row>", 'table-row table:number-rows-repeated="1000000">', 1)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.odt", lambda: open_document("text", "a" * 20_000_000), "300 times"),
        ("a.odt", lambda: open_document("text", "<text:section>" * 300 + "</text:section>" * 300), "limit"),
        (
            "a.ods",
            lambda: open_document(
                "spreadsheet", REPEATED.replace("cell ", 'cell table:number-columns-repeated="999" ')
            ),
            "300 times",
        ),
        ("a.parquet", lambda: parquet([{"text": "a" * 20_000_000}]), "300 times"),
        ("a.parquet", lambda: parquet([{"text": "a" * 100_000}] * 200), "300 times"),
        ("a.parquet", lambda: parquet([{"text": PROSE}])[:-9], "damaged"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, name, make, cause):
    assert cause in refusal(tmp_path, name, make())


@pytest.mark.parametrize("name", [*DOCUMENTS, *SHEETS, "a.msg"])
def test_damage_never_raises(tmp_path, name):
    content = SHEETS[name](ROWS) if name in SHEETS else DOCUMENTS.get(name, MESSAGE)
    chance = random.Random(name)
    for _ in range(25):
        damaged = bytearray(content)
        for _ in range(4):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        items = read(tmp_path, name, damaged)
        assert outline(items)
        assert all(isinstance(item, Document | Skipped) for item in items)


def test_typed_bullets_make_a_list(tmp_path):
    content = r"{\rtf1\ansi \bullet\tab Brie\par \bullet\tab Feta\par Both are soft.\par}"
    assert lists(read_one(tmp_path, "a.rtf", content)) == [["Brie", "Feta"]]


def test_rows_that_a_filter_hides_are_read_and_hidden_sheets_are_not(tmp_path):
    book = xlwt.Workbook()
    shown, hidden = book.add_sheet("Shown"), book.add_sheet("Hidden")
    for number, name in enumerate(ITEMS):
        shown.write(number, 0, name)
        hidden.write(number, 0, name)
    shown.row(1).hidden, hidden.visibility = True, 1
    book.save(tmp_path / "saved")
    assert texts(read_one(tmp_path, "a.xls", (tmp_path / "saved").read_bytes())) == ITEMS


def test_a_hidden_ods_sheet_is_left_out(tmp_path):
    style = (
        '<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="off">'
        '<style:table-properties table:display="false"/></style:style>'
    )
    hidden = open_table([["Secret"]], "Hidden").replace("table:name", 'table:style-name="off" table:name')
    assert grid(read_one(tmp_path, "a.ods", open_document("spreadsheet", style + hidden + open_table(ROWS)))) == ROWS


def test_hidden_text_is_left_out_of_odt(tmp_path):
    style = "<style:style {}>{}</style:style>".format
    body = (
        style('style:name="Note"', '<style:text-properties text:display="none"/>')
        + style('style:name="Aside" style:parent-style-name="Note"', "")
        + '<text:p>We sell <text:span text:style-name="Note">stale </text:span>Brie.</text:p>'
        + '<text:p text:style-name="Aside">Secret</text:p>'
        + '<text:section text:display="none"><text:p>Draft</text:p></text:section><text:p>And Feta.</text:p>'
    )
    assert texts(read_one(tmp_path, "a.odt", open_document("text", body))) == ["We sell Brie.", "And Feta."]


def test_hidden_text_is_left_out_of_rtf_and_struck_text_is_not(tmp_path):
    rtf = r"{\rtf1 We sell {\v stale {\b old }}Brie\v  never\v0 .\par\v Secret\par\plain {\strike Feta} in C:\\v\par}"
    assert texts(read_one(tmp_path, "a.rtf", rtf)) == ["We sell Brie.", "Feta in C:\\v"]


def test_hidden_slides_and_shapes_are_left_out(tmp_path):
    deck, saved = pptx.Presentation(), io.BytesIO()
    shown, hidden = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    shown.shapes.title.text, shown.placeholders[1].text, hidden.shapes.title.text = "Cheeses", "Draft", "Secret"
    hidden.notes_slide.notes_text_frame.text = "Aside"
    hidden.element.set("show", "0")
    shown.placeholders[1].element.nvSpPr.cNvPr.set("hidden", "1")
    deck.save(saved)
    assert texts(read_one(tmp_path, "a.pptx", saved.getvalue())) == ["Cheeses"]


def test_a_hidden_odp_slide_is_left_out(tmp_path):
    style = (
        '<style:style style:name="off"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    box = "<drawing:frame><drawing:text-box><text:p>{}</text:p></drawing:text-box></drawing:frame>".format
    page = '<drawing:page drawing:style-name="{}">{}</drawing:page>'.format
    body = style + page("on", box("Cheeses")) + page("off", box("Secret"))
    assert texts(read_one(tmp_path, "a.odp", open_document("presentation", body))) == ["Cheeses"]


def test_an_outlook_body_that_is_not_read_is_named(tmp_path):
    message, flaw = read(tmp_path, "a.msg", outlook({0x37: "Order", 0x1009: b"packed"}))
    assert (texts(message), "only as packed RTF" in flaw.reason) == (["Order"], True)
