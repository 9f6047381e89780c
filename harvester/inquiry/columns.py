"""Scores that do not change from round to round are measured once for each name."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from harvester.arrays import Floats
from harvester.inquiry.pool import Intake, Pool


class IntakeColumns:
    def __init__(self, pool: Pool, measure: Callable[[Intake], dict[str, Floats]]) -> None:
        self._pool, self._measure = pool, measure
        self._parts: list[dict[str, Floats]] = []

    def columns(self) -> dict[str, Floats]:
        self._parts += map(self._measure, self._pool.intakes[len(self._parts) :])
        return {name: np.concatenate([part[name] for part in self._parts]) for name in self._parts[0]}
