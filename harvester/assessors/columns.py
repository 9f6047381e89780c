"""Signals that do not change from round to round are measured once for each name."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from harvester.arrays import Floats
from harvester.state.pool import Batch, Pool


class BatchColumns:
    def __init__(self, measure: Callable[[Batch], dict[str, Floats]]) -> None:
        self._measure = measure
        self._parts: list[dict[str, Floats]] = []

    def of(self, pool: Pool) -> dict[str, Floats]:
        self._parts += map(self._measure, pool.batches[len(self._parts) :])
        return {name: np.concatenate([part[name] for part in self._parts]) for name in self._parts[0]}
