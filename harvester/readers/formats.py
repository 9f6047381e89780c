"""Tells a file's format, and hands it to that format's reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.outputs.recognition import OWN_OUTPUT, is_result
from harvester.readers.containers import READ_ERRORS, Part, explain
from harvester.readers.decoding import detect_encoding
from harvester.readers.options import ReadOptions
from harvester.readers.packages import OLE_MAGIC
from harvester.readers.shares import WHOLE, Bookmark, Deferred, Share

# A format is a module of this package with `read(part, options)`. It is imported when a file first needs it.
_SUFFIXES = {
    "text": ".txt .text",
    "html": ".html .htm .xhtml .shtml",
    "markdown": ".md .markdown .mdown .mkd .mdx",
    "records": ".jsonl .ndjson .json .ipynb",
    "spreadsheet": ".csv .tsv .tab .xlsx .xls .ods",
    "parquet": ".parquet",
    "mail": ".mbox .mbx .eml .mht .mhtml",
    "docx": ".docx",
    "office": ".pptx .odt .odp .doc .ppt",
    "outlook": ".msg",
    "subtitles": ".srt .vtt",
    "rst": ".rst .rest",
    "pdf": ".pdf",
    "zim": ".zim",
    "warc": ".warc .wet",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# These yield `Deferred` records, so that several workers can share one file.
_DIVISIBLE = frozenset({"text", "records", "parquet", "warc", "wikidump"})
_NOT_DOCUMENTS = frozenset({".css", ".js", ".mjs", ".map", ".svg", ".ps", ".eps"})
# Programs save pages, text and mail under these names too, for Office to open.
_OLE_SUFFIXES = frozenset({".xls", ".doc", ".ppt", ".msg"})

# Signatures overrule a file's name. Hints count only where the name says nothing.
_SIGNATURES = re.compile(
    rb"(?P<pdf>%PDF-\d)|(?P<warc>WARC/\d\.\d+\r?\n)|(?P<zim>ZIM\x04)|(?P<parquet>PAR1\x15)"
    rb"|(?P<office>(?:\xef\xbb\xbf)?\s*\{\\rtf1)"
)
_HINTS = re.compile(
    r"""(?P<wikidump>(?:<\?xml[^>]*>\s*)?(?:<!.*?)?<mediawiki[\s>])
    | (?P<html>(?:<[?!][^>]*>\s*)*<(?:!doctype\s+html|(?:html|head|body|meta|title|div|p|h[1-6]|[ou]l|table)[\s>]))
    | (?P<xml><\?xml|<[\w:.-]+\s[^<>]*xmlns)
    | (?P<office>\{\\rtf1)
    | (?P<subtitles>WEBVTT\s|\d+\s+\d+:\d\d:\d\d[,.]\d+\ *-->)
    | (?P<records>(?:(?:\#|//)[^\n]*+\s++)*+\{\s*"|\[\s*(?:\{|"[^"\n]*"\s*[,\]]))
    | (?P<mail>(?:From\ [^\n]*\n)?
        (?=(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?(?:message-id|received|mime-version|subject):)
        (?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?(?:from|return-path|received|delivered-to):)
    | (?P<markdown>\#{1,3}\ \S|---\r?\n\w+:|.*?\n(?:\#{2,3}\ \S|\|?\ *:?-{3,}:?\ *\|))
    """,
    re.I | re.S | re.X,
)


def read_parts(
    parts: Iterable[Part | Skipped], options: ReadOptions, share: Share = WHOLE, bookmark: Bookmark | None = None
) -> Iterator[Document | Skipped]:
    bookmark = bookmark or Bookmark()
    for number, part in islice(enumerate(parts), bookmark.part, None):
        try:
            yield from _read_part(part, options, share, partial(bookmark.move_to, number))
        except READ_ERRORS as error:
            if share.holds(part.source):
                yield Skipped(part.source, explain(error))


def _read_part(
    part: Part | Skipped, options: ReadOptions, share: Share, move_to: Callable[[int], bool]
) -> Iterator[Document | Skipped]:
    if isinstance(part, Skipped):
        raise SourceError(part.reason)
    if is_result(part.head):
        raise SourceError(OWN_OUTPUT)
    format = format_of(part)
    if format not in _DIVISIBLE:
        if not share.holds(part.source):
            return
        share = WHOLE
    place = -1
    for place, item in enumerate(import_module(f"{__package__}.{format}").read(part, options)):
        if share.holds(part.source, place) and move_to(place):
            for read in _parse(item, part.source) if callable(item) else [item]:
                if part.fields and isinstance(read, Document):
                    read.fields = part.fields | read.fields
                yield read
    if place < 0:
        raise SourceError("it holds no documents or rows of data")


def _parse(record: Deferred, source: str) -> Iterator[Document | Skipped]:
    try:
        yield from record()
    except READ_ERRORS as error:
        yield Skipped(source, explain(error))


def format_of(part: Part) -> str:
    """Name the module that reads this part. Raises `SourceError` if there is none."""
    if not part.head:
        raise SourceError("it is empty")
    if signature := _SIGNATURES.match(part.head):
        return str(signature.lastgroup)
    suffix = "" if part.suffix in _OLE_SUFFIXES and not part.head.startswith(OLE_MAGIC) else part.suffix
    if suffix in _BY_SUFFIX:
        if b"\0" in part.head and _BY_SUFFIX[suffix] in ("html", "records", "mail"):
            detect_encoding(part.head)  # these formats' own decoders would take anything for text
        return _BY_SUFFIX[suffix]
    if part.suffix in _NOT_DOCUMENTS:
        raise SourceError(f"{part.suffix} files are not documents")
    start = part.head.replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    if hint := _HINTS.match(start):
        return str(hint.lastgroup)
    if suffix == ".xml" and start.startswith("<"):
        return "xml"
    return "spreadsheet" if not suffix and _is_tabular(start) else "text"


def _is_tabular(start: str) -> bool:
    """Whether every line has as many separators as the first, which has no sentence in it."""
    lines = re.sub(r'"[^"]*"', "", start).splitlines()[:-1]
    if len(lines) < 2 or re.search(r"[,;] |\.$", lines[0]):
        return False
    return any(mark in lines[0] and len({line.count(mark) for line in lines}) == 1 for mark in "\t,;")
