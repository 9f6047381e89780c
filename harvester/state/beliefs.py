"""What the user has said of the pool's names, and what the rounds so far have concluded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, top

_CERTAIN = 30.0  # log odds


@dataclass(frozen=True)
class Given:
    """The row of each of the user's names that occurs."""

    seeds: Mapping[str, int] = field(default_factory=dict)
    accepted: Mapping[str, int] = field(default_factory=dict)
    rejected: Mapping[str, int] = field(default_factory=dict)  # negatives too

    @cached_property
    def verdicts(self) -> dict[int, bool]:
        """Whether each row is a member. A rejection outweighs a seed, as it was made on seeing the results."""
        members = dict.fromkeys([*self.seeds.values(), *self.accepted.values()], True)
        return members | dict.fromkeys(self.rejected.values(), False)

    def overrule(self, log_odds: Floats) -> Floats:
        return overruled(log_odds, self.verdicts)


def overruled(log_odds: Floats, verdicts: Mapping[int, bool]) -> Floats:
    """The user's word stands, whatever the evidence says."""
    log_odds = log_odds.clip(-_CERTAIN, _CERTAIN)
    log_odds[list(verdicts)] = [_CERTAIN if said else -_CERTAIN for said in verdicts.values()]
    return log_odds


@dataclass(frozen=True)
class Beliefs:
    """Each has a value from 0 to 1 for each row of the pool, and cannot be written to."""

    anchors: Floats  # the seeds, or else the first round's best: what the class must not drift from
    members: Floats  # weight as a seed of this round
    confidence: Floats  # after the last round
    rejected: Floats  # 1 if the user ruled it out
    assessed: Floats  # 1 if the last round scored it

    def __post_init__(self) -> None:
        for values in vars(self).values():
            values.flags.writeable = False

    @classmethod
    def none(cls) -> Beliefs:
        return cls(*np.zeros((5, 0)))

    def leaders(self, count: int) -> Ints:
        """The rows of the surest members, best first."""
        return top(self.members + self.anchors, count)

    def padded(self, size: int) -> Beliefs:
        """With nothing believed of the rows that were added since."""
        return Beliefs(*(np.append(values, np.zeros(size - len(values))) for values in vars(self).values()))
