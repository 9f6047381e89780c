"""Sparse vectors for the pool's names, compared with the class's summed vector. No name is compared with itself."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, best_by, run_starts, spread, sum_by

_ROW_BITS = 24


class Vectors:
    """Counts of hashed features. Features that only one name has are kept in the norms alone."""

    def __init__(self) -> None:
        self._packed: Keys = np.empty(0, np.uint64)
        self._counts: Floats = np.empty(0, np.float32)
        self._size = -1

    def add(self, rows: Ints, features: Keys) -> None:
        """Each pair is one sighting. The rows must be new."""
        packed = np.sort(features >> np.uint64(_ROW_BITS) << np.uint64(_ROW_BITS) | rows.astype(np.uint64))
        firsts = np.flatnonzero(run_starts(packed))
        places = np.searchsorted(self._packed, packed[firsts])
        self._packed = np.insert(self._packed, places, packed[firsts])
        self._counts = np.insert(self._counts, places, np.diff(firsts, append=len(packed)))
        self._size = -1

    def _prepare(self, size: int) -> None:
        if size == self._size:
            return
        self._size = size
        rows = (self._packed & np.uint64((1 << _ROW_BITS) - 1)).astype(np.int64)
        opens = run_starts(self._packed >> np.uint64(_ROW_BITS))
        holders = np.diff(np.flatnonzero(opens), append=len(rows))
        frequency = np.repeat(holders, holders)
        values = np.sqrt(self._counts) * np.log((size + 1) / frequency.astype(np.float32))
        self._totals = sum_by(rows, self._counts, size)
        norms = np.sqrt(sum_by(rows, values**2, size)) + 1e-9
        shared = frequency > 1
        self._rows, self._features = rows[shared], np.cumsum(opens[shared]) - 1
        self._holders = frequency[shared]
        self._values = values[shared] / norms[self._rows]
        self._shares = self._counts[shared] / self._totals[self._rows]

    def _of_others(self, values: Floats, weights: Floats) -> tuple[Ints, Floats, Floats]:
        """The entries whose feature some weighted name has; for each, the sum over the other names; and all sums."""
        own = weights[self._rows] * values
        sums = sum_by(self._features, own, 0)
        others = sums[self._features] - own
        live = np.flatnonzero(others > 1e-9)
        return live, others[live], sums

    def cosine(self, weights: Floats) -> Floats:
        """Between each name's tf-idf vector and the weighted sum of the others'."""
        self._prepare(len(weights))
        live, others, sums = self._of_others(self._values, weights)
        dots = sum_by(self._rows[live], self._values[live] * others, len(weights))
        unshared = weights**2 * (self._totals > 0) * (1 - sum_by(self._rows, self._values**2, len(weights)))
        squared = np.square(sums).sum() + unshared.sum() - 2 * weights * dots - weights**2 * (self._totals > 0)
        return np.asarray(dots / np.sqrt(np.maximum(squared, 1e-6)))

    def cosines(self, rows: Ints, size: int) -> Floats:
        """Between every name and each of some rows."""
        from scipy import sparse

        self._prepare(size)
        shape = size, int(self._features.max(initial=0)) + 1
        matrix = sparse.csr_array((self._values, (self._rows, self._features)), shape=shape)
        cosines = (matrix @ matrix[rows].T).toarray()
        cosines[rows, np.arange(len(rows))] = 1
        return np.asarray(cosines)

    def divergence(self, weights: Floats) -> Floats:
        """Jensen-Shannon divergence in bits, between each name's distribution and the weighted mean of the others'."""
        self._prepare(len(weights))
        weights = weights * (self._totals > 0)
        live, others, _ = self._of_others(self._shares, weights)
        rows = self._rows[live]
        p, q = self._shares[live], others / (weights.sum() - weights)[rows]
        # Features that only one side has contribute their whole mass, so only shared ones lower it from 1.
        saved = p * np.log2(1 + q / p) + q * np.log2(1 + p / q)
        return np.asarray(1 - sum_by(rows, saved, len(weights)) / 2)

    def weighed_share(self, features: Keys, weights: Floats) -> Floats:
        """Where each name is itself a feature: the weighted share of a name's sightings that are other names."""
        self._prepare(len(weights))
        shift, named = np.uint64(_ROW_BITS), np.flatnonzero(weights)
        named = named[best_by(np.unique(features[named], return_inverse=True)[1], weights[named])]
        low = features[named] >> shift << shift
        starts, ends = np.searchsorted(self._packed, low), np.searchsorted(self._packed, low + (np.uint64(1) << shift))
        entries, owners = spread(starts, ends - starts)
        rows = (self._packed[entries] & np.uint64((1 << _ROW_BITS) - 1)).astype(np.int64)
        others = features[rows] != features[named[owners]]
        return np.asarray(
            sum_by(rows, self._counts[entries] * weights[named[owners]] * others, len(weights)) / (self._totals + 3)
        )

    def precision(self, weights: Floats) -> tuple[Floats, Floats]:
        """Of the other names that have each feature, what share are members? Each name's mean and its soft maximum."""
        self._prepare(len(weights))
        live, others, _ = self._of_others(np.ones(1), weights)
        rows, shares = self._rows[live], others / (self._holders[live] + 1.0)
        squares = shares * shares
        mean = sum_by(rows, self._shares[live] * shares, len(weights))
        return mean, sum_by(rows, squares * squares, len(weights)) ** 0.25
