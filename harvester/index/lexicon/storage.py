"""A corpus's lexicon on disk. Its positions hold for one sequence of segments, under whose names it is listed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from harvester.index.columns import load_arrays, save_arrays
from harvester.index.corpus import Corpus
from harvester.index.lexicon.building import build_lexicon
from harvester.index.manifest import FileEntry, SegmentEntry
from harvester.text.spelling import hash_text


def segments_of(entries: Sequence[SegmentEntry], is_log: bool) -> list[SegmentEntry]:
    """Those of the documents or of the log, in the order in which their positions are numbered."""
    return sorted((entry for entry in entries if entry.is_log == is_log), key=lambda entry: -entry.tokens)


def open_corpus(folder: Path, segments: Sequence[SegmentEntry]) -> Corpus:
    return Corpus(
        [
            {name: array for file in entry.files for name, array in load_arrays(folder, file).items()}
            for entry in segments
        ]
    )


def lexicon_key(segments: Sequence[SegmentEntry]) -> str:
    return f"{hash_text(' '.join(entry.tables.name for entry in segments)):016x}"


def save_lexicon(folder: Path, segments: Sequence[SegmentEntry]) -> FileEntry:
    """A task that any worker can run."""
    return save_arrays(folder, "lexicon", build_lexicon(open_corpus(folder, segments)))
