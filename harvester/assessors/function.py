"""The simplest plug-in assessor: a function from a list of names to their log odds."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from harvester.arrays import Floats
from harvester.assessors.base import Assessor
from harvester.index import Index
from harvester.model.errors import UsageError
from harvester.state import NameTable, State

ScoreNames = Callable[[list[str]], Iterable[float]]


def assessor_from(function: ScoreNames, called: str) -> type[Assessor]:
    class FunctionAssessor(Assessor):
        """Asks about each name once, since the function may be a slow model or a paid service."""

        name = called

        def __init__(self, index: Index) -> None:
            super().__init__(index)
            self._said: dict[str, float] = {}

        def log_odds(self, state: State, names: NameTable) -> Floats:
            if new := [name for name in dict.fromkeys(names.names) if name not in self._said]:
                self._said |= zip(new, _numbers(function(new.copy()), len(new), called), strict=True)
            return np.array([self._said[name] for name in names.names])

    return FunctionAssessor


def _numbers(answer: Iterable[float], count: int, called: str) -> list[float]:
    wanted = f"The assessor {called!r} must return one number for each name"
    try:
        numbers = [float(each) for each in answer]
    except (TypeError, ValueError) as error:
        raise UsageError(f"{wanted} ({error}).") from error
    if len(numbers) != count:
        raise UsageError(f"{wanted}, and gave {len(numbers):,} for {count:,}.")
    return numbers
