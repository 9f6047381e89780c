"""From the ranker's log odds to confidence, given the user's marks and any classes that exclude each other."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, pick
from harvester.assessors.ensemble import sigmoid
from harvester.loop.calibration import calibrated_logits
from harvester.loop.search import Search
from harvester.loop.teaching import taught_logits

_LEAST_ACCEPTED, _ALWAYS_ACCEPTED = 0.45, 2 / 3
_RECALL_WEIGHT = 0.2  # beta squared: a wrong row in an export costs more than a missing one


def decide(searches: Sequence[Search], *, final: bool = False) -> list[Floats]:
    """A name belongs to one of the classes at most, so their odds share one denominator."""
    odds = []
    for search in searches:
        logits = taught_logits(search, calibrated_logits(search) if final else search.logits)
        logits[list(search.fixed)] = [30.0 if said else -30.0 for said in search.fixed.values()]
        odds.append(np.exp(np.clip(logits, -30, 30)))
    confidences = []
    for search, own in zip(searches, odds, strict=True):
        keys = search.inquiry.pool.keys
        others = (
            pick(theirs, other.inquiry.pool.rows_of(keys))
            for other, theirs in zip(searches, odds, strict=True)
            if other is not search
        )
        confidences.append(sigmoid(np.log(own) - np.log1p(sum(others, np.zeros(len(keys))))))
    return confidences


def cut(confidence: Floats) -> int:
    """How many leading rows to accept: as many as give the best expected F score, within plain bounds.

    None is accepted unless the first is likelier than not, and a row that is twice as likely right as wrong always is.
    """
    if not len(confidence) or confidence[0] < 0.5:
        return 0
    right, counts = np.cumsum(confidence), np.arange(1, len(confidence) + 1)
    best = np.argmax(right / (counts + _RECALL_WEIGHT * right[-1]) * (confidence >= _LEAST_ACCEPTED)) + 1
    return int(max(best, np.count_nonzero(confidence >= _ALWAYS_ACCEPTED)))
