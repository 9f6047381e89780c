"""Linear models of a class, each fitted in closed form on one view of the names.

Fitting one costs two matrix products, since all that does not depend on the class is done once. A name is scored
without itself and without the rival readings of its own mentions, which would otherwise vouch for each other.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, run_starts, sort_stably, spread, sum_by
from harvester.assessors.divergence import jensen_shannon
from harvester.vectors.table import unit_rows

_RIDGE = 0.7  # in units of the features' mean variance
_COVARIANCE_ROWS = 8_000
_PRIOR_NAMES = 2.0  # of no class, imagined to have each sparse feature
_PAIRS_AT_ONCE = 256  # to stay in the cache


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
        lengths = np.einsum("ij,ij->i", self.features, self.features)
        self._own = _symmetric(lengths, ones, others, _products(self.features, ones, self.features, others))

    def scores(self, rows: Ints, weights: Floats) -> Floats:
        """Likeness to the mean of each class, which suits few examples, and then Fisher's discriminant for the last."""
        means = self.features[rows].T @ weights
        scores = self.features @ np.column_stack([means, self._precision @ means[:, -1]])
        scores[:, :-1] -= self._own[rows].T @ weights
        is_member = weights[:, -1] != 0
        members, pairs = rows[is_member], self._own[rows[is_member]].tocoo()
        sharpened = self.features[members] @ self._precision * weights[is_member, -1:]
        scores[:, -1] -= sum_by(pairs.col, _products(sharpened, pairs.row, self.features, pairs.col), len(scores))
        return np.asarray(scores)


class SparseView:
    """Each feature of a name votes with the share of its other holders that are members."""

    def __init__(self, owners: Ints, features: Keys, values: Floats, holders: Floats, groups: Ints) -> None:
        """Entries for one name and feature are added up, and the root is taken. `holders` weighs each name."""
        count = len(groups)
        ordered, order = sort_stably(features)
        opens = np.flatnonzero(run_starts(ordered))
        offsets = np.append(opens, len(order)).astype(np.int32)
        values, owners = values.astype(np.float32, copy=False).take(order), owners.astype(np.int32).take(order)
        matrix = sparse.csc_array((values, owners, offsets), (count, len(opens)))
        matrix.sum_duplicates()
        rows = matrix.indices.astype(np.intp)
        totals = matrix @ np.ones(len(opens), np.float32) + 1
        matrix.data = np.sqrt(matrix.data / totals.take(rows))
        typical = float(matrix.data.mean()) if matrix.nnz else 1.0

        # A feature that only one group of readings has can say nothing of any other.
        changes = np.append(0, run_starts(groups.take(rows)).cumsum())
        shared = np.flatnonzero(changes.take(matrix.indptr[1:]) > changes.take(matrix.indptr[:-1] + 1))
        matrix = matrix[:, shared]
        self.matrix, self.keys = matrix.tocsr(), ordered.take(opens.take(shared))
        self._rarity = (1 / (matrix.T @ holders + _PRIOR_NAMES * typical)).astype(np.float32)

        ones, others = pairs_within(groups)
        together = self.matrix[ones].multiply(self.matrix[others]) @ self._rarity
        self._own = _symmetric(matrix.power(2) @ self._rarity, ones, others, together)
        shares = holders / holders.sum()
        self._usual = (matrix @ (self._rarity * (matrix.T @ shares)) - self._own @ shares)[:, None]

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
    """Every pair of two rows of one group, once."""
    ordered, order = sort_stably(groups)
    following = np.arange(1, len(groups) + 1)
    later, earlier = spread(following, ordered.searchsorted(ordered, "right") - following)
    return order.take(earlier), order.take(later)


def _products(features: Floats, rows: Ints, other_features: Floats, other_rows: Ints) -> Floats:
    """The dot product of each pair of rows."""
    products = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        block = slice(start, start + _PAIRS_AT_ONCE)
        products[block] = np.einsum("ij,ij->i", features[rows[block]], other_features[other_rows[block]])
    return products


def _symmetric(diagonal: Floats, ones: Ints, others: Ints, values: Floats) -> sparse.csr_array[np.float32]:
    each = np.arange(len(diagonal))
    places = np.concatenate([each, ones, others]), np.concatenate([each, others, ones])
    return sparse.csr_array((np.concatenate([diagonal, values, values]), places), (len(each), len(each)))
