"""The three ways to change an index: follow the user's files, add documents that are no files, and forget."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from harvester.arrays import Mask
from harvester.index.checkpoints import remove_checkpoints
from harvester.index.choices import Choices, path_keys
from harvester.index.columns import load_arrays
from harvester.index.ingest import ingest
from harvester.index.language import MOST_DOCUMENTS, sample_documents, sample_files
from harvester.index.manifest import Origin, Origins
from harvester.index.opening import EVERY_CORE, writing
from harvester.index.reading import Batches
from harvester.index.scanning import find_changes
from harvester.index.schema import MARK_BITS, Arrays
from harvester.index.writer import SEGMENT_TOKENS
from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.model.report import IndexReport
from harvester.readers import ReadOptions
from harvester.readers.logs import describe_columns
from harvester.text.language import DEFAULT_LANGUAGE
from harvester.text.spelling import hash_text
from harvester.workers import Workers
from harvester.workers.garbage import collector_paused
from harvester.workers.progress import Progress

_DEFAULT_OPTIONS = ReadOptions()


def update_index(
    folder: Path,
    sources: Sequence[Path],
    logs: Sequence[Path],
    *,
    options: ReadOptions = _DEFAULT_OPTIONS,
    language: str | None = None,
    workers: Workers = EVERY_CORE,
    on_progress: Progress | None = None,
    segment_tokens: int = SEGMENT_TOKENS,
) -> IndexReport:
    """Read what is new or changed under these paths, and forget what is gone from them."""
    for path in (*sources, *logs):
        if not path.exists():
            raise SourceError(f"There is no file or folder {str(path)!r}. Check the path; the index is unchanged.")
    notes: list[str] = []
    with writing(folder, language, segment_tokens, workers) as writer:
        roots = [(path.resolve(), False) for path in sources] + [(path.resolve(), True) for path in logs]
        named = {key for root, _ in roots for key in path_keys(root, writer.folder)}
        writer.manifest.forgotten = [key for key in writer.manifest.forgotten if key not in named]
        choices = Choices(writer.folder, writer.origins, writer.manifest.forgotten, options)
        changes = find_changes(roots, writer.folder, choices, writer.origins)
        if changes.to_read:
            notes += writer.settle_language(sample_files(changes.to_read))
        if changes.to_read or changes.gone:
            resumed = ingest(writer, changes.to_read, changes.gone, workers, on_progress)
            notes += [f"{name}: continued from where the last run stopped." for name in resumed]
        else:
            remove_checkpoints(writer.folder)
    report = _report(writer.origins[name] for name in changes.to_read)
    report.files_read, report.files_unchanged = len(changes.to_read), changes.unchanged
    report.files_forgotten, report.skipped = len(changes.gone), sorted(report.skipped + changes.skipped)
    for name, origin in changes.to_read.items():
        if origin.is_log and writer.origins[name].documents:
            notes += describe_columns(Path(name), ReadOptions(**origin.options))
    report.notes, report.language = notes, writer.manifest.language
    return report


def add_documents(
    folder: Path, source: str, documents: Iterable[Document | Skipped], *, language: str | None = None
) -> IndexReport:
    """Add documents that are no files. Each replaces any earlier one of the same name from this source."""
    with writing(folder, language) as writer:
        rest = iter(documents)
        first = list(islice(rest, MOST_DOCUMENTS))
        notes = writer.settle_language(samples) if (samples := sample_documents(first)) else []
        batches = Batches(
            writer.folder, writer.manifest.language or DEFAULT_LANGUAGE, False, writer.begin_run([source])
        )
        with collector_paused():
            batches.add(source, Origin(source), chain(first, rest))
            batches.flush()
        added = batches.origins[source]
        report = _report([added])
        report.notes, report.language = notes, writer.manifest.language
        fresh = [load_arrays(folder, entry.tables) for entry in batches.saved]
        names = np.concatenate([np.empty(0, np.uint64), *(tables["documents.name"] for tables in fresh)])

        def from_source(tables: Arrays) -> Mask:
            return np.asarray(tables["documents.origin"] == np.uint64(hash_text(source)))

        def replaced(tables: Arrays) -> Mask:
            return np.asarray(from_source(tables) & np.isin(tables["documents.name"], names))

        stored = list(writer.tables())
        if _digests(stored, replaced) == _digests(fresh, from_source):
            return IndexReport(skipped=report.skipped, language=report.language)
        for tables in stored:
            kept = from_source(tables) & ~replaced(tables)
            added.documents += int(kept.sum())
            added.tokens += int((tables["documents.tokens"] - tables["documents.passages"])[kept].sum())
        writer.origins[source] = added
        writer.commit(batches.saved, replaced)
    return report


def forget_sources(folder: Path, sources: Sequence[str]) -> IndexReport:
    """Drop files, folders or streams from the index. They need not exist any more."""
    with writing(folder) as writer:
        gone: set[str] = set()
        for source in sources:
            names = {source} if source in writer.origins else _files_at(source, writer.origins)
            if not names:
                known = ", ".join(summary.path for summary in writer.manifest.sources) or "nothing"
                raise UsageError(f"{source!r} is not in the index, which holds: {known}.")
            gone |= names
            if any(writer.origins[name].place for name in names):
                writer.manifest.forgotten += sorted(path_keys(_path_at(source, writer.origins), writer.folder))
        remove_checkpoints(writer.folder)  # a half-read version of one of them may hold its text
        writer.replace_origins({}, [], gone)
    return IndexReport(files_forgotten=len(gone))


def _digests(segments: Iterable[Arrays], chosen: Callable[[Arrays], Mask]) -> list[tuple[int, int]]:
    """Each chosen document's name and a hash of its exact text. Its `content` ignores case, number and order."""
    digests = []
    for tables in segments:
        for row in np.flatnonzero(chosen(tables)):
            start = tables["passages.start"][tables["documents.first"][row]]
            codes = tables["tokens.code"][start : start + tables["documents.tokens"][row]]
            text = tables["spellings.hash"][codes >> MARK_BITS].tobytes()
            digests.append((int(tables["documents.name"][row]), xxh3_64_intdigest(text)))
    return sorted(digests)


def _path_at(source: str, origins: Origins) -> Path:
    """A linked file inside a folder is known by its own name, and one that was named by its target's."""
    path = Path(source).expanduser()
    return own if str(own := path.parent.resolve() / path.name) in origins else path.resolve()


def _files_at(source: str, origins: Origins) -> set[str]:
    if not source:  # which as a path would be the whole working folder
        return set()
    target = str(_path_at(source, origins))
    return {name for name in origins if name == target or name.startswith(target.rstrip(os.sep) + os.sep)}


def _report(origins: Iterable[Origin]) -> IndexReport:
    report = IndexReport()
    for origin in origins:
        report.queries += origin.documents * origin.is_log
        report.documents += origin.documents * (not origin.is_log)
        report.tokens += origin.tokens
        report.skipped.extend(Skipped(*skipped) for skipped in origin.skipped)
    return report
