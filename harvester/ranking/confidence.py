"""From log odds to confidence, for classes that exclude each other and with the say of plug-in assessors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats, pick
from harvester.learning import logit, sigmoid
from harvester.state import NameTable
from harvester.state.ranked import RankedNames


def exclusive_confidences(classes: Sequence[tuple[NameTable, Floats]]) -> list[Floats]:
    """From each class's names and log odds. A name belongs to one at most, so their odds share one denominator."""
    confidences = []
    for names, log_odds in classes:
        others = (pick(np.exp(odds), theirs.rows_of(names.keys)) for theirs, odds in classes if theirs is not names)
        confidences.append(sigmoid(log_odds - np.log1p(sum(others, np.zeros(len(names))))))
    return confidences


def with_added_odds(ranked: RankedNames, added: Mapping[str, Floats]) -> RankedNames:
    """Adds the log odds of some assessors, each of which becomes a score that `why` shows."""
    if not added:
        return ranked
    log_odds = logit(ranked.confidence) + summed(added, len(ranked.table))
    scores = {**ranked.scores, **{name: sigmoid(values) for name, values in added.items()}}
    return replace(ranked, confidence=sigmoid(ranked.state.given.overrule(log_odds)), scores=scores)


def summed(added: Mapping[str, Floats], size: int) -> Floats:
    """Certainties for and against cancel, and leave the ranker to decide."""
    return sum((np.nan_to_num(values, posinf=1e3, neginf=-1e3) for values in added.values()), np.zeros(size))
