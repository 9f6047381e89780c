"""Documents that travel inside others, with a media type: crawled pages and attachments."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import unpack_stream
from harvester.readers.formats import read_parts
from harvester.readers.html import decode_page, parse_html
from harvester.readers.limits import check_lines
from harvester.readers.options import ReadOptions
from harvester.readers.plain import parse_plain

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
_FILE_TYPES = {
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OPEN_DOCUMENT}.text": ".odt",
    f"{_OPEN_DOCUMENT}.spreadsheet": ".ods",
    f"{_OPEN_DOCUMENT}.presentation": ".odp",
    "application/msword": ".doc",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.ms-powerpoint": ".ppt",
    "application/rtf": ".rtf",
    "text/rtf": ".rtf",
    "application/epub+zip": ".epub",
    "application/x-subrip": ".srt",
    "text/vtt": ".vtt",
    "text/x-rst": ".rst",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
}


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def suffix_of_type(content_type: str) -> str | None:
    """The usual suffix of a readable media type."""
    kind = media_type(content_type)
    return ".html" if kind in _PAGE_TYPES else ".txt" if kind == "text/plain" else _FILE_TYPES.get(kind)


def is_readable(content_type: str) -> bool:
    return suffix_of_type(content_type) is not None


def type_of_suffix(suffix: str) -> str | None:
    known = {".html": "text/html", ".htm": "text/html", ".txt": "text/plain"}
    return known.get(suffix) or next((name for name, usual in _FILE_TYPES.items() if usual == suffix), None)


def read_body(
    body: bytes, content_type: str, source: str, options: ReadOptions, url: str = ""
) -> Iterator[Document | Skipped]:
    """Read bytes of a type that `is_readable`."""
    kind = media_type(content_type)
    if kind in _FILE_TYPES:
        parts = unpack_stream(io.BytesIO(body), source, f"body{_FILE_TYPES[kind]}")
        for item in read_parts(parts, replace(options, encoding=None)):
            yield item if isinstance(item, Skipped) else replace(item, url=url)
        return
    try:
        text, flaws = decode_page(body, content_type, source)
        yield (
            parse_html(text, source, url)
            if kind in _PAGE_TYPES
            else replace(parse_plain(check_lines(text), source), url=url)
        )
        yield from flaws
    except SourceError as error:
        yield Skipped(source, str(error))


def left_out(source: str, kinds: Counter[str]) -> Iterator[Skipped]:
    """Count a crawl's images, scripts and error pages in one line, since they are many and expected."""
    if kinds:
        commonest = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(5))
        more = ", ..." if len(kinds) > 5 else ""
        yield Skipped(source, f"records that are not documents: {kinds.total():,} ({commonest}{more})")
