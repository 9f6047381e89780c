"""How good a class each proposal is, whatever its name."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, max_by
from harvester.discovery.lists import Lists
from harvester.discovery.matrices import Matrix, row_sums
from harvester.discovery.pool import Pool

_SIZE_POWER = 0.38
# Names that only share a topic are alike in meaning, but are not written or used alike.
_VIEW_POWERS = {"type": 0.5, "usage": 0.25, "form": 0.25}
_LIST_BONUS = 0.9  # added to the uniformity of a class that is exactly one of the corpus's own lists
_LEAST_UNIFORMITY = 0.12
_SMALL_CLASS = 0.001  # of the pool; a few names from one sentence look more alike than they are


def worth_of(holds: Matrix, pool: Pool, lists: Lists) -> Floats:
    """It grows with the number of members, their likeness and their fame. `holds` has a 1 for each member."""
    counts = row_sums(holds)
    cosines = [_mean_cosine(holds, pool.profiles.dense[view].features) ** power for view, power in _VIEW_POWERS.items()]
    uniformity = np.prod(cosines, axis=0) + _LIST_BONUS * _as_listed(holds, lists) ** 2
    uniformity *= (uniformity > _LEAST_UNIFORMITY) * counts / (counts + _SMALL_CLASS * len(pool))
    size, fame = holds @ pool.termhood, holds @ (pool.termhood * pool.fame) / counts
    numbered = holds @ (pool.profiles.signals["form.numbers"] > 0) / counts  # as dates and sections are
    return np.asarray(size**_SIZE_POWER * uniformity * fame * (1 - numbered**2))


def _mean_cosine(holds: Matrix, points: Floats) -> Floats:
    """Over the pairs of each class's members."""
    counts, sums = row_sums(holds), np.asarray(holds @ points)
    return np.asarray(np.maximum((sums**2).sum(axis=1) - holds @ (points**2).sum(axis=1), 0) / (counts * (counts - 1)))


def _as_listed(holds: Matrix, lists: Lists) -> Floats:
    """The Dice coefficient of each class and the list that is most like it."""
    shared = (holds @ lists.items.T).tocoo()
    dice = 2 * shared.data / (row_sums(holds)[shared.row] + row_sums(lists.items)[shared.col])
    return max_by(shared.row, dice * lists.known[shared.col], holds.shape[0])
