"""The Urns model: a name that independent sources repeat is less likely to be an error. Copies count once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support

_PRECISION = 0.7  # of one draw
_ERRORS_PER_MEMBER = 20


def urns(repeats: Floats, draws: float, members: float, errors: float, precision: float) -> Floats:
    """The probability that a label seen `repeats` times is a member, with one urn and uniform repetition."""
    member_rate, error_rate = precision / members, (1 - precision) / errors
    against = np.log(errors / members) + repeats * np.log(error_rate / member_rate) + draws * (member_rate - error_rate)
    return np.asarray(np.exp(-np.logaddexp(0, against)))


def count_draws(supports: Sequence[Support], names: int) -> Floats:
    """How many good, independent sources gave each name."""
    repeats = np.zeros(names)
    for support in supports:
        repeats += support.total((support.strength > 0.25) * support.of_source(support.findings.weights))
    return repeats


class Redundancy:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        repeats = count_draws(supports, len(self._inquiry.pool))
        members = max(np.minimum(repeats, 1).sum() * _PRECISION, 1)
        # Real repetition is skewed, which the uniform model would hold against every rare member.
        damped = np.log1p(repeats) / np.log(2)
        probability = urns(damped, damped.sum(), members, members * _ERRORS_PER_MEMBER, _PRECISION)
        return {"redundancy": probability, "redundancy.repeats": damped / 2}
