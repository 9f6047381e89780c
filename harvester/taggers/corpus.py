"""Tags files, folders and archives, on any number of workers."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Generic, TypeVar

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions
from harvester.taggers.batch import Batch, Tagged
from harvester.taggers.chunks import Chunk, open_chunk, size_of
from harvester.taggers.inputs import CHUNK_BYTES, read_inputs
from harvester.taggers.tagger import Tagger, batched
from harvester.workers import Workers
from harvester.workers.garbage import collector_paused

_POOL_TASKS = 4  # for fewer, starting workers costs more than it saves
_Result = TypeVar("_Result")
_load = lru_cache(maxsize=1)(Tagger.from_bytes)  # once for each worker


def tag_files(
    tagger: Tagger,
    paths: str | Path | Iterable[str | Path],
    *,
    min_confidence: float = 0.0,
    options: ReadOptions | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_skip: Callable[[Skipped], None] | None = None,
) -> Iterator[Tagged]:
    """The blocks of files, folders and archives, in the same order however many workers tag them.

    What cannot be read is passed to `on_skip`, or else becomes a warning.
    """
    options = options or ReadOptions()
    named = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
    chunks = read_inputs(named, tagger.features.task, options)
    job = Job(Batch.blocks, options, min_confidence)
    for blocks in job.run(tagger, chunks, Workers(workers, cluster), on_skip or _warn):
        yield from blocks


def _warn(skipped: Skipped) -> None:
    warnings.warn(f"Skipped {skipped.source}: {skipped.reason}", stacklevel=4)


@dataclass(frozen=True)
class Job(Generic[_Result]):
    """How chunks are read and tagged. `finish` runs on the workers, and makes the result of each task."""

    finish: Callable[[Batch], _Result]
    options: ReadOptions
    min_confidence: float

    def run(
        self, tagger: Tagger, chunks: Iterable[Chunk], workers: Workers, on_skip: Callable[[Skipped], None]
    ) -> Generator[_Result, None, None]:
        """Tasks are cut the same way whoever runs them, so the results are the same too."""
        tasks = batched(chunks, size_of, CHUNK_BYTES)
        opening = list(islice(tasks, _POOL_TASKS))
        if len(opening) < _POOL_TASKS and not workers.cluster:
            workers = Workers(1)
        is_empty = True
        with workers.pool() as pool:
            for skips, results in pool.map(self._tag, chain(opening, tasks), pool.share(tagger.to_bytes())):
                for skipped in skips:
                    on_skip(skipped)
                is_empty &= not results
                yield from results
        if is_empty:
            raise SourceError("There is no text to tag in the input.")

    @collector_paused()
    def _tag(self, chunks: list[Chunk], model: bytes) -> tuple[list[Skipped], list[_Result]]:
        opened = [each for chunk in chunks for each in open_chunk(chunk, self.options)]
        read = [each for each in opened if not isinstance(each, Skipped)]
        results = [self.finish(Batch(_load(model), read, self.min_confidence))] if read else []
        return [each for each in opened if isinstance(each, Skipped)], results
