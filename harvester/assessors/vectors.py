"""Sparse vectors for the pool's names, compared with the class's summed vector. No name is compared with itself."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, Keys, best_by, run_lengths, run_starts, spread, sum_by, tally
from harvester.assessors.divergence import jensen_shannon

# An entry is one number that sorts by feature: the feature's leading bits, then the name's row, then the count.
_ROW_BITS, _COUNT_BITS = 20, 10
_FEATURE_SHIFT = np.uint64(_ROW_BITS + _COUNT_BITS)


def _feature_bits(features: Keys) -> Keys:
    return np.asarray(features >> _FEATURE_SHIFT << _FEATURE_SHIFT)


def _pack(rows: Ints, features: Keys) -> Keys:
    """One entry for each distinct pair."""
    pairs, counts = tally(_feature_bits(features) | (rows << _COUNT_BITS).astype(np.uint64))
    return np.asarray(pairs | np.minimum(counts, (1 << _COUNT_BITS) - 1).view(np.uint64))


def _entries_of(entries: Keys, features: Keys) -> tuple[Ints, Ints]:
    """Where each feature's entries start and end."""
    low = _feature_bits(features)
    return np.searchsorted(entries, low), np.searchsorted(entries, low + (np.uint64(1) << _FEATURE_SHIFT))


def _unpack(entries: Keys) -> tuple[Ints, Floats]:
    """Rows and counts."""
    signed = entries.view(np.int64)
    return signed >> _COUNT_BITS & (1 << _ROW_BITS) - 1, (signed & (1 << _COUNT_BITS) - 1).astype(np.float64)


@dataclass(frozen=True, slots=True)
class _Shared:
    """The entries of the features that several names have, in order of feature."""

    holders: Ints  # for each feature
    firsts: Ints
    features: Ints  # for each entry
    rows: Ints
    counts: Floats
    values: Floats  # tf-idf, in a vector of length 1
    totals: Floats  # for each name: the sum of its counts
    private: Floats  # and the squared length of the part that is its alone


class Vectors:
    """Counts of hashed features."""

    def __init__(self) -> None:
        self._entries: Keys = np.empty(0, np.uint64)
        self._totals: Floats = np.empty(0)
        self._shared: _Shared | None = None

    def add(self, rows: Ints, features: Keys) -> None:
        """Each pair is one sighting. The rows must be new."""
        entries = _pack(rows, features)
        totals = sum_by(*_unpack(entries), len(self._totals))
        totals[: len(self._totals)] += self._totals
        self._entries, self._totals, self._shared = np.concatenate([self._entries, entries]), totals, None
        self._entries.sort(kind="stable")  # which only has to merge the two

    def overlap(self, weights: Floats) -> Overlap:
        return Overlap(self._prepared(len(weights)), weights)

    def cosines(self, rows: Ints, size: int) -> Floats:
        """Between every name and each of some rows."""
        from scipy import sparse

        shared = self._prepared(size)
        matrix = sparse.csr_array(
            (shared.values, (shared.rows, shared.features)), shape=(size, len(shared.holders) + 1)
        )
        cosines = (matrix @ matrix[rows].T).toarray()
        cosines[rows, np.arange(len(rows))] = 1
        return np.asarray(cosines)

    def weighed_share(self, features: Keys, weights: Floats) -> Floats:
        """Where each name is itself a feature: the weighted share of a name's sightings that are other names."""
        named = np.flatnonzero(weights)
        named = named[best_by(features[named], weights[named])]
        starts, ends = _entries_of(self._entries, features[named])
        entries, owners = spread(starts, ends - starts)
        rows, counts = _unpack(self._entries[entries])
        others = features[rows] != features[named[owners]]
        shares = sum_by(rows, counts * weights[named[owners]] * others, len(weights))
        return np.asarray(shares / (self._prepared(len(weights)).totals + 3))

    def _prepared(self, size: int) -> _Shared:
        if self._shared and len(self._shared.totals) == size:
            return self._shared
        opens = run_starts(_feature_bits(self._entries))
        kept = np.flatnonzero(~(opens & np.append(opens[1:], True)[: len(opens)]))
        rows, counts = _unpack(self._entries.take(kept))
        firsts = np.flatnonzero(opens.take(kept))
        holders = run_lengths(firsts, len(kept))
        features = np.arange(len(holders)).repeat(holders)
        squares = np.square(np.log((size + 1) / holders)).take(features) * counts
        totals = np.append(self._totals, np.zeros(size - len(self._totals)))
        private = (totals - sum_by(rows, counts, size)) * np.log(size + 1) ** 2
        scales = 1 / (sum_by(rows, squares, size) + private + 1e-18)
        squares *= scales.take(rows)
        self._shared = _Shared(holders, firsts, features, rows, counts, np.sqrt(squares), totals, private * scales)
        return self._shared


class Overlap:
    """What each name has in common with a weighted set of names, itself left out."""

    def __init__(self, shared: _Shared, weights: Floats) -> None:
        self._shared, self._weights = shared, weights * (shared.totals > 0)
        self._weighted = np.flatnonzero((weights > 0).take(shared.rows))
        self._entry_weights = weights.take(shared.rows.take(self._weighted))
        self._features = shared.features.take(self._weighted)

    def cosine(self) -> Floats:
        """Between each name's tf-idf vector and the weighted sum of the others'."""
        shared, weights = self._shared, self._weights
        sums = self._sum_by_feature(shared.values.take(self._weighted))
        dots = sum_by(shared.rows, shared.values * sums.take(shared.features), len(weights))
        dots = np.maximum(dots - weights * (1 - shared.private), 0)
        dots *= dots > 1e-12  # what is left of a name's own part is rounding
        squared = np.square(sums).sum() + (weights**2 * shared.private).sum() - 2 * weights * dots - weights**2
        return np.asarray(dots / np.sqrt(np.maximum(squared, 1e-6)))

    def divergence(self) -> Floats:
        """Jensen-Shannon divergence in bits, between each name's distribution and the weighted mean of the others'."""
        shared, weights, (rows, features, shares) = self._shared, self._weights, self._live
        own = shared.counts.take(self._weighted) / shared.totals.take(shared.rows.take(self._weighted))
        others = self._sum_by_feature(own).take(features) - weights.take(rows) * shares
        return jensen_shannon(rows, shares, others / np.maximum(weights.sum() - weights, 1e-9).take(rows), len(weights))

    def precision(self) -> tuple[Floats, Floats]:
        """Of the other names that have each feature, what share are weighted? Each name's mean and soft maximum."""
        weights, (rows, features, shares) = self._weights, self._live
        purity = np.maximum(self._sum_by_feature(1.0).take(features) - weights.take(rows), 0)
        purity /= (self._shared.holders + 1.0).take(features)
        mean = sum_by(rows, shares * purity, len(weights))
        purity *= purity
        return mean, sum_by(rows, purity * purity, len(weights)) ** 0.25

    @cached_property
    def _live(self) -> tuple[Ints, Ints, Floats]:
        """The entries whose feature a weighted name has: their rows, features, and shares of their names' counts."""
        shared, features = self._shared, self._features[run_starts(self._features)]
        entries, owners = spread(shared.firsts.take(features), shared.holders.take(features))
        rows = shared.rows.take(entries)
        return rows, features.take(owners), shared.counts.take(entries) / shared.totals.take(rows)

    def _sum_by_feature(self, values: Floats | float) -> Floats:
        """From a value for each entry of a weighted name."""
        return sum_by(self._features, self._entry_weights * values, len(self._shared.holders))
