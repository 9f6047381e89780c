"""An index whose segments and lexicon are read by a cluster's workers.

The sweep and discovery are written against `Corpus` and `Lexicon`, and cannot tell. A worker runs the very function
that would run here, on the same files, so the results are the same. It keeps nothing between tasks, so any other
can take its place.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from harvester.index.columns import load_arrays
from harvester.index.corpus import Corpus
from harvester.index.lexicon.storage import lexicon_key, open_corpus, segments_of
from harvester.index.lexicon.table import Lexicon
from harvester.index.manifest import DamagedIndexError, FileEntry, SegmentEntry
from harvester.index.schema import Arrays
from harvester.index.snapshot import Index
from harvester.workers import Pool, Workers

_Result = TypeVar("_Result")


@contextmanager
def with_cluster(index: Index, address: str | None) -> Iterator[Index]:
    """A view of the index for which `on_workers` uses the Dask scheduler at this address, if there is one."""
    if address is None or index.is_empty:
        yield index
        return
    with Workers(cluster=address).pool([index.folder / file.name for file in index.manifest.files]) as pool:
        yield _ClusterIndex(index, pool)


class _ClusterIndex(Index):
    main: _ClusterCorpus

    def __init__(self, index: Index, pool: Pool) -> None:
        vars(self).update(vars(index))
        entries = segments_of(index.manifest.segments, is_log=index.main is index.queries)
        self._pool, self.main = pool, _ClusterCorpus(index.main.segments, index.folder.resolve(), entries)
        self.documents, self.queries = (
            self.main if each is index.main else each for each in (index.documents, index.queries)
        )
        file = index.manifest.lexicons.get(lexicon_key(entries))
        self._lexicons = {self.main: _ClusterLexicon(self.main, index.lexicon, file)}

    @contextmanager
    def on_workers(self) -> Iterator[None]:
        self.main.read_with(self._pool)
        try:
            yield
        finally:
            self.main.read_with(None)


class _ClusterCorpus(Corpus):
    def __init__(self, segments: Sequence[Arrays], folder: Path, entries: Sequence[SegmentEntry]) -> None:
        super().__init__(segments)
        self.folder, self.entries = folder, entries
        self.pool: Pool | None = None

    def read_with(self, pool: Pool | None) -> None:
        self.pool = pool
        self._only_segment = self.segments[0] if len(self.segments) == 1 and not pool else None

    def run(self, read: Callable[..., _Result], tasks: Iterable[tuple[Any, ...]]) -> list[_Result]:
        tasks = list(tasks)
        if pool := self.pool:
            futures = [
                pool.near(number).submit(_read_segment, self.folder, self.entries[number], read, *arguments)
                for number, *arguments in tasks
            ]
            try:
                return [future.result() for future in futures]
            except DamagedIndexError:
                self.read_with(None)  # a writer has replaced the files, which this process still has open
        return super().run(read, tasks)


class _ClusterLexicon(Lexicon):
    corpus: _ClusterCorpus

    def __init__(self, corpus: _ClusterCorpus, lexicon: Lexicon, file: FileEntry | None) -> None:
        """It has no file while a long run is still indexing."""
        super().__init__(corpus, lexicon._arrays)
        self._file = file

    def in_blocks(self, read: Callable[..., _Result], *arguments: object) -> list[_Result]:
        corpus = self.corpus
        if (pool := corpus.pool) and self._file:
            common = corpus.folder, corpus.entries, self._file, read, pool.share(arguments)
            futures = [pool.near(number).submit(_read_block, rows, *common) for number, rows in enumerate(self.blocks)]
            try:
                return [future.result() for future in futures]
            except DamagedIndexError:
                corpus.read_with(None)
        return super().in_blocks(read, *arguments)


def _read_segment(folder: Path, entry: SegmentEntry, read: Callable[..., _Result], *arguments: object) -> _Result:
    return read(open_corpus(folder, [entry]).segments[0], *arguments)


def _read_block(
    rows: slice,
    folder: Path,
    entries: Sequence[SegmentEntry],
    file: FileEntry,
    read: Callable[..., _Result],
    arguments: Sequence[object],
) -> _Result:
    return read(Lexicon(open_corpus(folder, entries), load_arrays(folder, file)), rows, *arguments)
