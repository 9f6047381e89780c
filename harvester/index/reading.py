"""The task that a worker runs: read some files, and leave their batches on disk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harvester.index.batch import build_tables
from harvester.index.schema import row_count
from harvester.index.storage import OriginEntry, SegmentEntry, save_segment
from harvester.model.document import Document, Passage, Query, Role, Skipped
from harvester.readers import ReadOptions, read_documents, read_queries
from harvester.text.language import load_language
from harvester.text.spelling import hash_text

BATCH_CHARACTERS = 6_000_000
# A document cannot be split between segments, and at worst each of its characters is a token.
LONGEST_DOCUMENT = 50_000_000
_QUERIES_AT_ONCE = 20_000
_MARKUP_PER_CHARACTER = 8  # markup costs less memory than text, which becomes several arrays


@dataclass
class Batches:
    """Documents that have been tokenised, and wait to join a segment."""

    folder: Path
    language: str
    is_log: bool
    saved: list[SegmentEntry] = field(default_factory=list)
    origins: dict[str, OriginEntry] = field(default_factory=dict)
    _documents: list[Document] = field(default_factory=list)
    _owners: list[str] = field(default_factory=list)
    _characters: int = 0

    def add(self, origin: str, entry: OriginEntry, documents: Iterable[Document | Skipped]) -> None:
        self.origins[origin] = entry
        for document in documents:
            if isinstance(document, Skipped):
                entry.skipped.append(document)
                continue
            size = sum(len(passage.text) + 1 for passage in document.passages)
            if size > LONGEST_DOCUMENT:
                entry.skipped.append((document.source, f"it has over {LONGEST_DOCUMENT:,} characters; split it"))
            elif not size and not document.attributes:
                entry.skipped.append((document.source, "it holds no text"))
            else:
                if not size:
                    document.add("")
                if self._characters + size > BATCH_CHARACTERS:
                    self.flush()
                self._documents.append(document)
                self._owners.append(origin)
                self._characters += size + len(document.markup) // _MARKUP_PER_CHARACTER

    def flush(self) -> None:
        if not self._documents:
            return
        tables = build_tables(self._documents, list(map(hash_text, self._owners)), load_language(self.language))
        name = save_segment(self.folder, tables, durable=False)
        self.saved.append(SegmentEntry(name, self.is_log, row_count(tables, "tokens")))
        passages = tables["documents.passages"]
        counts = passages if self.is_log else np.ones_like(passages)
        tokens = tables["documents.tokens"] - passages
        for origin, count, size in zip(self._owners, counts.tolist(), tokens.tolist(), strict=True):
            entry = self.origins[origin]
            self.origins[origin] = entry._replace(documents=entry.documents + count, tokens=entry.tokens + size)
        self._documents, self._owners, self._characters = [], [], 0


def read_files(folder: Path, files: Sequence[tuple[str, OriginEntry]], options: ReadOptions, language: str) -> Batches:
    """The files are all logs, or all documents."""
    batches = Batches(folder, language, files[0][1].is_log)
    for name, entry in files:
        path = Path(name)
        batches.add(name, entry, _log_pages(path, options) if entry.is_log else read_documents(path, options))
    batches.flush()
    return batches


def _log_pages(path: Path, options: ReadOptions) -> Iterator[Document | Skipped]:
    page = Document(str(path))
    for row in read_queries(path, options):
        if not isinstance(row, Query):
            yield row
            continue
        page.passages.append(Passage(row.text, Role.QUERY, weight=row.weight))
        if len(page.passages) == _QUERIES_AT_ONCE:
            yield page
            page = Document(str(path))
    if page.passages:
        yield page
