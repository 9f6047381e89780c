"""What one step of the sweep believes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.learning import sigmoid

_BISECTIONS, _LARGEST_SHIFT = 16, 20.0


@dataclass(frozen=True)
class Judgement:
    rows: Ints  # of the candidates that were judged; no other is likely to be a member
    log_odds: Floats

    @property
    def size(self) -> float:
        """The expected number of members."""
        return float(sigmoid(self.log_odds).sum())

    def probabilities(self, count: int) -> Floats:
        probabilities = np.zeros(count, np.float32)
        probabilities[self.rows] = sigmoid(self.log_odds)
        return probabilities

    def sized(self, size: float) -> Judgement:
        """The same order, made stricter or laxer until this many members are expected."""
        low, high = -_LARGEST_SHIFT, _LARGEST_SHIFT
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if sigmoid(self.log_odds - middle).sum() > size else (low, middle)
        return Judgement(self.rows, self.log_odds - high)
