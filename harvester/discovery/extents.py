"""From each proposal's examples to all the names that belong with them."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.discovery.matrices import Matrix, stacked
from harvester.discovery.pool import FEWEST_MEMBERS, Pool

_VIEW_WEIGHTS = {
    "type": 0.34,
    "meaning": 0.11,
    "usage": 0.08,
    "form": 0.1,
    "contexts": 0.11,
    "lists": 0.11,
    "words": 0.03,
    "letters": 0.06,
    "nearby": 0.06,
}
_EXAMPLE_WEIGHT, _TERMHOOD_WEIGHT = 0.3, 0.3
_EDGE = 0.8  # of the examples' mean score, each being scored without itself
_FEW_EXAMPLES = 2.0  # with only so many, other names must score twice as high
_LEAST_SCORE = 0.3
_AT_ONCE = 32  # proposals


def find_extents(examples: Matrix, pool: Pool) -> Matrix:
    """Classes by names, with the scores of each one's members. A proposal that has too few is left out."""
    blocks = [_extents(examples[start : start + _AT_ONCE], pool) for start in range(0, examples.shape[0], _AT_ONCE)]
    extents = stacked(blocks or [examples])
    return extents[np.flatnonzero(np.diff(extents.indptr) >= FEWEST_MEMBERS)]


def _extents(examples: Matrix, pool: Pool) -> Matrix:
    rows, count = np.unique(examples.indices), examples.shape[0]
    weights = examples[:, rows].toarray().T
    weights /= weights.sum(axis=0)
    scores = np.zeros((count, len(pool)), np.float32).T
    for view, weight in _VIEW_WEIGHTS.items():
        scores += weight * pool.profiles.standardised(pool.profiles.views[view].scores(rows, weights)[:, :count])
    edges = np.maximum(_EDGE * (scores[rows] * weights).sum(axis=0), _LEAST_SCORE)
    caution = _FEW_EXAMPLES * (weights**2).sum(axis=0) * edges
    scores[rows] += _EXAMPLE_WEIGHT * weights / weights.max(axis=0) + caution * (weights > 0)
    scores += _TERMHOOD_WEIGHT * np.log(pool.termhood)[:, None]
    return sparse.csr_array(np.where(scores >= edges + caution, scores, 0).T)
