"""What is known and believed at one point of a harvest."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from harvester.arrays import Floats, Ints, top
from harvester.index import Index
from harvester.inquiry.labels import Label
from harvester.inquiry.pool import Pool
from harvester.inquiry.theme import Theme
from harvester.inquiry.topic import Topic
from harvester.model.rules import Template


@dataclass
class Inquiry:
    index: Index
    templates: list[Template]
    pool: Pool
    muted: frozenset[str] = frozenset()
    round: int = 1
    labels: list[Label] = field(default_factory=list)  # the user's, or else the inferred one
    named_by_user: bool = False
    related: list[Label] = field(default_factory=list)  # labels that the corpus gives to the leading names
    subclasses: list[Label] = field(default_factory=list)  # those of them that a rule put under the class
    productive: list[int] | None = None  # templates, best first, once some have been tried
    topic: Topic | None = None
    theme: Theme | None = None
    queries: list[str] = field(default_factory=list)  # run in this round
    # One entry for each row of the pool:
    anchors: Floats = field(default_factory=lambda: np.empty(0))  # seeds, or else the first round's best
    members: Floats = field(default_factory=lambda: np.empty(0))  # weight as a seed of this round
    confidence: Floats = field(default_factory=lambda: np.empty(0))  # after the last round
    rejected: Floats = field(default_factory=lambda: np.empty(0))  # 1 if the user ruled it out
    assessed: Floats = field(default_factory=lambda: np.empty(0))  # 1 if the last round scored it

    def leaders(self, count: int) -> Ints:
        return top(self.members + self.anchors, count)

    def extend_beliefs(self) -> None:
        """Give the pool's newcomers their entries."""
        for name in ("anchors", "members", "confidence", "rejected", "assessed"):
            known = getattr(self, name)
            setattr(self, name, np.append(known, np.zeros(len(self.pool) - len(known))))
