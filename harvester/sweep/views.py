"""Linear models of a class, each fitted in closed form on one view of the names.

Fitting one costs two matrix products, since all that does not depend on the class is done once. A name is scored
without itself and without the rival readings of its own mentions, which would otherwise vouch for each other.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, distinct, mask_of, run_starts, sort_stably, spread, sum_by
from harvester.assessors.divergence import jensen_shannon
from harvester.vectors.table import unit_rows

_RIDGE = 0.7  # in units of the features' mean variance
_COVARIANCE_ROWS = 8_000
_PRIOR_NAMES = 2.0  # of no class, imagined to have each sparse feature
_PAIRS_AT_ONCE = 4096


class DenseView:
    """Rows of unit length about the mean of all names."""

    def __init__(self, features: Floats, background: Floats, groups: Ints) -> None:
        shares = background / background.sum()
        self.features = unit_rows(features - shares @ features)
        self.features -= shares @ self.features
        step = -(-len(features) // _COVARIANCE_ROWS)
        sample = self.features[::step] * np.sqrt(shares[::step] / shares[::step].sum())[:, None]
        covariance = sample.T @ sample
        covariance += np.eye(len(covariance), dtype=np.float32) * (_RIDGE * covariance.diagonal().mean() + 1e-6)
        self._precision = np.linalg.inv(covariance)
        ones, others = pairs_within(groups)
        own = np.empty((2, len(ones)), np.float32)
        sharpened = self.features @ self._precision
        for start in range(0, len(ones), _PAIRS_AT_ONCE):
            block = slice(start, start + _PAIRS_AT_ONCE)
            for products, features in zip(own, (self.features, sharpened), strict=True):
                products[block] = np.einsum("ij,ij->i", features[ones[block]], self.features[others[block]])
        self._own = [sparse.csr_array((each, (ones, others)), (len(groups), len(groups))) for each in own]

    def scores(self, rows: Ints, weights: Floats) -> Floats:
        """Likeness to the mean of each class, which suits few examples, and then Fisher's discriminant for the last."""
        means = self.features[rows].T @ weights
        scores = self.features @ np.column_stack([means, self._precision @ means[:, -1]])
        scores[:, :-1] -= self._own[0][rows].T @ weights
        scores[:, -1] -= self._own[1][rows].T @ weights[:, -1]
        return np.asarray(scores)


class SparseView:
    """Each feature of a name votes with the share of its other holders that are members."""

    def __init__(self, owners: Ints, features: Keys, values: Floats, holders: Floats, groups: Ints) -> None:
        """Entries for one name and feature are added up, and the root is taken. `holders` weighs each name."""
        count = len(groups)
        keys, _, columns = distinct(features)
        matrix = sparse.csr_array((values.astype(np.float32), (owners, columns.astype(np.int32))), (count, len(keys)))
        rows = np.arange(count).repeat(np.diff(matrix.indptr))
        matrix.data = np.sqrt(matrix.data / (sum_by(rows, matrix.data, count) + 1).take(rows), dtype=np.float32)
        typical = float(matrix.data.mean()) if matrix.nnz else 1.0
        rarity = (1 / (matrix.T @ holders + _PRIOR_NAMES * typical)).astype(np.float32)

        # A feature that only one group of readings has can say nothing of any other.
        entry_groups, some_group = groups.take(rows), np.empty(len(keys), groups.dtype)
        some_group[matrix.indices] = entry_groups
        shared = np.flatnonzero(mask_of(matrix.indices[entry_groups != some_group.take(matrix.indices)], len(keys)))
        self.matrix, self.keys, self._rarity = matrix[:, shared], keys[shared], rarity[shared]

        cells = distinct(groups.repeat(np.diff(self.matrix.indptr)) * len(shared) + self.matrix.indices)
        weighed = self.matrix.data * np.sqrt(self._rarity).take(self.matrix.indices)
        by_group = sparse.csr_array((weighed, cells.numbers, self.matrix.indptr), (count, len(cells.keys)))
        self._own = sparse.csr_array(by_group @ by_group.T)
        self._usual = np.zeros((count, 1), np.float32)
        self._usual = self.scores(np.arange(count), holders[:, None] / holders.sum())

    def scores(self, rows: Ints, weights: Floats) -> Floats:
        """The votes for each class, less those that a class of random names would get."""
        votes = self._rarity[:, None] * (self.matrix[rows].T @ weights)
        return np.asarray(self.matrix @ votes - self._own[rows].T @ weights - self._usual * weights.sum(axis=0))

    def divergence(self, members: Ints, weights: Floats, rows: Ints) -> Floats:
        """Jensen-Shannon divergence in bits, between each row's distribution and the weighted mean of the others'."""
        judged, examples = self.matrix[rows], self.matrix[members]
        owners = np.arange(len(rows)).repeat(np.diff(judged.indptr))
        own_weights = sum_by(members, weights, self.matrix.shape[0]).take(rows).take(owners)
        own = judged.data.astype(np.float64) ** 2
        others = (examples.power(2).T @ weights).take(judged.indices) - own_weights * own
        return jensen_shannon(owners, own, others / np.maximum(weights.sum() - own_weights, 1e-9), len(rows))

    def holds(self, features: Keys) -> Floats:
        """How much of each name's row these features are."""
        return np.asarray(self.matrix @ np.isin(self.keys, features).astype(np.float32))


def pairs_within(groups: Ints) -> tuple[Ints, Ints]:
    """Every ordered pair of rows of one group, a row with itself included."""
    ordered, order = sort_stably(groups)
    opens = np.flatnonzero(run_starts(ordered))
    sizes = np.diff(opens, append=len(groups))
    places, owners = spread(opens.repeat(sizes), sizes.repeat(sizes))
    return order.take(owners), order.take(places)
