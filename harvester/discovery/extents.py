"""From each proposal's examples to all the names that belong with them."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats
from harvester.discovery.matrices import Matrix, stacked
from harvester.discovery.pool import FEWEST_MEMBERS, Pool
from harvester.discovery.proposals import Origin, Proposals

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
_EXAMPLE_BONUS, _LIST_ITEM_BONUS = 0.3, 0.8
_TERMHOOD_WEIGHT = 0.3
_EDGE = 0.8  # of the examples' mean score, each being scored without itself
_FEW_EXAMPLES = 2.0  # with only so many, other names must score twice as high
_LEAST_SCORE = 0.3
_AT_ONCE = 32  # proposals


def extend(proposals: Proposals, pool: Pool) -> Proposals:
    """A proposal that then has too few members is left out."""
    examples, bonuses = proposals.names, np.where(proposals.origins == Origin.LIST, _LIST_ITEM_BONUS, _EXAMPLE_BONUS)
    blocks = [slice(start, start + _AT_ONCE) for start in range(0, len(bonuses), _AT_ONCE)]
    extents = stacked([_extents(examples[block], bonuses[block], pool) for block in blocks] or [examples])
    return Proposals(extents, proposals.origins).where(np.diff(extents.indptr) >= FEWEST_MEMBERS)


def _extents(examples: Matrix, bonuses: Floats, pool: Pool) -> Matrix:
    rows, count = np.unique(examples.indices), examples.shape[0]
    weights = examples[:, rows].toarray().T
    weights /= weights.sum(axis=0)
    scores = np.zeros((count, len(pool)), np.float32).T
    for view, weight in _VIEW_WEIGHTS.items():
        scores += weight * pool.profiles.standardised(pool.profiles.views[view].scores(rows, weights)[:, :count])
    edges = np.maximum(_EDGE * (scores[rows] * weights).sum(axis=0), _LEAST_SCORE)
    caution = _FEW_EXAMPLES * (weights**2).sum(axis=0) * edges
    scores[rows] += bonuses * weights / weights.max(axis=0) + caution * (weights > 0)
    scores += _TERMHOOD_WEIGHT * np.log(pool.termhood)[:, None]
    return sparse.csr_array(np.where(scores >= edges + caution, scores, 0).T)
