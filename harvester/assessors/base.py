"""What every assessor is, whether built in or plugged in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from harvester.arrays import Floats, Ints
from harvester.index import Index
from harvester.state import Kind, NameTable, State, Support


class Assessor:
    """Measures all names at once. Each harvest makes its own, which may remember what it has measured."""

    name: ClassVar[str]  # by which `without` leaves it out

    def __init__(self, index: Index) -> None:
        self.index = index

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> Iterable[str]:
        """Every signal that `assess` can return, given the extractors' kinds. `why` shows those without a dot."""
        return ()

    def assess(self, state: State, supports: Sequence[Support]) -> Mapping[str, Floats]:
        """Signals for the ranker, with a value for each row of the pool. One that is left out counts as zero."""
        return {}

    def log_odds(self, state: State, names: NameTable) -> Floats | None:
        """What to add to the ranker's log odds for each name. Unlike a signal, this counts with no training."""
        return None

    def likeness(self, state: State, rows: Ints) -> Floats | None:
        """From 0 to 1, between every pooled name and each of these. The user's marks spread to names that are alike."""
        return None
