"""PDF with a text layer: by its tags where they cover the text, and otherwise by its layout."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from harvester.model.document import Document, Role, Skipped
from harvester.model.errors import SourceError
from harvester.readers import limits
from harvester.readers.containers import Part
from harvester.readers.html import parse_fragment
from harvester.readers.html_walk import PAGE_TAG
from harvester.readers.options import ReadOptions
from harvester.readers.pdf.drawings import read_drawings
from harvester.readers.pdf.inline import InlineWriter
from harvester.readers.pdf.layout import Page, pages_to_html
from harvester.readers.pdf.tagged import StructureTree
from harvester.readers.pdf.words import Word, main_turns, read_words, turn_box

_PAGES_IN_DOCUMENT = 500
_TAGGED_SHARE = 0.7  # the rest may be running headers, which are left out of the tree on purpose
_FILE_NAME_TITLE = re.compile(r"^(?:Microsoft |untitled|about:)|\.\w{2,4}$|^\S*_\S*$", re.I)
_PAGE_MARK = re.compile(rf"<{PAGE_TAG} number=\d+></{PAGE_TAG}>")
_DEFLATED = re.compile(rb"stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_IMAGE = re.compile(rb"/Subtype\s*/Image")


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    body = limits.read_whole(part.stream, limits.LARGEST_FILE)
    _check_compression(body)
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            yield from _read_pdf(pdf, part.source)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise SourceError("it is an encrypted PDF; save a copy with no password") from None
        raise SourceError("it is a damaged PDF, or no PDF at all") from error


def _read_pdf(pdf: pypdfium2.PdfDocument, source: str) -> Iterator[Document | Skipped]:
    scanned: list[int] = []
    has_text = False
    for start in range(0, len(pdf), _PAGES_IN_DOCUMENT):
        if html := _to_html(pdf, range(start, min(start + _PAGES_IN_DOCUMENT, len(pdf))), scanned):
            has_text = True
            named = f"{source}#page={start + 1}" if start else source
            document = parse_fragment(html, named, _title(pdf), markup=_PAGE_MARK.sub("", html))
            if document.passages and document.passages[0].role == Role.TITLE and not document.passages[0].page:
                document.passages[0] = document.passages[0]._replace(page=1)
            yield document
    if not has_text:
        raise SourceError("it is a scanned or empty PDF, with no text layer; run OCR on it first")
    if scanned:
        pages = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
        yield Skipped(f"{source}#page={scanned[0]}", f"these pages are pictures, with no text layer: {pages}")


def _to_html(pdf: pypdfium2.PdfDocument, indexes: range, scanned: list[int]) -> str:
    tree = StructureTree()
    pages: dict[int, Page] = {}
    words: list[Word] = []
    for index in indexes:
        with closing(pdf[index]) as page:
            if not (on_page := read_words(page, index + 1)):
                if next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                    scanned.append(index + 1)
                continue
            words += on_page
            if len(words) > limits.MOST_PDF_WORDS:
                raise limits.too_many(limits.MOST_PDF_WORDS, f"words in {len(indexes)} pages")
            tree.add_page(page, on_page)
            turns = main_turns(on_page)
            pages[index] = Page(on_page, read_drawings(page, turns), *turn_box(page.get_bbox(), turns))
    if not words:
        return ""
    is_tagged = tree.placed >= _TAGGED_SHARE * len(words)
    writer = InlineWriter(words, is_tagged)
    return tree.to_html(writer) if is_tagged else pages_to_html(list(pages.values()), writer)


def _title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        title: str = pdf.get_metadata_value("Title").strip()
    except UnicodeError:
        return ""
    return "" if _FILE_NAME_TITLE.search(title) else title


def _check_compression(body: bytes) -> None:
    """Refuse a file whose streams would inflate past the limit, since pdfium inflates each one whole."""
    allowance = limits.unpacked_allowance(len(body))
    view, end = memoryview(body), 0
    while stream := _DEFLATED.search(body, end):
        start, end = stream.end(), body.find(b"endstream", stream.end()) % (len(body) + 1)
        if not _IMAGE.search(body[max(start - 1000, 0) : start].rpartition(b" obj")[2]):  # pictures are never opened
            allowance -= _inflated_size(view[start:end], allowance)
        if allowance < 0:
            raise limits.too_compressed()


def _inflated_size(packed: bytes | memoryview, most: int) -> int:
    """Count what a stream inflates to, through every layer, and stop once that is more than `most`."""
    size = 0
    try:
        while packed and size <= most:
            packed = zlib.decompressobj().decompress(packed, min(most - size, limits.LARGEST_XML_PART) + 1)
            size += len(packed) if len(packed) <= limits.LARGEST_XML_PART else most + 1
    except zlib.error:  # the innermost layer
        pass
    return size
