"""How many members are still unfound, once marks have said how good the list is."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Mask
from harvester.feedback.beliefs import Beliefs
from harvester.model.harvest import Completeness

_BELOW_CUT, _NEVER_LISTED = 1.0, 0.15  # members unfound, for each expected below the cut and for each above it
_SLACK = 4.0  # added before scaling, so that a small estimate has an interval too
_MEASURED_ERROR = (0.45, 2.2)


def unfound_members(beliefs: Beliefs, accepted: Mask) -> Completeness | None:
    """The harvest's estimate, less what has since been found. Answers to the queue put their own in its place."""
    basis, probabilities = beliefs.basis, beliefs.probabilities
    if (before := basis.completeness) is None:
        return None
    gained = probabilities[accepted].sum() - probabilities[basis.accepted].sum()
    kept = np.maximum(np.array([before.unfound, before.low, before.high]) - gained, 0) + _SLACK
    measured = _BELOW_CUT * probabilities[~accepted].sum() + _NEVER_LISTED * probabilities[accepted].sum()
    interval = (measured + _SLACK) * np.array([1, *_MEASURED_ERROR])
    blend = np.maximum(kept ** (1 - beliefs.trust) * interval**beliefs.trust - _SLACK, 0)
    return Completeness(*map(round, blend.tolist()))
