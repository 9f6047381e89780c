"""What every extractor is, whether built in or plugged in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from harvester.index import Index
from harvester.state import Findings, Kind, State


class Proposal(NamedTuple):
    findings: Sequence[Findings] = ()  # all that the extractor stands by, from earlier rounds too
    queries: Sequence[str] = ()  # that it put to the index in this round


class Extractor(ABC):
    """Proposes names. Each harvest makes its own, which may remember what it has tried."""

    name: ClassVar[str]  # by which `without` leaves it out
    kinds: ClassVar[tuple[Kind, ...]]

    def __init__(self, index: Index) -> None:
        self.index = index

    @abstractmethod
    def propose(self, state: State) -> Proposal:
        """Called once a round. Every extractor is given the same state, and none sees what another proposes."""
