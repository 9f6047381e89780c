"""Brings an index up to date with the user's files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from harvester.arrays import Mask
from harvester.index.reading import Batches, read_files
from harvester.index.schema import Arrays
from harvester.index.storage import OriginEntry, load_segment
from harvester.index.writer import SEGMENT_TOKENS, Writer, any_of, writing
from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.model.report import IndexReport
from harvester.readers import ReadOptions
from harvester.text.spelling import hash_text

_TASK_BYTES = 12_000_000
_POOL_BYTES = 4_000_000  # below this, starting workers costs more than it saves

# A batch takes a few hundred megabytes, which loky would take for a leak.
_WORKER_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9", "OPENBLAS_NUM_THREADS": "1"}

_Files = list[tuple[str, OriginEntry]]
_DEFAULT_OPTIONS = ReadOptions()


def update_index(
    folder: Path,
    sources: Sequence[Path],
    logs: Sequence[Path],
    *,
    options: ReadOptions = _DEFAULT_OPTIONS,
    language: str | None = None,
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    segment_tokens: int = SEGMENT_TOKENS,
) -> IndexReport:
    """Read what is new or changed under these paths, and forget what is gone from them."""
    for path in (*sources, *logs):
        if not path.exists():
            raise SourceError(f"There is no file or folder {str(path)!r}. Check the path; the index is unchanged.")
    report = IndexReport()
    with writing(folder, language, segment_tokens) as writer:
        roots = [(path.resolve(), False) for path in sources] + [(path.resolve(), True) for path in logs]
        found, sizes = _scan(roots, folder.resolve(), options, writer.origins, report)
        inside = tuple(f"{str(root).rstrip(os.sep)}{os.sep}" for root, _ in roots)
        unreadable = tuple(f"{skipped.source}{os.sep}" for skipped in report.skipped)
        gone = [
            name
            for name in writer.origins
            if name.startswith(inside)
            and name not in found
            and not name.startswith(unreadable)
            and not Path(name).exists()
        ]
        changed: _Files = []
        for name, entry in sorted(found.items()):
            known = writer.origins.get(name)
            if known and (known.stamp, known.is_log) == (entry.stamp, entry.is_log):
                report.files_unchanged += 1
                report.skipped.extend(Skipped(*skipped) for skipped in known.skipped)
            else:
                changed.append((name, entry))
        report.files_forgotten = len(gone)

        total, done = sum(sizes[name] for name, _ in changed), 0
        workers = 1 if total < _POOL_BYTES else workers or _usable_cores()
        read = partial(read_files, folder, options=options, language=writer.manifest.language)
        waiting: list[Batches] = []
        for batches in _run(read, _tasks(changed, sizes, min(_TASK_BYTES, total // workers + 1)), workers):
            if sum(entry.tokens for batch in (*waiting, batches) for entry in batch.saved) > segment_tokens and waiting:
                _replace_origins(writer, waiting, [])  # an interrupted run continues from here
                waiting = []
            waiting.append(batches)
            _count(report, batches.origins.values())
            report.files_read += len(batches.origins)
            done += sum(sizes[name] for name in batches.origins)
            if on_progress:
                on_progress(done, total)
        if waiting or gone:
            _replace_origins(writer, waiting, gone)
    report.skipped.sort()
    return report


def add_documents(
    folder: Path, source: str, documents: Iterable[Document | Skipped], *, language: str | None = None
) -> IndexReport:
    """Add documents that are no files. Each replaces any earlier one of the same name from this source."""
    report = IndexReport()
    with writing(folder, language) as writer:
        batches = Batches(folder, writer.manifest.language, is_log=False)
        batches.add(source, OriginEntry(source, False, "", 0, 0, []), documents)
        batches.flush()
        added = batches.origins[source]
        _count(report, [added])
        fresh = [load_segment(folder / entry.name) for entry in batches.saved]
        names = np.concatenate([np.empty(0, np.uint64), *(tables["documents.name"] for tables in fresh)])

        def from_source(tables: Arrays) -> Mask:
            return np.asarray(tables["documents.origin"] == np.uint64(hash_text(source)))

        def replaced(tables: Arrays) -> Mask:
            return np.asarray(from_source(tables) & np.isin(tables["documents.name"], names))

        stored = list(writer.segments())
        before = sorted(
            content for tables in stored for content in tables["documents.content"][replaced(tables)].tolist()
        )
        if before == sorted(content for tables in fresh for content in tables["documents.content"].tolist()):
            report.documents = report.tokens = 0
            if language and not stored:
                writer.commit([], replaced)  # the language is worth keeping even with no documents
            return report
        for tables in stored:
            kept = from_source(tables) & ~replaced(tables)
            tokens = int((tables["documents.tokens"] - tables["documents.passages"])[kept].sum())
            added = added._replace(documents=added.documents + int(kept.sum()), tokens=added.tokens + tokens)
        writer.origins[source] = added
        writer.commit([batches], replaced)
    return report


def forget_sources(folder: Path, sources: Sequence[str]) -> IndexReport:
    """Drop files, folders or streams from the index. They need not exist any more."""
    with writing(folder) as writer:
        gone: set[str] = set()
        for source in sources:
            path = str(Path(source).resolve())
            names = {name for name in writer.origins if name in (source, path) or name.startswith(path + os.sep)}
            if not names:
                known = ", ".join(summary.path for summary in writer.manifest.sources) or "nothing"
                raise UsageError(f"{source!r} is not in the index, which holds: {known}.")
            gone |= names
        _replace_origins(writer, [], sorted(gone))
    return IndexReport(files_forgotten=len(gone))


def _replace_origins(writer: Writer, batches: list[Batches], gone: list[str]) -> None:
    read = {name: entry for batch in batches for name, entry in batch.origins.items()}
    outdated = [hash_text(name) for name in (*gone, *read) if writer.origins.pop(name, None)]
    writer.origins |= read
    writer.commit(batches, any_of("documents.origin", outdated))


def _count(report: IndexReport, entries: Iterable[OriginEntry]) -> None:
    for entry in entries:
        report.queries += entry.documents * entry.is_log
        report.documents += entry.documents * (not entry.is_log)
        report.tokens += entry.tokens
        report.skipped.extend(Skipped(*skipped) for skipped in entry.skipped)


def _scan(
    roots: list[tuple[Path, bool]],
    index_folder: Path,
    options: ReadOptions,
    known: dict[str, OriginEntry],
    report: IndexReport,
) -> tuple[dict[str, OriginEntry], dict[str, int]]:
    """Every file under the roots, and its size. A log stays a log when the folder around it is indexed."""
    found: dict[str, OriginEntry] = {}
    sizes: dict[str, int] = {}
    choices = sorted((name, value) for name, value in asdict(options).items() if value)
    for root, is_log in roots:
        for name in _walk(root, index_folder, report):
            if not is_log and name != str(root) and name in known and known[name].is_log:
                continue
            try:
                status = Path(name).stat()
            except OSError as error:
                report.skipped.append(Skipped(name, error.strerror or str(error)))
                continue
            stamp = f"{status.st_size} {status.st_mtime_ns} {choices or ''}"
            found[name], sizes[name] = OriginEntry(str(root), is_log, stamp, 0, 0, []), status.st_size
    return found, sizes


def _walk(root: Path, index_folder: Path, report: IndexReport) -> Iterator[str]:
    """Regular files, leaving out hidden ones and the workspace itself."""
    if not root.is_dir():
        yield str(root)
        return
    pending, own = [str(root)], {str(index_folder), str(index_folder.parent)}
    while pending:
        folder = pending.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
        except OSError as error:
            report.skipped.append(Skipped(folder, error.strerror or str(error)))
            continue
        for entry in entries:
            if entry.is_file():
                yield entry.path
            elif not entry.is_dir(follow_symlinks=False):
                report.skipped.append(Skipped(entry.path, "it is not a regular file; name a linked folder to index it"))
            elif entry.path not in own:
                pending.append(entry.path)


def _tasks(files: _Files, sizes: dict[str, int], task_bytes: int) -> list[_Files]:
    tasks: list[_Files] = []
    filled = 0
    for name, entry in sorted(files, key=lambda file: file[1].is_log):
        if not tasks or filled >= task_bytes or tasks[-1][0][1].is_log != entry.is_log:
            tasks.append([])
            filled = 0
        tasks[-1].append((name, entry))
        filled += sizes[name]
    return tasks


def _usable_cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


def _run(read: Callable[[_Files], Batches], tasks: list[_Files], workers: int) -> Iterator[Batches]:
    if workers == 1 or len(tasks) < 2:
        yield from map(read, tasks)
        return
    # Unlike the standard pool, loky neither forks a threaded process nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(workers, len(tasks)), env=_WORKER_ENVIRONMENT)
    try:
        yield from pool.map(read, tasks)
    finally:
        pool.shutdown(kill_workers=True)
