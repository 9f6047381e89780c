"""A corpus's lexicon on disk. Its positions hold for one sequence of segments, under whose names it is listed."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Mask
from harvester.index.columns import Columns, load_arrays, save_arrays
from harvester.index.corpus import Corpus
from harvester.index.lexicon.building import build_lexicon
from harvester.index.manifest import DamagedIndexError, FileEntry, SegmentEntry
from harvester.index.schema import SMALL_CHANGE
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


class Earlier(NamedTuple):
    """A lexicon from before a change, its segments, and which of their documents the change dropped."""

    lexicon: FileEntry
    segments: Sequence[SegmentEntry]
    dropped: Mask | None


def save_lexicon(folder: Path, segments: Sequence[SegmentEntry], earlier: Earlier | None = None) -> FileEntry:
    """A task that any worker can run."""
    corpus = open_corpus(folder, segments)
    with ThreadPoolExecutor(1) as beside:
        revised = earlier and _revised(folder, earlier, corpus, beside)
        return save_arrays(folder, "lexicon", revised or build_lexicon(corpus))


def _revised(folder: Path, earlier: Earlier, corpus: Corpus, beside: Executor) -> Columns | None:
    """None if the change is large, or the earlier lexicon is damaged."""
    from harvester.index.lexicon.revising import Revision, revise_lexicon

    tables = Corpus([load_arrays(folder, entry.tables) for entry in earlier.segments])
    dropped = np.zeros(tables.size("documents"), bool) if earlier.dropped is None else earlier.dropped
    if (revision := Revision(tables, dropped, corpus)).share > SMALL_CHANGE:
        return None
    try:
        old = load_arrays(folder, earlier.lexicon, verify=True)
    except DamagedIndexError:
        return None
    return revise_lexicon(old, revision, beside)
