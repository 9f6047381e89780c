"""The one writer of an index: seals batches into segments, drops documents, compacts and publishes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from harvester.arrays import Mask
from harvester.index.merge import concatenate, keep_documents
from harvester.index.postings import derive
from harvester.index.reading import Batches
from harvester.index.schema import Arrays, row_count
from harvester.index.storage import (
    OriginEntry,
    SegmentEntry,
    load_segment,
    publish,
    read_manifest,
    read_origins,
    remove_unused,
    save_segment,
)
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.report import SourceSummary
from harvester.text.language import language_codes

SEGMENT_TOKENS = 36_000_000  # bounds the memory that building one takes
_GROWTH = 4  # a segment is rewritten only for newcomers at least this fraction of its size
_LOCK_SECONDS = 30

Doomed = Callable[[Arrays], Mask]  # picks the documents of a segment that are to go


class Writer:
    def __init__(self, folder: Path, language: str | None, segment_tokens: int) -> None:
        self.folder = folder
        self.segment_tokens = segment_tokens
        self.manifest = read_manifest(folder)
        self.origins = read_origins(folder, self.manifest)
        if language and language not in language_codes():
            raise UsageError(
                f"There are no rules for the language {language!r}. Choose from: {', '.join(language_codes())}."
            )
        if language and language != self.manifest.language:
            if self.manifest.segments:
                raise UsageError(
                    f"This workspace is indexed as {self.manifest.language!r}. Use another workspace for {language!r}."
                )
            self.manifest.language = language

    def segments(self) -> Iterator[Arrays]:
        return (load_segment(self.folder / entry.name) for entry in self.manifest.segments)

    def commit(self, batches: Sequence[Batches], doomed: Doomed) -> None:
        """Drop and add documents in one step, along with whatever the caller changed in `origins`."""
        fresh = [entry for batch in batches for entry in batch.saved]
        intact: list[SegmentEntry] = []
        for entry, tables in zip(self.manifest.segments, self.segments(), strict=True):
            dropped = doomed(tables)
            if not dropped.any():
                intact.append(entry)
            elif not dropped.all():
                rest = keep_documents(tables, ~dropped)
                name = save_segment(self.folder, rest, durable=False)
                fresh.append(SegmentEntry(name, entry.is_log, row_count(rest, "tokens")))
        self.manifest.segments = [
            sealed
            for is_log in (False, True)
            for sealed in self._compact(*([e for e in entries if e.is_log == is_log] for entries in (intact, fresh)))
        ]
        self.manifest.sources = _summarise(self.origins)
        publish(self.folder, self.manifest, self.origins)

    def _compact(self, intact: list[SegmentEntry], fresh: list[SegmentEntry]) -> list[SegmentEntry]:
        """Seal the fresh batches, taking in old segments of a like size so that their number stays logarithmic."""
        bins: list[list[SegmentEntry]] = []
        for entry in fresh:
            if not bins or _tokens(bins[-1]) + entry.tokens > self.segment_tokens:
                bins.append([])
            bins[-1].append(entry)
        intact = sorted(intact, key=lambda entry: -entry.tokens)
        while bins and intact:
            size = _tokens(bins[-1])
            if intact[-1].tokens > _GROWTH * size or size + intact[-1].tokens > self.segment_tokens:
                break
            bins[-1].append(intact.pop())
        return intact + [self._seal(entries) for entries in bins]

    def _seal(self, entries: list[SegmentEntry]) -> SegmentEntry:
        tables = concatenate([load_segment(self.folder / entry.name) for entry in entries])
        name = save_segment(self.folder, tables | derive(tables), durable=True)
        return SegmentEntry(name, entries[0].is_log, _tokens(entries))


@contextmanager
def writing(folder: Path, language: str | None = None, segment_tokens: int = SEGMENT_TOKENS) -> Iterator[Writer]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=_LOCK_SECONDS):
            writer = Writer(folder, language, segment_tokens)
            try:
                yield writer
            finally:
                remove_unused(folder, read_manifest(folder))
    except Timeout as error:
        raise WorkspaceError(f"Another process is indexing into {folder}. Try again when it has finished.") from error
    except OSError as error:
        raise WorkspaceError(f"Cannot write the index in {folder}: {error.strerror or error}.") from error


def any_of(column: str, hashes: Sequence[int]) -> Doomed:
    return lambda tables: np.isin(tables[column], np.array(hashes, np.uint64))


def _tokens(entries: Sequence[SegmentEntry]) -> int:
    return sum(entry.tokens for entry in entries)


def _summarise(origins: dict[str, OriginEntry]) -> list[SourceSummary]:
    by_source: dict[tuple[str, bool], list[OriginEntry]] = defaultdict(list)
    for entry in origins.values():
        by_source[entry.source, entry.is_log].append(entry)
    return [
        SourceSummary(path, is_log, len(entries), sum(e.documents for e in entries), sum(e.tokens for e in entries))
        for (path, is_log), entries in sorted(by_source.items())
    ]
