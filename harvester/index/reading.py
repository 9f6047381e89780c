"""The task that a worker runs: read some files, and leave their batches on disk."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, locate
from harvester.index.batch import build_tables, where_from
from harvester.index.columns import load_arrays
from harvester.index.manifest import FileEntry, Origin, Origins, SegmentEntry
from harvester.index.sealing import save_batch
from harvester.model.document import Document, Passage, Query, Role, Skipped
from harvester.readers import ReadOptions, read_documents, read_queries
from harvester.readers.shares import WHOLE, Share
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
    share: Share = WHOLE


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

    def __init__(self, folder: Path, language: str, is_log: bool, run: Run) -> None:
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
            size = sum([len(passage.text) + 1 for passage in document.passages])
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

    def flush(self) -> None:
        if not self._documents:
            return
        with borrowed_vocabulary(self._language) as vocabulary:
            tables = build_tables(self._documents, list(map(hash_text, self._owners)), vocabulary)
        tables["documents.run"] = self._run.of_documents(tables["documents.content"], self._folder)
        self.saved.append(save_batch(self._folder, tables, self._is_log))
        passages = tables["documents.passages"]
        counts = passages if self._is_log else np.ones_like(passages)
        tokens = tables["documents.tokens"] - passages
        for name, count, size in zip(self._owners, counts.tolist(), tokens.tolist(), strict=True):
            self.origins[name].documents += count
            self.origins[name].tokens += size
        self._documents, self._owners, self._characters = [], [], 0
        gc.collect(0)  # the collector is paused, and a long file must not pile up cycles


def read_files(task: Task, folder: Path, language: str, run: Run) -> tuple[Origins, list[SegmentEntry]]:
    batches = Batches(folder, language, next(iter(task.files.values())).is_log, run)
    with collector_paused():
        for name, origin in task.files.items():
            path, options = Path(name), ReadOptions(**origin.options)
            batches.add(
                name, origin, _log_pages(path, options) if origin.is_log else read_documents(path, options, task.share)
            )
        batches.flush()
    return batches.origins, batches.saved


def _log_pages(path: Path, options: ReadOptions) -> Iterator[Document | Skipped]:
    page = Document(str(path))
    for row in read_queries(path, options):
        if not isinstance(row, Query):
            yield row
            continue
        page.passages.append(Passage(row.text, Role.QUERY, 0, row.weight))
        if len(page.passages) == _QUERIES_AT_ONCE:
            yield page
            page = Document(str(path))
    if page.passages:
        yield page
