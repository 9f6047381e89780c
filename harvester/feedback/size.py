"""How many members are still unfound, once marks have said how good the list is."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Mask
from harvester.feedback.beliefs import Beliefs
from harvester.model.harvest import Completeness

_NEVER_LISTED = 0.12  # members of a large class that have no row, for each that is accepted
_NEAR_MISS, _NEAR_MISSES_RIGHT = 0.15, 0.85  # a small class has no long tail: only its near misses count
_SLACK = 4.0  # added before scaling, so that a small estimate has an interval too
_MEASURED_ERROR = (0.3, 2.8)  # the truth over the estimate was between these about nine times in ten


def unfound_members(beliefs: Beliefs, accepted: Mask) -> Completeness | None:
    """The harvest's estimate, less what has since been found. Answers to the queue put their own in its place."""
    basis, probabilities = beliefs.basis, beliefs.probabilities
    if (before := basis.completeness) is None:
        return None
    gained = probabilities[accepted].sum() - probabilities[basis.accepted].sum()
    kept = np.maximum(np.array([before.unfound, before.low, before.high]) - gained, 0) + _SLACK
    below = probabilities[~accepted]
    if_large = below.sum() + _NEVER_LISTED * probabilities[accepted].sum()
    measured = np.interp(beliefs.smallness, (0, 1), (if_large, _NEAR_MISSES_RIGHT * below[below > _NEAR_MISS].sum()))
    interval = (measured + _SLACK) * np.array([1, *_MEASURED_ERROR])
    left = (1 - beliefs.trust) ** 3  # of the harvest's estimate, which is rougher than its cut
    blend = np.maximum(kept**left * interval ** (1 - left) - _SLACK, 0)
    return Completeness(*map(round, blend.tolist()))
