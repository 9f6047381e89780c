"""Lets marks and negatives correct the ranker, for the names that resemble them.

The ranker's error is modelled as a Gaussian process over the pool. Names are alike if the same lists and patterns
found them, if they are used alike, or simply in being of one class, which lets a few marks move the cut.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.assessors.panel import Panel
from harvester.learning import sigmoid
from harvester.state import State, Support

# The variance, in log odds, that each kind of likeness explains.
_WHOLE_CLASS, _PATTERNS, _SIGNATURES, _ALONE = 2.0, 5.0, 1.5, 0.5
_MOST_MARKS = 400
_NEWTON_STEPS = 12
_LEAST_CURVATURE = 0.1  # damps the steps
_BARE_SIGHTING = 0.02  # the strength of one that says nothing else


def corrected(state: State, supports: Sequence[Support], panel: Panel, logits: Floats) -> Floats:
    marked = np.array(sorted({*state.given.accepted.values(), *state.given.rejected.values()}), np.int64)
    said = np.array([state.given.verdicts[row] for row in marked.tolist()], float)

    def likeness(rows: Ints) -> Floats:
        by_patterns = _PATTERNS * _pattern_likeness(supports, rows, len(state.pool))
        return np.asarray(_WHOLE_CLASS + by_patterns + _SIGNATURES * panel.likeness(state, rows))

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


def posterior_weights(kernel: Floats, prior: Floats, verdicts: Floats) -> Floats:
    """The weights `a` for which `prior + kernel @ a` are the most probable log odds, by damped Newton steps."""
    weights = np.zeros(len(verdicts))
    for _ in range(_NEWTON_STEPS):
        probabilities = sigmoid(prior + kernel @ weights)
        curvature = np.maximum(probabilities * (1 - probabilities), _LEAST_CURVATURE)
        weights += np.linalg.solve(
            np.eye(len(verdicts)) + curvature[:, None] * kernel, verdicts - probabilities - weights
        )
    return weights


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
