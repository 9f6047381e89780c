"""The pieces of input that are sent to workers. Whatever parsing can be left to the worker is."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple, TypeAlias

from harvester.model.document import Document, Skipped
from harvester.readers import ReadOptions
from harvester.readers.containers import Part
from harvester.readers.formats import read_parts


class Texts(NamedTuple):
    """A document's passages, some of a file's records, or a report."""

    source: str
    texts: list[str]
    first: int = 1  # the number of the first within its source


class Conll(NamedTuple):
    """Whole sentences of a CoNLL file."""

    source: str
    lines: list[str]
    first: int  # the number of the first sentence


class File(NamedTuple):
    source: str
    suffix: str
    head: bytes
    body: bytes


class Page(NamedTuple):
    """From a crawl."""

    source: str
    content_type: str
    body: bytes


class Record(NamedTuple):
    """From a JSON file."""

    source: str
    number: int
    json: str


Opened: TypeAlias = Texts | Conll | Skipped
Chunk: TypeAlias = Opened | File | Page | Record


def size_of(chunk: Chunk) -> int:
    """Roughly, in bytes."""
    match chunk:
        case File(body=body) | Page(body=body):
            size = len(body)
        case Texts(texts=texts) | Conll(lines=texts):
            size = sum(map(len, texts)) + len(texts)
        case Record(json=text) | Skipped(reason=text):
            size = len(text)
    return size + len(chunk.source)


def open_chunk(chunk: Chunk, options: ReadOptions) -> Iterable[Opened]:
    match chunk:
        case File(source, suffix, head, body):
            return texts_of(read_parts([Part(BytesIO(body), source, suffix, head)], options))
        case Page(source, content_type, body):
            from harvester.readers.embedded import read_body

            return texts_of(read_body(body, content_type, source, options))
        case Record(source, number, text):
            from harvester.readers.records import read_record

            return texts_of(read_record(source, number, json.loads(text), options))
    return [chunk]


def texts_of(documents: Iterable[Document | Skipped]) -> Iterator[Texts | Skipped]:
    for document in documents:
        if isinstance(document, Skipped):
            yield document
        else:
            yield Texts(document.source, [" ".join(passage.text.split()) for passage in document.passages])
