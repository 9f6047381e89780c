"""How far down a list the members go, from a few judged rows at each of several ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints

_RANKS, _DRAWN = np.array([100, 300, 1000, 3000, 9000]), 8  # as in classes/open-ended.toml
_AT_THE_TOP, _STEEPNESS = 0.95, 1.8  # there are too few rows to fit these for each class
_HALFWAYS = np.geomspace(50, 20_000, 100)
_MEMBERS_PER_HALFWAY = 2.2  # those under the curve, and a quarter as many again that no list reaches


class Decline(NamedTuple):
    halfway: float  # the rank at which half as many rows are members as at the top

    @staticmethod
    def fitted(right: Sequence[int]) -> Decline:
        """The likeliest, given the number of members among the rows drawn at each rank."""

        def log_likelihood(decline: Decline) -> float:
            shares = decline.shares(_RANKS[: len(right)])
            return float(np.log(shares) @ right + np.log1p(-shares) @ np.subtract(_DRAWN, right))

        return max(map(Decline, _HALFWAYS.tolist()), key=log_likelihood)

    @property
    def members(self) -> int:
        return round(_MEMBERS_PER_HALFWAY * self.halfway)

    def shares(self, ranks: Ints) -> Floats:
        """Of the rows at these ranks, that are members."""
        return np.asarray(_AT_THE_TOP / (1 + (ranks / self.halfway) ** _STEEPNESS))

    def labels(self, rows: int) -> Ints:
        """Of the first rows. They are drawn at random, to stand in for gold."""
        return (np.random.default_rng(0).random(rows) < self.shares(np.arange(1, rows + 1))).astype(np.int64)
