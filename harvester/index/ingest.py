"""Reads files on a pool of workers, and commits them a segment at a time, so that an interrupted run can continue."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from harvester.index.checkpoints import Checkpoint, checkpoint_key, recover_checkpoints, remove_checkpoints
from harvester.index.manifest import Origins, SegmentEntry, remove_files
from harvester.index.reading import Run, Task, read_files
from harvester.index.sealing import bulk, pack, seal
from harvester.index.writer import Writer
from harvester.readers.shares import Share
from harvester.workers import Future, Pool, Workers
from harvester.workers.progress import Progress

_TASK_BYTES = 24_000_000  # about one full batch of web pages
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
            self.origins[name] = self.origins[name].joined(read) if name in self.origins else read  # shares add up


def ingest(
    writer: Writer, files: Origins, gone: Collection[str], workers: Workers, on_progress: Progress | None = None
) -> list[str]:
    """Returns the files that a stopped run had partly read, and that were read on from there."""
    if sum(origin.size for origin in files.values()) < _POOL_BYTES and not workers.cluster:
        workers = Workers(1)
    run = writer.begin_run([*files, *gone]) if files else Run(len(writer.manifest.runs))
    large = {name: origin for name, origin in files.items() if origin.size >= _SHARE_BYTES}
    keys = {name: checkpoint_key(name, origin, writer.manifest.language, run.number) for name, origin in large.items()}
    begun = recover_checkpoints(writer.folder, set(keys.values()))
    try:
        with workers.pool(sorted({Path(origin.source) for origin in files.values()}), writer.folder) as pool:
            last = _read_all(writer, list(_divide(files, pool.size, keys, begun)), run, pool, on_progress)
            writer.replace_origins(last.origins, last.batches, gone, pool.narrowed())
    except OSError:
        remove_checkpoints(writer.folder)  # they may be what fills the disk
        raise
    remove_checkpoints(writer.folder)
    return [name for name, key in keys.items() if any(checkpoint.key == key for checkpoint in begun)]


def _read_all(writer: Writer, tasks: list[Task], run: Run, pool: Pool, on_progress: Progress | None) -> _Load:
    """Commits each load that fills a segment, and returns the last."""
    sizes = [
        sum((origin.size + task.share.number) // task.share.of for origin in task.files.values()) for task in tasks
    ]
    load, full, total = _Load(), deque[_Load](), sum(sizes)
    results = pool.map(read_files, tasks, writer.folder, writer.manifest.language, run)
    for task, done, (origins, batches) in zip(tasks, accumulate(sizes), results, strict=True):
        # A file enters whole or not at all, so that no harvest sees a part of it.
        if load.batches and not task.share.number and bulk(load.batches + batches) > writer.segment_tokens:
            full.append(load)
            _start_sealing(writer, pool, full)
            load = _Load()
        load.add(origins, batches)
        while full and all(future.done() for future in full[0].sealing):
            _commit(writer, pool, full.popleft())
        if on_progress:
            on_progress(done, total)
    while full:
        _commit(writer, pool, full.popleft())
    return load


def _start_sealing(writer: Writer, pool: Pool, full: deque[_Load]) -> None:
    for batches in pack(full[-1].batches, writer.segment_tokens):
        running = [future for load in full for future in load.sealing if not future.done()]
        if len(running) > pool.size // _READERS_TO_A_SEALER:
            running[0].result()
        full[-1].sealing.append(pool.submit(seal, writer.folder, batches))


def _commit(writer: Writer, pool: Pool, load: _Load) -> None:
    writer.replace_origins(load.origins, [future.result() for future in load.sealing], pool=pool, is_last=False)
    remove_files(writer.folder, [batch.tables.name for batch in load.batches])


def _divide(files: Origins, workers: int, keys: dict[str, str], begun: list[Checkpoint]) -> Iterator[Task]:
    """So that the workers finish together, they share any very large file, and tasks get smaller towards the end.

    The large files have `keys` for their checkpoints. One that was `begun` is shared as it was then.
    """
    total = sum(origin.size for origin in files.values())
    task: Origins = {}
    filled, left = 0, total
    for name, origin in sorted(files.items(), key=lambda file: file[1].is_log):
        if name in keys:
            own = {each.share: each for each in begun if each.key == keys[name]}
            shares = min(workers, _MOST_SHARES, origin.size // _SHARE_BYTES, 4 * workers * origin.size // total)
            shares = next((share.of for share in own), max(shares, 1))
            unread = replace(origin, documents=0, tokens=0, skipped=[])
            for share in (Share(number, shares) for number in range(shares)):
                yield Task({name: origin}, own.get(share) or Checkpoint(keys[name], share, unread))
            left -= origin.size
            continue
        enough = _TASK_BYTES if workers == 1 else min(_TASK_BYTES, max(left // (2 * workers), _TASK_BYTES // 24))
        if task and (filled >= enough or next(iter(task.values())).is_log != origin.is_log):
            yield Task(task)
            task, filled, left = {}, 0, left - filled
        task[name] = origin
        filled += origin.size
    if task:
        yield Task(task)
