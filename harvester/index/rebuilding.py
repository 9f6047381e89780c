"""Derives an index anew from the text that it stores, when this release analyses text in another way.

No source file is needed. All new segments are published in one step, so a killed run leaves the old index whole.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import run_starts
from harvester.index.batch import build_tables, where_from
from harvester.index.columns import load_arrays
from harvester.index.manifest import ANALYSIS, SegmentEntry, remove_unused
from harvester.index.sealing import pack, save_batch, seal
from harvester.index.stored import as_corpus, stored_documents
from harvester.index.writer import Writer
from harvester.text.language import load_language
from harvester.text.spelling import hash_text
from harvester.text.vocabulary import borrowed_vocabulary
from harvester.workers import Workers
from harvester.workers.garbage import collector_paused
from harvester.workers.progress import progress_bar

_TASK_TOKENS = 500_000
_POOL_TOKENS = 2_000_000  # below this, starting workers costs more than it saves
_BYTES_TO_A_TOKEN = 8  # of compressed markup, for the same memory

_log = logging.getLogger(__name__)


class _Task(NamedTuple):
    segment: SegmentEntry
    documents: range
    tokens: int
    files: dict[int, tuple[str, str]]  # by origin: a file's path, and the source that it was found in


def rebuild(writer: Writer, workers: Workers) -> None:
    old, folder = writer.manifest, writer.folder
    total, done = sum(entry.tokens for entry in old.segments), 0
    _log.warning("Rebuilding the index in %s for this release of harvester. This happens once.", folder)
    if total < _POOL_TOKENS and not workers.cluster:
        workers = Workers(1)
    tasks, batches = list(_divide(writer)), []
    with progress_bar("Rebuilding the index") as advance, workers.pool([], folder) as pool:
        for task, batch in zip(tasks, pool.map(_analyse, tasks, folder, old.language), strict=True):
            batches.append(batch)
            done += task.tokens
            if advance:
                advance(done, total)
        pool = pool.narrowed()
        segments = [pool.submit(seal, folder, part).result() for part in pack(batches, writer.segment_tokens)]
        if not old.analysis:
            _await_fields(writer)
        writer.manifest = replace(old, segments=segments, analysis=ANALYSIS, runs=old.runs or [""])
        for name, (_, tokens) in writer.count_stored().items():
            writer.origins[name].tokens = tokens
        writer.commit(pool=pool)
    remove_unused(folder, writer.manifest)


def _divide(writer: Writer) -> Iterator[_Task]:
    files = {hash_text(name): (name, origin.source) for name, origin in writer.origins.items()}
    for entry in writer.manifest.segments:
        tables = load_arrays(writer.folder, entry.tables, verify=True)  # or damage would get a new checksum
        tokens = tables["documents.tokens"].astype(np.int64)
        filled = np.cumsum(tokens + tables["documents.markup_size"] // _BYTES_TO_A_TOKEN) // _TASK_TOKENS
        for first, last in pairwise([*np.flatnonzero(run_starts(filled)).tolist(), len(tokens)]):
            own = {origin: files[origin] for origin in tables["documents.origin"][first:last].tolist()}
            yield _Task(entry, range(first, last), int(tokens[first:last].sum()), own)


def _analyse(task: _Task, folder: Path, language: str) -> SegmentEntry:
    corpus = as_corpus(load_arrays(folder, task.segment.tables))
    old, first, last = corpus.segments[0], task.documents.start, task.documents.stop
    origins = old["documents.origin"][first:last].tolist()
    with collector_paused(), borrowed_vocabulary(load_language(language)) as vocabulary:
        documents = list(stored_documents(corpus, task.documents))
        for document, origin in zip(documents, origins, strict=True):
            document.fields = where_from(document, *task.files[origin]) | document.fields
        tables = build_tables(documents, origins, vocabulary)
    # Attributes are stored only as keys, which stay as they are.
    hints = (old["hints.document"] >= first) & (old["hints.document"] < last)
    tables |= {"hints.key": old["hints.key"][hints], "hints.document": old["hints.document"][hints] - first}
    return save_batch(folder, tables | {"documents.run": old["documents.run"][first:last]}, task.segment.is_log)


def _await_fields(writer: Writer) -> None:
    """Format 1 kept no fields of records, rows or mail, and its readers skipped formats that are now read.

    The next `index` that finds such a file reads it again.
    """
    of_records: set[int] = set()
    for tables in writer.tables():
        of_records.update(tables["documents.origin"][tables["documents.name"] != tables["documents.origin"]].tolist())
    for name, origin in writer.origins.items():
        if origin.modified > 0 and (origin.skipped or (not origin.is_log and hash_text(name) in of_records)):
            origin.modified -= 1  # enough to count as changed, and too little to hide that it has only moved
