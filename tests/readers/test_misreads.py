"""Files that could be read as something that they are not."""

import gzip
import json
import struct
import zlib

import brotli
import pytest
import zstandard
from fpdf import FPDF
from reader_kit import (
    grid,
    outline,
    read,
    read_one,
    refusal,
    save,
    texts,
    warc_response,
    wiki_dump,
    wiki_page,
    workbook,
)

from harvester.model.document import Query
from harvester.readers import ReadOptions, read_queries
from harvester.readers.names import read_names

PROSE = "We sell cheeses such as Brie and Comté."
PAGE = f"<p>{PROSE}</p>".encode()
GOOD = warc_response("http://a.test/next", PAGE)


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (body[:9], body[9:], b""))


@pytest.mark.parametrize(
    ("headers", "body", "is_read"),
    [
        *[(f"Content-Encoding: {name}", PAGE, True) for name in ("gzip", "deflate", "br", "zstd", "utf-8")],
        ("Content-Encoding: deflate", zlib.compress(PAGE), True),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-15), True),
        ("Content-Encoding: br", brotli.compress(PAGE), True),
        ("Content-Encoding: zstd", zstandard.compress(PAGE), True),
        ("Content-Encoding: identity", gzip.compress(PAGE), True),
        ("Transfer-Encoding: chunked", PAGE, True),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: x-gzip", chunked(gzip.compress(PAGE)), True),
        ("Content-Encoding: gzip", gzip.compress(PAGE)[:-15], False),
        ("Content-Encoding: br", bytes(range(200)), False),
        ("Content-Encoding: zstd", zstandard.compress(bytes(40_000_000)), False),
    ],
    ids=range(15),
)
def test_a_body_costs_at_most_its_own_record(tmp_path, headers, body, is_read):
    record = warc_response("http://a.test/", body, f"Content-Type: text/html\r\n{headers}")
    assert outline(read(tmp_path, "a.warc", record + GOOD)) == [[PROSE] if is_read else "skipped", [PROSE]]


def test_a_picture_with_a_false_encoding_costs_nothing(tmp_path):
    picture = warc_response("http://a.test/a.png", b"\x89PNG" * 99, "Content-Type: image/png\r\nContent-Encoding: gzip")
    assert outline(read(tmp_path, "a.warc", picture + GOOD)) == [[PROSE], "skipped"]


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_a_zstd_crawl_may_open_with_its_dictionary(tmp_path, pack):
    frame = zstandard.ZstdCompressor(dict_data=zstandard.ZstdCompressionDict(GOOD)).compress(GOOD)
    opening = struct.pack("<II", 0x184D2A5D, len(pack(GOOD))) + pack(GOOD)
    assert outline(read(tmp_path, "a.warc.zst", opening + frame * 2)) == [[PROSE]] * 2


@pytest.mark.parametrize(
    "record",
    [
        {"type": "post", "paragraphs": [PROSE]},
        {"kind": "post", "data": {"said": PROSE}},
        {"review": PROSE, "by": {"name": "Ann"}},
    ],
)
def test_a_label_is_never_taken_for_a_records_text(tmp_path, record):
    assert texts(read_one(tmp_path, "a.jsonl", json.dumps(record))) == [PROSE]


@pytest.mark.parametrize(
    ("record", "choice"),
    [
        ({"shop": "Ann's", "data": {"said": PROSE}}, "shop, data.said"),
        ({"question": "Which?", "answer": PROSE}, "question, answer"),
        ({"model": "small", "messages": [{"content": PROSE}], "tools": [{}]}, "messages"),
    ],
)
def test_an_unclear_text_field_is_asked_for(tmp_path, record, choice):
    assert choice in refusal(tmp_path, "a.jsonl", json.dumps(record))


@pytest.mark.parametrize("name", ["a.jsonl", "unnamed"])
@pytest.mark.parametrize("remark", ["# dump\n", "// dump\n\n// of today\n"])
def test_json_lines_may_open_with_remarks(tmp_path, name, remark):
    assert outline(read(tmp_path, name, remark + f'{{"text": "{PROSE}"}}\n' * 2)) == [[PROSE]] * 2


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.log"])
def test_terminal_codes_are_dropped(tmp_path, name):
    assert texts(read_one(tmp_path, name, PROSE.replace("Brie", "\x1b[1;31mBrie\x1b(B\x1b[m"))) == [PROSE]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("opening", ["", "\n", "From ann Mon Jan  1 00:00:00 2024\n"])
def test_mail_that_an_editor_saved_again_is_still_mail(tmp_path, encoding, opening):
    mail = f"{opening}From: ann@a.test\nSubject: Order\nContent-Type: text/plain; charset=latin-1\n\n{PROSE}\n"
    document = read_one(tmp_path, "a.eml", mail.encode(encoding))
    assert (texts(document), document.fields["from"]) == (["Order", PROSE], "ann@a.test")


@pytest.mark.parametrize(("options", "body"), [("; delsp=yes", "Reb \nlochon  \nFermier"), ("", "Reblochon \nFermier")])
def test_flowed_lines_are_joined(tmp_path, options, body):
    mail = f"Content-Type: text/plain; format=flowed{options}\n\n{body}\n"
    assert texts(read_one(tmp_path, "a.eml", mail)) == ["Reblochon Fermier"]


