"""The names that a corpus is about, of whatever class."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from harvester.arrays import Floats, top
from harvester.discovery.furniture import is_furniture
from harvester.index import Index
from harvester.index.lexicon.rows import names_at
from harvester.index.lexicon.table import Lexicon
from harvester.index.on_cluster import with_cluster
from harvester.index.search import term_counts
from harvester.model.names import Name
from harvester.sweep.candidates import Candidates

_LEAST_TERMHOOD = 0.2
_OFTEN_SET_APART = 0.25  # of a name's hits
_BLOCK = 4096  # names that are tested for furniture together


def find_terms(index: Index, limit: int | None, cluster: str | None = None) -> list[Name]:
    """The most prominent first, without the site furniture."""
    with with_cluster(index, cluster) as index, index.on_workers():
        return list(islice(_terms(index.lexicon), limit))


def _terms(lexicon: Lexicon) -> Iterator[Name]:
    order = top(prominence_of(lexicon, termhood_of(lexicon)), len(lexicon))
    for first in range(0, len(order), _BLOCK):
        rows = order[first : first + _BLOCK]
        yield from names_at(lexicon, rows[~is_furniture(lexicon.corpus, Candidates.from_lexicon(lexicon, rows))])


def termhood_of(lexicon: Lexicon) -> Floats:
    """That each is a whole name. One that is often a whole title, link or list item is, whatever the detector said."""
    return np.concatenate(lexicon.in_blocks(_termhood))


def _termhood(lexicon: Lexicon, rows: slice) -> Floats:
    exact = term_counts(lexicon.corpus, lexicon.keys[rows]).exact
    often = np.minimum(exact / np.maximum(lexicon.hits[rows], 1) / _OFTEN_SET_APART, 1)
    return np.asarray(np.maximum(lexicon.confidence[rows], often * (exact - 1) / (exact + 2)), np.float32)


def prominence_of(lexicon: Lexicon, termhood: Floats) -> Floats:
    """Grows slowly with the times that a name was read as one. Zero for a doubtful name."""
    return np.asarray(termhood * np.log2(1 + lexicon.mass / lexicon.peak) ** 0.5 * (termhood > _LEAST_TERMHOOD))
