import shutil
import subprocess

import pypdfium2
import pytest
from fpdf import FPDF
from PIL import Image
from reader_kit import anchors, grid, lists, outline, read, read_one, refusal, save, texts

from harvester.model.document import Role

LEFT = [
    "The dairies of the upper valley make several",
    "cheeses, and most of them are sold in neigh-",
    "bouring towns such as Annecy and",
]
RIGHT = [
    "Albertville, where a well-known market is",
    "held each week in the square, and a well-",
    "known fair each year.",
]
JOINED = (
    "The dairies of the upper valley make several cheeses, and most of them are sold in neighbouring towns such as "
    "Annecy and Albertville, where a well-known market is held each week in the square, "
    "and a well-known fair each year."
)
TOWNS = [["Town", "Cheese"], ["Meaux", "Brie"], ["Saint Nectaire", "Tomme"], ["Thones", "Reblochon"]]


@pytest.fixture
def pdf():
    made = FPDF(unit="pt", format="letter")
    made.set_font("helvetica", size=10)
    made.add_page()
    return made


def write(pdf, lines, x=72, y=150, step=12):
    for number, line in enumerate(lines):
        pdf.text(x, y + step * number, line)


def test_columns_are_read_in_turn_and_words_rejoined(tmp_path, pdf):
    pdf.set_font(size=16)
    pdf.text(72, 120, "Cheese Report")
    pdf.set_font(size=10)
    write(pdf, [*LEFT[:2], "bouring towns of some size, such as Annecy and"])
    write(pdf, RIGHT, x=320)
    document = read_one(tmp_path, "a.pdf", pdf.output())
    assert texts(document) == ["Cheese Report", JOINED.replace("towns such", "towns of some size, such")]
    assert document.passages[0].role == Role.TITLE


def test_columns_drawn_row_by_row_are_kept_apart(tmp_path, pdf):
    for number, (left, right) in enumerate(zip([*LEFT[:2], "bouring towns."], RIGHT, strict=True)):
        pdf.text(72, 150 + 12 * number, left)
        pdf.text(320, 150 + 12 * number, right)
    first, second = texts(read_one(tmp_path, "a.pdf", pdf.output()))
    assert first.endswith("several cheeses, and most of them are sold in neighbouring towns.")
    assert second == JOINED[JOINED.index("Albertville") :]


def test_running_text_goes_and_passages_know_their_page(tmp_path, pdf):
    pages = [LEFT[:2], ["bouring towns. The second page has this to add."], ["The third page ends it."]]
    for number, lines in enumerate(pages, 1):
        pdf.text(72, 40, f"Dairy Review, part {number}")
        write(pdf, lines)
        pdf.text(300, 760, f"Page {number} of 3")
        pdf.add_page()
    document = read_one(tmp_path, "a.pdf", pdf.output())
    assert [(passage.page, passage.text[-23:]) for passage in document.passages] == [
        (1, " in neighbouring towns."),
        (2, "d page has this to add."),
        (3, "The third page ends it."),
    ]


@pytest.mark.parametrize("borders", ["ALL", "HORIZONTAL_LINES", "NONE"])
def test_a_table_runs_over_pages_with_one_header(tmp_path, pdf, borders):
    rows = [TOWNS[0], *([f"Village {chr(65 + n % 26)}{n // 26}", f"Wheel {chr(97 + n % 26)}"] for n in range(60))]
    with pdf.table(rows, borders_layout=borders, text_align="LEFT", width=300):
        pass
    document = read_one(tmp_path, "a.pdf", pdf.output())
    assert (grid(document), document.tables[0].header_rows) == (rows, 1)
    assert document.passages[-1].page == pdf.page > 1


def test_a_wrapped_cell_is_one_name_and_an_empty_one_keeps_its_column(tmp_path, pdf):
    rows = [["Town", "Note", "Cheese"], ["Saint Nectaire le Haut", "", "Tomme"], ["Meaux", "old", "Brie"]]
    with pdf.table(rows, width=240, line_height=12, text_align="LEFT"):
        pass
    assert grid(read_one(tmp_path, "a.pdf", pdf.output())) == rows


