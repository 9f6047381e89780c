"""Cuts files, folders and archives of any size into chunks, as a stream."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions
from harvester.readers.containers import READ_ERRORS, Part, explain, unpack_file, unpack_stream
from harvester.readers.decoding import mend, open_text, read_lines
from harvester.readers.formats import format_of, read_parts
from harvester.readers.limits import LARGEST_DOCUMENT, MEGABYTE, too_large
from harvester.readers.streams import look_ahead, stream_from
from harvester.readers.walking import walk
from harvester.taggers.choices import Task
from harvester.taggers.chunks import Chunk, Conll, File, Page, Record, Texts, texts_of
from harvester.taggers.formats import begins_document, is_conll, sentence_lines
from harvester.taggers.text import has_paragraphs, split_records

STANDARD_INPUT = Path("-")
CHUNK_BYTES = MEGABYTE

_TEXT_FORMATS = ("text", "markdown", "spreadsheet")  # what a CoNLL file may pass for
_UNDIVIDED_FORMATS = ("html", "markdown", "pdf", "docx")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def read_inputs(paths: Sequence[Path], task: Task, options: ReadOptions) -> Iterator[Chunk]:
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise SourceError(f"There is no file or folder {str(path)!r}. Check the path.")
    for path in paths:
        for part in _parts(path):
            if isinstance(part, Skipped):
                yield part
                continue
            try:
                yield from _chunks(part, task, options)
            except READ_ERRORS as error:
                yield Skipped(part.source, explain(error))


def _parts(path: Path) -> Iterator[Part | Skipped]:
    if path == STANDARD_INPUT:
        yield from unpack_stream(stream_from(sys.stdin.buffer.read), "stdin")
        return
    for found in walk(path):
        if isinstance(found, Skipped):
            yield found
        elif _is_standard_output(found):
            yield Skipped(found, "it is where the output goes")
        else:
            yield from unpack_file(Path(found))


def _is_standard_output(name: str) -> bool:
    """As in `tag . > names.tsv`, which would never end."""
    with suppress(OSError):
        return os.path.samestat(Path(name).stat(), os.fstat(1))
    return False


def _chunks(part: Part, task: Task, options: ReadOptions) -> Iterable[Chunk]:
    if not part.head:
        raise SourceError("it is empty")
    # As in telling any format, dropping the zeros makes UTF-16 plain enough.
    opening = part.head.replace(b"\0", b"").decode("utf-8-sig", "replace")
    if (task != Task.NAMES or format_of(part) in _TEXT_FORMATS) and is_conll(part.suffix, opening):
        return _conll(part, options)
    if task == Task.NAMES:
        return _documents(part, options)
    return _records(part, options) if task == Task.FIELDS else _report(part, options)


def _documents(part: Part, options: ReadOptions) -> Iterator[Chunk]:
    format = format_of(part)
    if format == "records":
        from harvester.readers.records import read_records

        for record in read_records(part, options.encoding):
            yield record if isinstance(record, Skipped) else Record(part.source, record[0], _to_json(record[1]))
    elif format == "warc":
        from harvester.readers.warc import read_payloads

        for page in read_payloads(part):
            yield page if isinstance(page, Skipped) else Page(page.source, page.content_type, page.body)
    else:
        yield from _file(part, LARGEST_DOCUMENT if format in _UNDIVIDED_FORMATS else CHUNK_BYTES, options)


def _file(part: Part, most: int, options: ReadOptions) -> Iterator[Chunk]:
    """Its bytes if they are fewer than `most`, or else its documents."""
    if part.stream.seekable():
        part.stream.seek(0)
    body, stream = look_ahead(part.stream, most)
    if len(body) == most:
        yield from texts_of(read_parts([replace(part, stream=stream)], options))
    else:
        yield File(part.source, part.suffix, part.head, body)
        stream.read()  # which raises if the file was cut short


def _conll(part: Part, options: ReadOptions) -> Iterator[Conll]:
    first = 1
    for lines in _stretches(part, options):
        yield Conll(part.source, lines, first)
        first += sum(1 for _ in sentence_lines(lines))


def _records(part: Part, options: ReadOptions) -> Iterator[Texts]:
    first, by_paragraph = 1, False
    for text in map("\n".join, _stretches(part, options)):
        by_paragraph = has_paragraphs(text) if first == 1 else by_paragraph
        records = split_records(text, by_paragraph)
        if records:
            yield Texts(part.source, records, first)
        first += len(records)


def _report(part: Part, options: ReadOptions) -> Iterator[Texts]:
    with open_text(part.stream, options.encoding) as stream:
        text = stream.read(LARGEST_DOCUMENT + 1)
    if len(text) > LARGEST_DOCUMENT:
        raise too_large(LARGEST_DOCUMENT)
    yield Texts(part.source, [mend(text).removeprefix("\ufeff")])


def _stretches(part: Part, options: ReadOptions) -> Iterator[list[str]]:
    """Lines, cut before a CoNLL document if one comes soon, or else at a blank line, or at last anywhere."""
    lines: list[str] = []
    size = 0
    with open_text(part.stream, options.encoding) as stream:
        for line in read_lines(stream):
            if line is None:
                raise too_large(LARGEST_DOCUMENT)
            if size > CHUNK_BYTES // 2 and (
                begins_document(line) or (size > CHUNK_BYTES and line.isspace()) or size > 2 * CHUNK_BYTES
            ):
                yield lines
                lines, size = [], 0
            lines.append(mend(line).removesuffix("\n"))
            size += len(line)
    yield lines
