"""The names that a corpus is about, of whatever class."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from harvester.arrays import Floats, top
from harvester.discovery.furniture import is_furniture
from harvester.index.lexicon.rows import names_at
from harvester.index.lexicon.table import Lexicon
from harvester.index.search import term_counts
from harvester.model.names import Name
from harvester.sweep.candidates import Candidates

_LEAST_TERMHOOD = 0.2
_OFTEN_SET_APART = 0.25  # of a name's hits
_BLOCK = 4096  # names that are tested for furniture together


def find_terms(lexicon: Lexicon, limit: int | None) -> list[Name]:
    """The most prominent first, without the site furniture."""
    order = top(prominence_of(lexicon, termhood_of(lexicon)), len(lexicon))

    def terms() -> Iterator[Name]:
        for first in range(0, len(order), _BLOCK):
            rows = order[first : first + _BLOCK]
            yield from names_at(lexicon, rows[~is_furniture(lexicon.corpus, Candidates.from_lexicon(lexicon, rows))])

    return list(islice(terms(), limit))


def termhood_of(lexicon: Lexicon) -> Floats:
    """That each is a whole name. One that is often a whole title, link or list item is, whatever the detector said."""
    exact = term_counts(lexicon.corpus, lexicon.keys).exact
    often = np.minimum(exact / np.maximum(lexicon.hits, 1) / _OFTEN_SET_APART, 1)
    return np.asarray(np.maximum(lexicon.confidence, often * (exact - 1) / (exact + 2)), np.float32)


def prominence_of(lexicon: Lexicon, termhood: Floats) -> Floats:
    """Grows slowly with the times that a name was read as one. Zero for a doubtful name."""
    return np.asarray(termhood * np.log2(1 + lexicon.mass / lexicon.peak) ** 0.5 * (termhood > _LEAST_TERMHOOD))
