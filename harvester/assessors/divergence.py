"""How far apart two distributions are."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, sum_by

_NEGLIGIBLE = 1e-7


def jensen_shannon(rows: Ints, own: Floats, others: Floats, count: int) -> Floats:
    """The divergence in bits of each of `count` rows, from both sides' shares of each feature that the row has."""
    shared = np.flatnonzero(others > _NEGLIGIBLE)
    p, q = own.take(shared), others.take(shared)
    # Features that only one side has contribute their whole mass, so only shared ones lower it from 1.
    saved = p * np.log2(1 + q / p) + q * np.log2(1 + p / q)
    return np.asarray(1 - sum_by(rows.take(shared), saved, count) / 2)