def test_lists_are_told_by_bullets_dots_or_short_lines(tmp_path, pdf):
    write(pdf, ["Our cheeses are:", "1. Brie", "2. Tomme de Savoie"])
    write(pdf, ["Next come the towns."], y=220)
    write(pdf, ["Meaux", "Thones"], x=90, y=250)
    for y in (247, 259):
        pdf.circle(80, y, 1.5, style="F")
    write(pdf, ["Last come the herds."], y=300)
    write(pdf, ["Abondance", "Tarentaise", "Montbeliarde", "Salers"], y=340)
    pdf.link(88, 241, 36, 11, "https://example.org/meaux")
    document = read_one(tmp_path, "a.pdf", pdf.output())
    assert lists(document) == [
        ["Brie", "Tomme de Savoie"],
        ["Meaux", "Thones"],
        ["Abondance", "Tarentaise", "Montbeliarde", "Salers"],
    ]
    assert anchors(document) == [("Meaux", "https://example.org/meaux")]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_the_same(tmp_path, pdf, angle):
    with pdf.rotation(angle, 300, 400):
        write(pdf, [row[0] for row in TOWNS], x=200, y=380)
    assert lists(read_one(tmp_path, "a.pdf", pdf.output())) == [[row[0] for row in TOWNS]]


def test_scanned_pages_are_named(tmp_path, pdf):
    pdf.image(Image.new("L", (20, 20)), 0, 0, 600)
    assert "run OCR" in refusal(tmp_path, "scan.pdf", pdf.output())
    mixed, typed = pypdfium2.PdfDocument(tmp_path / "scan.pdf"), FPDF()
    typed.add_page()
    typed.set_font("helvetica")
    typed.text(20, 100, "Typed words.")
    mixed.import_pages(pypdfium2.PdfDocument(bytes(typed.output())))
    mixed.save(tmp_path / "mixed.pdf")
    items = read(tmp_path, "a.pdf", (tmp_path / "mixed.pdf").read_bytes())
    assert outline(items) == [["Typed words."], "skipped"]
    assert items[1].reason.endswith("no text layer: 1")


def test_encrypted_and_damaged_files_are_named(tmp_path, pdf):
    pdf.set_encryption("owner", "user")
    write(pdf, LEFT)
    assert "encrypted" in refusal(tmp_path, "a.pdf", pdf.output())
    assert "damaged" in refusal(tmp_path, "a.pdf", b"%PDF-1.4\nnothing")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_word_processor_s_tags_give_bare_items_and_whole_cells(tmp_path):
    page = """<ul><li>Brie<li>Tomme</ul><table width=200><tr><th>Town<th>Cheese
        <tr><td width=80>Saint Nectaire Le Haut<td>Salers</table>"""
    export = 'pdf:writer_pdf_Export:{"UseTaggedPDF":{"type":"boolean","value":"true"}}'
    office = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--infilter=HTML (StarWriter)"]
    converting = ["--headless", "--convert-to", export, "--outdir", tmp_path, save(tmp_path, "b.html", page)]
    subprocess.run([*office, *converting], check=True, capture_output=True, timeout=120)
    document = read_one(tmp_path, "a.pdf", (tmp_path / "b.pdf").read_bytes())
    assert lists(document) == [["Brie", "Tomme"]]
    assert grid(document) == [["Town", "Cheese"], ["Saint Nectaire Le Haut", "Salers"]]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_printed_page_keeps_the_structure_of_its_html(tmp_path):
    page = """<title>Dairy</title><h2>Kinds</h2><p>Such as <a href="https://example.org/">Brie</a>.<sup>[1]</sup>
        <ol><li>Soft<ul><li>Young<li>Old</ul><li>Hard</ol><table><tr><th>Land<th>Note<th>Town
        <tr><td rowspan=2>France<td><td>Meaux<br>Melun<tr><td>high<td>Thones</table>"""
    offline = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    printing = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", f"--print-to-pdf={tmp_path}/b.pdf"]
    address = save(tmp_path, "b.html", page).as_uri()
    subprocess.run(["chromium", *offline, *printing, address], check=True, capture_output=True, timeout=120)
    html, printed = read_one(tmp_path, "a.html", page), read_one(tmp_path, "a.pdf", (tmp_path / "b.pdf").read_bytes())
    for view in (texts, lists, grid):
        assert view(printed) == view(html)
    assert ("Brie", "https://example.org/") in anchors(printed)
