"""Chooses the next round's members afresh, so that a name promoted in error can fall again."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from harvester.arrays import Floats, mask_of, top
from harvester.state import State
from harvester.state.beliefs import Beliefs

# The ranker has learned how far to trust doubtful members; direct evidence would let them vouch for each other.
_LEAST_PROMOTED, _LEAST_PROMOTED_DIRECTLY = 0.2, 0.5
_FEWEST_PROMOTED = 8
_ODD_SEED = 0.2  # the weight of a seed that does not fit with the others


def promote(state: State, confidence: Floats) -> State:
    """For the round that `state` is about to run."""
    size, verdicts = len(confidence), state.given.verdicts
    confidence = confidence.copy()
    confidence[list(verdicts)] = list(verdicts.values())
    if state.trust:
        promoted = (confidence >= _LEAST_PROMOTED) | mask_of(top(confidence, _FEWEST_PROMOTED), size)
    else:
        promoted = confidence >= _LEAST_PROMOTED_DIRECTLY
    members = confidence * promoted * (state.is_seeded or not state.plan.first)

    anchors = state.beliefs.anchors.copy()
    if state.is_seeded:
        anchors = mask_of([row for row, said in verdicts.items() if said], size).astype(float)
        if len(state.senses) > 1 and len(state.senses[0]) > 2 * len(state.senses[1]):
            anchors[state.senses[1]] = members[state.senses[1]] = _ODD_SEED
    elif not anchors.any():
        best = top(members, max(_FEWEST_PROMOTED, len(state.given.accepted)))
        anchors[best] = members[best]

    rejected = mask_of(list(state.given.rejected.values()), size).astype(float)
    assessed = np.full(size, float(not state.plan.first))
    return replace(state, beliefs=Beliefs(anchors, members, confidence, rejected, assessed))
