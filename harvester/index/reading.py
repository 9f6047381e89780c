"""The task that a worker runs: read some files, and leave their batches on disk."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, locate
from harvester.index.batch import build_tables, where_from
from harvester.index.checkpoints import PARTIAL, Checkpoint
from harvester.index.columns import load_arrays
from harvester.index.manifest import FileEntry, Origin, Origins, SegmentEntry
from harvester.index.sealing import save_batch
from harvester.model.document import Document, Passage, Query, Role, Skipped
from harvester.readers import ReadOptions, read_documents, read_queries
from harvester.readers.shares import WHOLE, Bookmark, Share
from harvester.text.language import load_language
from harvester.text.spelling import hash_text
from harvester.text.vocabulary import borrowed_vocabulary
from harvester.workers.garbage import collector_paused

BATCH_CHARACTERS = 4_000_000
# A document cannot be split between segments, and at worst each of its characters is a token.
LONGEST_DOCUMENT = 50_000_000
_QUERIES_AT_ONCE = 20_000
_MARKUP_PER_CHARACTER = 8  # markup costs less memory than text, which becomes several arrays


class Task(NamedTuple):
    files: Origins  # all logs, or all documents
    checkpoint: Checkpoint | None = None  # for a share of one large file: where to begin

    @property
    def share(self) -> Share:
        return self.checkpoint.share if self.checkpoint else WHOLE


class Run(NamedTuple):
    """One run of indexing. A document that it reads again, from a file that has changed or moved, keeps its own."""

    number: int
    earlier: FileEntry | None = None  # the sorted contents of the documents that it replaces, and their runs

    def of_documents(self, contents: Keys, folder: Path) -> Ints:
        runs = np.full(len(contents), self.number, np.int32)
        if self.earlier:
            earlier = load_arrays(folder, self.earlier)
            rows = locate(earlier["contents"], contents)
            runs[rows >= 0] = earlier["runs"][rows[rows >= 0]]
        return runs


class Batches:
    """Turns documents into batches on disk, where they wait to join a segment."""

    def __init__(self, folder: Path, language: str, is_log: bool, run: Run, kind: str = "batch") -> None:
        self._kind = kind
        self._folder, self._language, self._is_log, self._run = folder, load_language(language), is_log, run
        self.saved: list[SegmentEntry] = []
        self.origins: Origins = {}
        self._documents: list[Document] = []
        self._owners: list[str] = []
        self._characters = 0

    def add(self, name: str, origin: Origin, documents: Iterable[Document | Skipped]) -> None:
        origin = self.origins[name] = replace(origin, documents=0, tokens=0, skipped=[])
        for document in documents:
            if isinstance(document, Skipped):
                origin.skipped.append(document)
                continue
            size = _size_of(document)
            if size > LONGEST_DOCUMENT:
                origin.skipped.append((document.source, f"it has over {LONGEST_DOCUMENT:,} characters; split it"))
            elif not size and not document.attributes:
                origin.skipped.append((document.source, "it holds no text"))
            else:
                if not size:
                    document.add("")
                if self._characters + size > BATCH_CHARACTERS:
                    self.flush()
                self._documents.append(
                    replace(document, fields=where_from(document, name, origin.source) | document.fields)
                )
                self._owners.append(name)
                self._characters += size + len(document.markup) // _MARKUP_PER_CHARACTER

    def has_room_for(self, document: Document | Skipped) -> bool:
        return isinstance(document, Skipped) or self._characters + _size_of(document) <= BATCH_CHARACTERS

    def flush(self) -> None:
        if not self._documents:
            return
        with borrowed_vocabulary(self._language) as vocabulary:
            tables = build_tables(self._documents, list(map(hash_text, self._owners)), vocabulary)
        tables["documents.run"] = self._run.of_documents(tables["documents.content"], self._folder)
        self.saved.append(save_batch(self._folder, tables, self._is_log, self._kind))
        passages = tables["documents.passages"]
        counts = passages if self._is_log else np.ones_like(passages)
        tokens = tables["documents.tokens"] - passages
        for name, added, size in zip(self._owners, counts.tolist(), tokens.tolist(), strict=True):
            self.origins[name].documents += added
            self.origins[name].tokens += size
        self._documents, self._owners, self._characters = [], [], 0
        gc.collect(0)  # the collector is paused, and a long file must not pile up cycles


def _size_of(document: Document) -> int:
    return sum([len(passage.text) + 1 for passage in document.passages])


def read_files(task: Task, folder: Path, language: str, run: Run) -> tuple[Origins, list[SegmentEntry]]:
    is_log = next(iter(task.files.values())).is_log
    with collector_paused():
        if task.checkpoint:
            (name,) = task.files
            end = _read_on(name, task.checkpoint, Batches(folder, language, is_log, run, PARTIAL), folder)
            return {name: end.read}, list(end.batches)
        batches = Batches(folder, language, is_log, run)
        for name, origin in task.files.items():
            batches.add(name, origin, _read(name, origin, WHOLE, Bookmark()))
        batches.flush()
    return batches.origins, batches.saved


def _read_on(name: str, start: Checkpoint, batches: Batches, folder: Path) -> Checkpoint:
    """Read a large file from a checkpoint to its end, and leave a new one with each batch."""
    if start.bookmark is None:
        return start

    def save(reached: Bookmark | None) -> Checkpoint:
        batches.flush()
        read, saved = start.read.joined(batches.origins[name]), (*start.batches, *batches.saved)
        (checkpoint := replace(start, read=read, bookmark=reached, batches=saved)).save(folder)
        return checkpoint

    def documents(bookmark: Bookmark) -> Iterator[Document | Skipped]:
        record, covered = (bookmark.part, bookmark.record), 0
        for document in _read(name, start.read, start.share, bookmark):
            if record != (bookmark.part, bookmark.record):  # all records before this one have been added
                record = bookmark.part, bookmark.record
                if not batches.has_room_for(document) or len(batches.saved) > covered:
                    save(bookmark)
                    covered = len(batches.saved)
            yield document

    batches.add(name, start.read, documents(replace(start.bookmark)))
    return save(None)


def _read(name: str, origin: Origin, share: Share, bookmark: Bookmark) -> Iterator[Document | Skipped]:
    path, options = Path(name), ReadOptions(**origin.options)
    if not origin.is_log:
        yield from read_documents(path, options, share, bookmark)
        return
    rows = read_queries(path, options)
    for number in count():
        if not (page := list(islice(rows, _QUERIES_AT_ONCE))):
            return
        if share.holds(name, number) and bookmark.move_to(0, number):
            if queries := [Passage(row.text, Role.QUERY, 0, row.weight) for row in page if isinstance(row, Query)]:
                yield Document(name, queries)
            yield from (row for row in page if isinstance(row, Skipped))
