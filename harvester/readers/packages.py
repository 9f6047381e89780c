"""Tells the documents that are zip or OLE files from archives, and from each other."""

from __future__ import annotations

import struct
import zipfile
from contextlib import suppress
from typing import BinaryIO

from harvester.model.errors import SourceError
from harvester.readers.fields import short_fields
from harvester.readers.limits import MEGABYTE

OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENCRYPTED = "it is encrypted; save a copy with no password"

_ZIP_PARTS = {
    "word/document.xml": ".docx",
    "word/document2.xml": ".docx",
    "xl/workbook.xml": ".xlsx",
    "ppt/presentation.xml": ".pptx",
}
_OPEN_DOCUMENT_KINDS = {b"spreadsheet": ".ods", b"presentation": ".odp"}
_OLE_STREAMS = {
    "Workbook": ".xls",
    "Book": ".xls",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "__properties_version1.0": ".msg",
}
_PROPERTIES = {
    "initial-creator": "author",
    "creator": "author",
    "creation-date": "date",
    "created": "date",
    "date": "date",
}


def zip_suffix(archive: zipfile.ZipFile) -> str:
    """The usual suffix of the document that this is, or "" for a mere archive."""
    names = set(archive.namelist())
    if suffix := next((suffix for part, suffix in _ZIP_PARTS.items() if part in names), None):
        return suffix
    if "META-INF/container.xml" in names:
        return ".epub"
    if "content.xml" in names and names & {"mimetype", "META-INF/manifest.xml"}:
        stated = _start_of(archive, "mimetype") if "mimetype" in names else b""
        return next((suffix for kind, suffix in _OPEN_DOCUMENT_KINDS.items() if kind in stated), ".odt")
    return ""


def is_chapter(name: str) -> bool:
    """Whether a member of an EPUB holds text, as against its styles, fonts, pictures and tables of contents."""
    return name.lower().endswith((".xhtml", ".html", ".htm", ".xml")) and not name.startswith("META-INF/")


def package_fields(archive: zipfile.ZipFile) -> dict[str, str]:
    """The author and date that an Office, OpenDocument or EPUB file states."""
    from lxml import etree

    name = next((n for n in archive.namelist() if n in ("docProps/core.xml", "meta.xml") or n.endswith(".opf")), None)
    found: dict[str, str] = {}
    with suppress(etree.XMLSyntaxError):  # the text is worth having without them
        root = etree.fromstring(_start_of(archive, name) if name else b"", etree.XMLParser(resolve_entities=False))
        for tag, field in _PROPERTIES.items():
            found[field] = found.get(field) or root.findtext(f".//{{*}}{tag}", "").strip()
    return short_fields(found.items())


def _start_of(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as member:
            return member.read(MEGABYTE)
    except RuntimeError:  # zipfile's word for a missing password
        raise SourceError(ENCRYPTED) from None


def ole_suffix(stream: BinaryIO) -> str:
    """The usual suffix of a file of the older Office programs."""
    from olefile import OleFileIO

    try:
        with OleFileIO(stream) as file:
            if file.exists("EncryptedPackage"):
                raise SourceError(ENCRYPTED)
            suffix = next((suffix for name, suffix in _OLE_STREAMS.items() if file.exists(name)), None)
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise SourceError(f"it is a damaged Office file ({error})") from error
    if suffix is None:
        raise SourceError("it is an OLE file, but not one of Word, Excel, PowerPoint or Outlook")
    stream.seek(0)
    return suffix
