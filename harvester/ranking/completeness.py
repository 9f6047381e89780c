"""How many members the corpus holds beyond the accepted ones."""

from __future__ import annotations

from harvester.arrays import Floats
from harvester.model.harvest import Completeness

_FEWEST_MEMBERS = 8  # accepted; with fewer, the class is too little known for an estimate
_MERE_SIGHTING = 0.02  # the confidence of a name for which direct evidence has nothing to say
# On held-out classes, the probabilities add up to too much for a closed class, and to too little for an open one.
_IF_CLOSED, _IF_OPEN = 0.3, 1.15
_LOW, _HIGH = 0.15, 6.0  # the truth over the estimate was between these about four times in five
_SLACK = 4.0  # added before scaling, so that a small estimate has an interval too


def estimate_completeness(
    confidence: Floats, accepted: int, unlisted: float | None, openness: float
) -> Completeness | None:
    """The probabilities of the rows below the cut add up to it, with those of the `unlisted` rest of the lexicon.

    That is None where there was too little text for a sweep, and only what the text states is counted.
    """
    if accepted < _FEWEST_MEMBERS:
        return None
    left = confidence[accepted:]
    if unlisted is None:
        expected = float(left[left > _MERE_SIGHTING].sum())
    else:
        factor = _IF_CLOSED ** (1 - openness) * _IF_OPEN**openness
        expected = factor * float(left.sum() + unlisted)
    low, high = (max((expected + _SLACK) * error - _SLACK, 0) for error in (_LOW, _HIGH))
    return Completeness(round(expected), int(low), round(high))
