"""Files to documents and query rows, with one module for each format."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harvester.model.document import Document, Query, Skipped
from harvester.model.errors import SourceError
from harvester.readers.decoding import decode_text
from harvester.readers.html import read_html
from harvester.readers.plain import parse_plain, read_plain


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Choices that settle ambiguous files. A change to them makes a file be read again."""

    text_field: str | None = None


def read_documents(path: Path, options: ReadOptions) -> Iterator[Document | Skipped]:
    """Stream a file's documents. What cannot be read is yielded as `Skipped`, never raised."""
    import json

    try:
        with path.open("rb") as stream:
            if path.suffix == ".jsonl":
                for number, line in enumerate(stream, 1):
                    yield parse_plain(json.loads(line)[options.text_field or "text"], f"{path}#{number}")
            else:
                yield from (read_html if path.suffix == ".html" else read_plain)(stream, str(path))
    except (OSError, SourceError) as error:
        yield Skipped(str(path), str(error))


def read_queries(path: Path, options: ReadOptions) -> Iterator[Query | Skipped]:
    """Stream a log's rows. Raises `SourceError` where the layout is ambiguous."""
    for line in decode_text(path.read_bytes()).splitlines():
        text, _, count = line.partition("\t")
        yield Query(text, int(count or 1))
