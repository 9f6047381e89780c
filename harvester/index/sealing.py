"""The tasks that make segments. Each only writes new files, so any worker can run it, or run it again."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harvester.index.columns import flush_files, load_arrays, save_arrays
from harvester.index.lexicon.tallies import tally_names
from harvester.index.manifest import FileEntry, SegmentEntry
from harvester.index.merge import concatenate
from harvester.index.postings import derive
from harvester.index.schema import Arrays, narrowed, row_count
from harvester.workers.threads import in_threads

_EMPTY_BYTES, _BYTES_TO_A_TOKEN = 16_384, 24


def save_batch(folder: Path, tables: Arrays, is_log: bool, kind: str = "batch") -> SegmentEntry:
    return SegmentEntry(is_log, row_count(tables, "tokens"), save_arrays(folder, kind, narrowed(tables)))


def seal(folder: Path, parts: Sequence[SegmentEntry]) -> SegmentEntry:
    """Join batches and segments into one segment. They are verified, or damage would get a new checksum."""
    is_log = parts[0].is_log
    joined = concatenate(in_threads(lambda part: load_arrays(folder, part.tables, verify=True), parts))
    tables = load_arrays(folder, saved := save_arrays(folder, "tables", joined))
    del joined  # and with it the maps of the parts
    with ThreadPoolExecutor(1) as beside:
        flushing = beside.submit(flush_files, folder, [saved])  # the writer will then find little to wait for
        postings = save_postings(folder, tables, is_log)
        flushing.result()
    return SegmentEntry(is_log, row_count(tables, "tokens"), saved, postings)


def save_postings(folder: Path, tables: Arrays, is_log: bool) -> FileEntry:
    postings = narrowed(derive(tables, is_log))
    return save_arrays(folder, "postings", postings | tally_names(tables | postings))


def bulk(entries: Sequence[SegmentEntry]) -> int:
    """Their tokens, or as many as would take the same room where pages are nearly all markup."""
    return sum(max(entry.tokens, (entry.tables.size - _EMPTY_BYTES) // _BYTES_TO_A_TOKEN) for entry in entries)


def pack(entries: Sequence[SegmentEntry], most_tokens: int) -> list[list[SegmentEntry]]:
    """Divide batches among segments, in order. Logs and documents never share one."""
    bins: list[list[SegmentEntry]] = []
    for entry in sorted(entries, key=lambda entry: entry.is_log):
        if not bins or bins[-1][0].is_log != entry.is_log or bulk([*bins[-1], entry]) > most_tokens:
            bins.append([])
        bins[-1].append(entry)
    return bins