def test_a_false_charset_is_reported_and_its_broken_names_are_dropped(tmp_path):
    page = "<meta charset=utf-8><p>Brie, Comté, São Jorge, Saint-Félicien and Feta</p>".encode("cp1252")
    for name, content in ("a.html", page), ("a.warc", warc_response("http://a.test/", page)):
        document, flaw = read(tmp_path, name, content)
        assert texts(document) == ["Brie, \ufffd, \ufffd, \ufffd and Feta"]
        assert "Comt" not in document.markup
        assert (flaw.source, "charset (utf-8)" in flaw.reason) == (document.source, True)


@pytest.mark.parametrize(
    "content",
    [
        *[f"{mark}Brie\n{mark}Bleu de Gex\n" for mark in ("- ", "* ", "•", "•\t", "- [x] ")],
        "Cheeses:\n1. **Brie**\n2. Bleu de Gex\n",
        "Product,,Sales\nName,Land,Tonnes\nBrie,FR,3\nBleu de Gex,FR,4\n",
        "Name,Details,\nCheese,Land,Weight\nBrie,FR,3\nBleu de Gex,FR,4\n",
        "name,weight\n(text),(kg)\nBrie,3\nBleu de Gex,4\n",
        "name,count\nBezeichnung,Anzahl\nBrie,3\nBleu de Gex,4\n",
        "name,weight\nBrie,unknown\nBleu de Gex,4\n",
    ],
)
def test_bullets_and_headers_are_no_part_of_a_list(tmp_path, content):
    assert read_names(save(tmp_path, "a.txt", content)) == ["Brie", "Bleu de Gex"]


def test_names_that_look_numbered_stay_whole(tmp_path):
    assert read_names(save(tmp_path, "a.txt", "1. FC Köln\n1. FC Union\n")) == ["1. FC Köln", "1. FC Union"]


@pytest.mark.parametrize(("header", "rest"), [("label,nb_visits", "Others"), ("Bezeichnung,Suchen", "Andere")])
def test_matomos_row_of_other_queries_is_no_query(tmp_path, header, rest):
    log = save(tmp_path, "a.csv", f"{header}\nbrie,9\nothers,2\n{rest},50\n")
    assert list(read_queries(log, ReadOptions())) == [Query("brie", 9), Query("others", 2)]


def test_escaped_characters_in_a_workbook_are_restored(tmp_path):
    content = workbook(Only=[["name", "count"], ["Brie_x000D_\nFeta", 1]])
    assert grid(read_one(tmp_path, "a.xlsx", content))[1] == ["Brie/Feta", "1"]


def test_a_wikis_own_content_namespaces_are_read(tmp_path):
    names = '<siteinfo><namespace key="100">Portal</namespace><namespace key="104">Anexo</namespace></siteinfo>'
    pages = [wiki_page(f"Page {number}", "Brie", namespace=number) for number in (100, 104, 105, 828)]
    assert outline(read(tmp_path, "a.xml", wiki_dump(names, *pages))) == [["Page 104", "Brie"], "skipped"]


@pytest.mark.parametrize(("word", "extra"), [("REDIRECT", ""), ("REDIRECCIÓN", '<redirect title="Tea"/>')])
def test_a_redirect_to_a_section_is_no_other_name_for_the_page(tmp_path, word, extra):
    pages = [wiki_page("T", f"#{word} [[{target}]]", extra=extra) for target in ("Tea#Kinds", "Tea")]
    assert [document.redirect for document in read(tmp_path, "a.xml", wiki_dump(*pages))] == ["", "Tea"]


def ruled_pdf(columns, lines_between_rules, is_ruled=True):
    pdf = FPDF(unit="pt", format="letter")
    pdf.set_font("helvetica", size=10)
    pdf.add_page()
    for left, column in zip((72, 172), columns, strict=True):
        for number, text in enumerate(column):
            pdf.text(left + 3, 160 + 12 * number, text)
    for top in range(0, len(columns[0]), lines_between_rules) if is_ruled else ():
        for left in 72, 172:
            pdf.rect(left, 151 + 12 * top, 100, 12 * lines_between_rules)
    return pdf.output()


TOWNS = ["Gex", "Saint Jean de Sixt", "Meaux", "Thones", "Le Grand Bornand", "Albertville"]


@pytest.mark.parametrize("beside", [["12", "3,400", "5", "61", "7", "80"], ["Bleu", "Tomme", "Brie"] * 2])
def test_rows_between_two_rules_stay_apart(tmp_path, beside):
    document = read_one(tmp_path, "a.pdf", ruled_pdf([TOWNS, beside], 3))
    assert grid(document) == [list(row) for row in zip(TOWNS, beside, strict=True)]


def test_rows_of_a_table_drawn_by_columns_stay_apart(tmp_path):
    assert texts(read_one(tmp_path, "a.pdf", ruled_pdf([TOWNS, "123456"], 3, is_ruled=False)))[:6] == TOWNS


def test_wrapped_cells_stay_whole(tmp_path):
    columns = [["Saint Jean de Sixt", "Village", "Gex", ""], ["A firm cheese of the", "upper valley", "Bleu", ""]]
    assert grid(read_one(tmp_path, "a.pdf", ruled_pdf(columns, 2)))[0] == [" ".join(cells[:2]) for cells in columns]
