"""Finds a feature by its value in one step. Bisection would be most of the cost of scoring."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, locate

_SPARE_BITS = 4  # sixteen slots or more for each key, so that few keys share one
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EMPTY, _SHARED = -1, -2


class Finder:
    """A hash table of ascending keys. Those that share a slot are left to bisection."""

    def __init__(self, keys: Keys) -> None:
        bits = len(keys).bit_length() + _SPARE_BITS
        self._keys, self._shift = keys, np.uint64(64 - bits)
        self._rows = np.full(1 << bits, _EMPTY, np.int32)
        slots, rows = self._slots(keys), np.arange(len(keys))
        self._rows[slots] = rows
        self._rows[slots[self._rows[slots] != rows]] = _SHARED

    def find(self, wanted: Keys) -> Ints:
        """As `locate`: the index of each wanted key, or -1."""
        at: Ints = self._rows.take(self._slots(wanted)).astype(np.intp)
        shared = np.flatnonzero(at == _SHARED)
        at[shared] = locate(self._keys, wanted[shared])
        return np.where(self._keys.take(at) == wanted, at, -1) if len(self._keys) else at

    def _slots(self, keys: Keys) -> Ints:
        return np.asarray(keys * _MULTIPLIER >> self._shift).view(np.int64)
