"""Lets negatives, and marks that serve as examples, correct the ranker, for the names that resemble them.

The ranker's error is modelled as a Gaussian process over the pool. Names are alike if the same lists and patterns
found them, or if they are used alike.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.assessors.panel import Panel
from harvester.learning import sigmoid
from harvester.learning.gaussian import posterior_weights
from harvester.state import State, Support

# The variance, in log odds, that each kind of likeness explains.
_PATTERNS, _SIGNATURES, _ALONE = 5.0, 1.5, 0.5
_MOST_MARKS = 400
_BARE_SIGHTING = 0.02  # the strength of one that says nothing else


def corrected(state: State, supports: Sequence[Support], panel: Panel, logits: Floats) -> Floats:
    marked = np.array(sorted({*state.given.accepted.values(), *state.given.rejected.values()}), np.int64)
    said = np.array([state.given.verdicts[row] for row in marked.tolist()], float)

    def likeness(rows: Ints) -> Floats:
        by_patterns = _PATTERNS * _pattern_likeness(supports, rows, len(state.pool))
        return np.asarray(by_patterns + _SIGNATURES * panel.likeness(state, rows))

    return corrected_by(logits, marked, said, likeness)


def corrected_by(logits: Floats, marked: Ints, said: Floats, likeness: Callable[[Ints], Floats]) -> Floats:
    """`likeness` gives the covariance of every name's error with that of each of some rows."""
    if not len(marked):
        return logits.copy()
    surprising = np.argsort(-np.abs(said - sigmoid(logits[marked])), kind="stable")[:_MOST_MARKS]
    marked, said = marked[surprising], said[surprising]
    kernel = likeness(marked)
    weights = posterior_weights(kernel[marked] + _ALONE * np.eye(len(marked)), logits[marked], said)
    return np.asarray(logits + kernel @ weights)


def _pattern_likeness(supports: Sequence[Support], rows: Ints, names: int) -> Floats:
    """The cosine between every pooled name and each of these, over the patterns that found them."""
    from scipy import sparse

    blocks = [
        sparse.csr_array(
            (each.shares * np.sqrt(each.strength + _BARE_SIGHTING), (each.rows, each.patterns)),
            shape=(names, len(each.findings.sizes)),
        )
        for each in supports
    ]
    matrix = sparse.hstack([sparse.csr_array((names, 1)), *blocks], format="csr")
    norms = np.sqrt(matrix.multiply(matrix).sum(axis=1)) + 1e-9
    return np.asarray((matrix @ matrix[rows].T).toarray() / norms[:, None] / norms[rows])
