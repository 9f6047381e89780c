"""The Urns model: a name that independent patterns repeat is less likely to be an error. Copies count once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats
from harvester.assessors.base import Assessor
from harvester.state import Kind, State, Support

_PRECISION = 0.7  # of one draw
_ERRORS_PER_MEMBER = 20
_GOOD_SIGHTING = 0.25  # the strength from which one counts as a draw


def urns(repeats: Floats, draws: float, members: float, errors: float, precision: float) -> Floats:
    """The probability that a label seen `repeats` times is a member, with one urn and uniform repetition."""
    member_rate, error_rate = precision / members, (1 - precision) / errors
    against = np.log(errors / members) + repeats * np.log(error_rate / member_rate) + draws * (member_rate - error_rate)
    return np.asarray(np.exp(-np.logaddexp(0, against)))


def _count_draws(supports: Sequence[Support], names: int) -> Floats:
    """How many good, independent patterns gave each name."""
    repeats = np.zeros(names)
    for support in supports:
        repeats += support.total((support.strength > _GOOD_SIGHTING) * support.weights)
    return repeats


class Redundancy(Assessor):
    name = "redundancy"

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        return ["redundancy", "redundancy.repeats"]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        repeats = _count_draws(supports, len(state.pool))
        members = max(np.minimum(repeats, 1).sum() * _PRECISION, 1)
        # Real repetition is skewed, which the uniform model would hold against every rare member.
        damped = np.log1p(repeats) / np.log(2)
        probability = urns(damped, damped.sum(), members, members * _ERRORS_PER_MEMBER, _PRECISION)
        return {"redundancy": probability, "redundancy.repeats": damped / 2}
