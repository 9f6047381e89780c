"""The lexicon as its users see it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from harvester.arrays import Ints
from harvester.index.lexicon.table import Lexicon
from harvester.model.names import Name
from harvester.names.detector import KINDS

_BLOCK = 1 << 14  # rows that are spelled out together


def best_names(lexicon: Lexicon, limit: int | None = None) -> Iterator[Name]:
    """By confidence, then by hits."""
    return names_at(lexicon, np.lexsort((-lexicon.hits, -lexicon.confidence))[:limit])


def names_at(lexicon: Lexicon, order: Ints) -> Iterator[Name]:
    for first in range(0, len(order), _BLOCK):
        rows = order[first : first + _BLOCK]
        columns = (
            lexicon.hits[rows],
            lexicon.confidence[rows],
            lexicon.kinds[rows].argmax(axis=1),
            lexicon.documents[rows],
        )
        for spellings, hits, confidence, kind, documents in zip(
            lexicon.spellings(rows), *(column.tolist() for column in columns), strict=True
        ):
            yield Name(spellings[0], hits, confidence, KINDS[kind], tuple(spellings), documents)
