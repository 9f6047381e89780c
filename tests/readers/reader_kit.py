"""Makes files to read, and shows what was read."""

import io
import tarfile
import zipfile

import openpyxl

from harvester.model.document import Document, Layout, Skipped
from harvester.readers import ReadOptions, read_documents


def save(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
    return path


def read(folder, name, content, **options):
    return list(read_documents(save(folder, name, content), ReadOptions(**options)))


def read_one(folder, name, content, **options):
    (document,) = read(folder, name, content, **options)
    assert isinstance(document, Document), document
    return document


def refusal(folder, name, content):
    (skipped,) = read(folder, name, content)
    assert isinstance(skipped, Skipped)
    return skipped.reason


def texts(document, role=None):
    return [" ".join(passage.text.split()) for passage in document.passages if role in (None, passage.role)]


def outline(items):
    """Each document's texts, and the word "skipped" for the rest."""
    return ["skipped" if isinstance(item, Skipped) else texts(item) for item in items]


def lists(document):
    every = texts(document)
    return [[every[at] for at in group.members] for group in document.siblings if group.layout == Layout.LIST]


def grid(document, number=0):
    every = texts(document)
    return [["/".join(every[at] for at in cell) for cell in row] for row in document.tables[number].rows]


def anchors(document):
    return [(link.anchor, link.target) for link in document.links]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def warc_record(kind, url, block, content_type="application/http; msgtype=response"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def warc_response(url, body, headers="Content-Type: text/html", status=200):
    return warc_record("response", url, f"HTTP/1.1 {status} Status\r\n{headers}\r\n\r\n".encode() + body)


def wiki_page(title, *revisions, namespace=0, extra=""):
    history = "".join(f"<revision><text><![CDATA[{text}]]></text></revision>" for text in revisions)
    return f"<page><title>{title}</title><ns>{namespace}</ns>{extra}{history}</page>"


def wiki_dump(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'
