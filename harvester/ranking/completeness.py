"""How many members the corpus holds beyond the accepted ones."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats
from harvester.model.harvest import Completeness

_FEWEST_MEMBERS = 8
# The median, and about the 5% and 95% points, of the truth over the raw estimate, on the training classes.
_MEDIAN, _LOW, _HIGH = 0.6, 0.11, 2.5
_SLACK = 4.0  # added before scaling, so that a small estimate has an interval too


def chao1(sightings: Floats) -> float:
    """The bias-corrected estimate of unseen species, from how many were seen once and twice."""
    once, twice = int((sightings == 1).sum()), int((sightings == 2).sum())
    return once * (once - 1) / (2 * (twice + 1))


def estimate_completeness(confidence: Floats, draws: Floats, accepted: int) -> Completeness | None:
    """Members below the cut, by their confidence, plus those that no pattern gave, by capture and recapture."""
    if accepted < _FEWEST_MEMBERS:
        return None
    unfound = float(confidence[accepted:].sum()) + min(chao1(np.rint(draws[:accepted])), accepted)
    middle, low, high = (max((unfound + _SLACK) * factor - _SLACK, 0) for factor in (_MEDIAN, _LOW, _HIGH))
    return Completeness(round(middle), int(low), round(high))
