"""Passes over a large corpus that do not keep all of it in memory.

A mapped page counts towards a process's memory from when it is first read, and Dask ends a worker that has too many.
"""

from __future__ import annotations

import mmap
from collections.abc import Iterator

import numpy as np

from harvester.arrays import Ints
from harvester.index.corpus import Corpus
from harvester.index.schema import Arrays

_LARGE = 1 << 26  # tokens; the pages of fewer are cheaper to keep than to map again


def one_at_a_time(corpus: Corpus) -> Iterator[tuple[Arrays, int]]:
    """Each segment and the position at which it starts. Its pages are released before the next is given."""
    for segment, base in zip(corpus.segments, corpus.bases["tokens"].tolist(), strict=False):
        yield segment, base
        release(corpus, segment)


def by_segment(corpus: Corpus, positions: Ints) -> Iterator[tuple[Corpus, Ints, Ints]]:
    """One at a time: a segment as a corpus of its own, which of the positions it has, and what they are in it."""
    for segment, base in one_at_a_time(corpus):
        rows = np.flatnonzero((positions >= base) & (positions < base + len(segment["tokens.code"])))
        yield Corpus([segment]), rows, positions.take(rows) - base


def release(corpus: Corpus, *segments: Arrays) -> None:
    """The arrays stay valid, and the system keeps their pages in its cache while it has room."""
    if corpus.size("tokens") > _LARGE and hasattr(mmap, "MADV_DONTNEED"):
        buffers = (getattr(array.base, "obj", None) for segment in segments for array in segment.values())
        for mapped in {buffer for buffer in buffers if isinstance(buffer, mmap.mmap)}:
            mapped.madvise(mmap.MADV_DONTNEED)
