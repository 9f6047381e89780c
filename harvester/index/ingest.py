"""Reads files on a pool of workers, and commits them a segment at a time, so that an interrupted run can continue."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harvester.index.manifest import Origins, SegmentEntry, remove_files
from harvester.index.reading import Run, Task, read_files
from harvester.index.sealing import bulk, pack, seal
from harvester.index.writer import Writer
from harvester.readers.shares import Share
from harvester.workers import Future, Pool, Workers
from harvester.workers.progress import Progress

_TASK_BYTES = 12_000_000
_POOL_BYTES = 4_000_000  # below this, starting workers costs more than it saves
_SHARE_BYTES = 2_000_000
_MOST_SHARES = 16  # of one file, since each of its workers unpacks all of it
_READERS_TO_A_SEALER = 8  # about the ratio of their speeds; sealing is what takes memory


@dataclass
class _Load:
    """Files that enter the index together."""

    origins: Origins = field(default_factory=dict)
    batches: list[SegmentEntry] = field(default_factory=list)
    sealing: list[Future[SegmentEntry]] = field(default_factory=list)

    def add(self, origins: Origins, batches: list[SegmentEntry]) -> None:
        self.batches += batches
        for name, read in origins.items():
            if (whole := self.origins.setdefault(name, read)) is not read:  # another share of one file
                whole.documents += read.documents
                whole.tokens += read.tokens
                whole.skipped += read.skipped


def ingest(
    writer: Writer, files: Origins, gone: Collection[str], workers: Workers, on_progress: Progress | None = None
) -> None:
    total, done = sum(origin.size for origin in files.values()), 0
    if total < _POOL_BYTES and not workers.cluster:
        workers = Workers(1)
    run = writer.begin_run([*files, *gone]) if files else Run(len(writer.manifest.runs))
    with workers.pool(sorted({Path(origin.source) for origin in files.values()}), writer.folder) as pool:
        tasks = list(_divide(files, total, pool.size))
        load, full = _Load(), deque[_Load]()
        results = pool.map(read_files, tasks, writer.folder, writer.manifest.language, run)
        for task, (origins, batches) in zip(tasks, results, strict=True):
            # A file enters whole or not at all, since the next run can only tell whether it is there.
            if load.batches and not task.share.number and bulk(load.batches + batches) > writer.segment_tokens:
                full.append(load)
                _start_sealing(writer, pool, full)
                load = _Load()
            load.add(origins, batches)
            while full and all(future.done() for future in full[0].sealing):
                _commit(writer, pool, full.popleft())
            done += sum((origin.size + task.share.number) // task.share.of for origin in task.files.values())
            if on_progress:
                on_progress(done, total)
        while full:
            _commit(writer, pool, full.popleft())
        writer.replace_origins(load.origins, load.batches, gone, pool)


def _start_sealing(writer: Writer, pool: Pool, full: deque[_Load]) -> None:
    for batches in pack(full[-1].batches, writer.segment_tokens):
        running = [future for load in full for future in load.sealing if not future.done()]
        if len(running) > pool.size // _READERS_TO_A_SEALER:
            running[0].result()
        full[-1].sealing.append(pool.submit(seal, writer.folder, batches))


def _commit(writer: Writer, pool: Pool, load: _Load) -> None:
    writer.replace_origins(load.origins, [future.result() for future in load.sealing], pool=pool, is_last=False)
    remove_files(writer.folder, [batch.tables.name for batch in load.batches])


def _divide(files: Origins, total: int, workers: int) -> Iterator[Task]:
    """So that the workers finish together, they share any very large file, and tasks get smaller towards the end."""
    task: Origins = {}
    filled, left = 0, total
    for name, origin in sorted(files.items(), key=lambda file: file[1].is_log):
        shares = min(workers, _MOST_SHARES, origin.size // _SHARE_BYTES, 4 * workers * origin.size // max(total, 1))
        if shares > 1 and not origin.is_log:
            yield from (Task({name: origin}, Share(number, shares)) for number in range(shares))
            left -= origin.size
            continue
        enough = _TASK_BYTES if workers == 1 else min(_TASK_BYTES, max(left // (2 * workers), _TASK_BYTES // 12))
        if task and (filled >= enough or next(iter(task.values())).is_log != origin.is_log):
            yield Task(task)
            task, filled, left = {}, 0, left - filled
        task[name] = origin
        filled += origin.size
    if task:
        yield Task(task)
