"""Assessors measure every candidate at once. To add one, write a class with an `assess` method and list it here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from harvester.arrays import Floats
from harvester.assessors.agreement import Agreement
from harvester.assessors.nesting import Nesting
from harvester.assessors.pmi import Pmi
from harvester.assessors.redundancy import Redundancy
from harvester.assessors.signatures import Signatures
from harvester.assessors.termness import Termness
from harvester.assessors.theme import ThemeFit
from harvester.assessors.topicality import Topicality
from harvester.assessors.walk import RandomWalk
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support


class Assessor(Protocol):
    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        """Named columns with a value for each row of the pool. `why` shows those whose names have no dot."""


ASSESSORS: dict[str, Callable[[Inquiry], Assessor]] = {
    "agreement": Agreement,
    "pmi": Pmi,
    "topicality": Topicality,
    "theme": ThemeFit,
    "signatures": Signatures,
    "walk": RandomWalk,
    "redundancy": Redundancy,
    "termness": Termness,
    "nesting": Nesting,
}
