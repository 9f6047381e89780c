import io

import docx
from reader_kit import anchors, grid, lists, read_one, texts, zipped

from harvester.model.document import Role


def test_styles_give_headings_lists_and_tables(tmp_path):
    report, saved = docx.Document(), io.BytesIO()
    report.sections[0].header.paragraphs[0].text = "Confidential"
    report.add_heading("Market", 0)
    report.add_heading("Makers", 2)
    sentence = report.add_paragraph("Such as ")
    for piece in ("Ac", "me <&> Co"):
        sentence.add_run(piece).bold = True
    for name in ("Alpha", "Beta"):
        report.add_paragraph(name, "List Bullet")
    for name in ("One", "Two"):
        report.add_paragraph(name, "List Number")
    table = report.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for (row, column), text in {
        (0, 0): "Land",
        (0, 1): "Town",
        (1, 0): "Peru",
        (1, 1): "Lima\nPuno",
        (2, 1): "Ica",
    }.items():
        table.cell(row, column).text = text
    report.save(saved)

    document = read_one(tmp_path, "a.docx", saved.getvalue())
    assert texts(document)[:3] == ["Market", "Makers", "Such as Acme <&> Co"]
    assert [passage.role for passage in document.passages[:3]] == [Role.TITLE, Role.HEADING, Role.PROSE]
    assert anchors(document) == [("Acme <&> Co", "")]
    assert lists(document) == [["Alpha", "Beta"], ["One", "Two"]]
    assert grid(document) == [["Land", "Town"], ["Peru", "Lima/Puno"], ["Peru", "Ica"]]
    assert document.tables[0].header_rows == 1
    assert "Confidential" not in texts(document)


def test_what_a_reader_sees_is_read_once(tmp_path):
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    body = f"""<w:document xmlns:w="urn:w" xmlns:r="urn:r" xmlns:m="urn:m"><w:body><w:p>
        <w:del><w:r><w:delText>Deleted</w:delText></w:r></w:del><w:ins><w:r><w:t>Added </w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>
        <w:hyperlink r:id="link"><w:r><w:t>Lima</w:t></w:r></w:hyperlink>
        <w:hyperlink w:anchor="note"><w:r><w:t>[4]</w:t></w:r></w:hyperlink>
        <w:r><m:AlternateContent><m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></m:AlternateContent></w:r>
        </w:p><w:p><w:r><w:t>• Ica</w:t></w:r></w:p><w:p><w:r><w:t>• Puno</w:t></w:r></w:p></w:body></w:document>"""
    relations = '<Relationships><Relationship Id="link" Target="https://example.org/lima"/></Relationships>'
    content = zipped({"word/document.xml": body, "word/_rels/document.xml.rels": relations})
    document = read_one(tmp_path, "a.docx", content)
    assert texts(document) == ["Added Lima", "Boxed", "Ica", "Puno"]
    assert anchors(document) == [("Lima", "https://example.org/lima")]
    assert lists(document) == [["Ica", "Puno"]]
