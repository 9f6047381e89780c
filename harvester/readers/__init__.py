"""Files to documents and query rows, with one module for each format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from harvester.model.document import Document, Query, Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.readers.containers import unpack_file, unpack_stream
from harvester.readers.decoding import mend
from harvester.readers.formats import read_parts
from harvester.readers.limits import LARGEST_DOCUMENT, too_large
from harvester.readers.logs import stream_queries
from harvester.readers.options import ReadOptions
from harvester.readers.shares import WHOLE, Bookmark, Share
from harvester.readers.streams import stream_from
from harvester.workers.garbage import each_with_collector_paused

__all__ = ["ReadOptions", "read_documents", "read_queries", "read_stream", "read_texts"]

_MOST_NAMED = 1000
_Read = TypeVar("_Read", Document, Query)


def read_documents(
    path: Path, options: ReadOptions, share: Share = WHOLE, bookmark: Bookmark | None = None
) -> Iterator[Document | Skipped]:
    """Stream a file's documents. What cannot be read is yielded as `Skipped`, never raised."""
    return _with_few_skips(
        each_with_collector_paused(read_parts(unpack_file(path), options, share, bookmark)), str(path)
    )


def read_stream(stream: BinaryIO, source: str, options: ReadOptions) -> Iterator[Document | Skipped]:
    """Stream the documents of standard input or the like, telling the format by content. The stream stays open."""
    parts = unpack_stream(stream_from(stream.read), source)
    return _with_few_skips(each_with_collector_paused(read_parts(parts, options)), source)


def read_texts(texts: Iterable[object], source: str) -> Iterator[Document | Skipped]:
    """Make a document, `source#1` and so on, of each string of plain text or HTML, as in a pandas column."""
    if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
        raise UsageError("Give a list of strings or one column of a table, such as [text] or frame['text'].")
    documents = (_read_text(text, f"{source}#{number}") for number, text in enumerate(texts, 1))
    return _with_few_skips(documents, source)


def read_queries(path: Path, options: ReadOptions) -> Iterator[Query | Skipped]:
    """Stream a log's rows. Raises `SourceError` where the layout is ambiguous."""
    return _with_few_skips(stream_queries(path, options), str(path))


def _read_text(text: object, source: str) -> Document | Skipped:
    from harvester.readers.html import parse_text

    if not isinstance(text, str):
        is_missing = str(text) in ("None", "nan", "<NA>", "NaT")
        return Skipped(source, "it is a missing value" if is_missing else f"it is {type(text).__name__}, not a string")
    try:
        if len(text) > LARGEST_DOCUMENT:
            raise too_large(LARGEST_DOCUMENT)
        return parse_text(mend(text), source)
    except SourceError as error:
        return Skipped(source, str(error))


def _with_few_skips(items: Iterable[_Read | Skipped], source: str) -> Iterator[_Read | Skipped]:
    """Name the first skipped records and count the rest, so that a million bad lines make a short report."""
    skipped = 0
    for item in items:
        if not isinstance(item, Skipped) or (skipped := skipped + 1) <= _MOST_NAMED:
            yield item
    if skipped > _MOST_NAMED:
        yield Skipped(mend(source), f"{skipped - _MOST_NAMED:,} more of its records were skipped")
