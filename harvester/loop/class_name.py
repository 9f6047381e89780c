"""Infers the name of a class that the user did not name, and how likely that name is to be apt.

A conditional logit chooses among the candidates, or abstains. `python -m bench.class_names --fit` fits its weights.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from harvester.arrays import Floats, distinct, sum_by
from harvester.learning.linear import choice_chances
from harvester.loop.name_signals import UNSTATED, name_signals
from harvester.loop.naming import Naming
from harvester.state import State
from harvester.state.labels import Label
from harvester.text.language import RULES_FOLDER

WEIGHTS_FILE = "class-name.json"  # in the folder of a language, which may have none
_LEAST_UNSTATED = 0.6  # a doubtful noun that no rule gives misleads the sweep more often than it helps


def infer_name(state: State, namings: Sequence[Naming]) -> tuple[Label, float] | None:
    """Without weights, or in a corpus too small for statistics, it is the label that the text gives to the seeds."""
    stated = _as_stated(namings[0]) if namings else None
    if not (state.trust and (weights := _weights(state.index.language.code))):
        return stated
    labels, signals = name_signals(state, namings)
    if not labels:
        return None
    chances = state.trust * chances_of(signals, weights)
    chances[0] += (1 - state.trust) * (stated[1] if stated else 0.0)
    label, confidence = likeliest(labels, chances)
    return (label, confidence) if label in labels[: len(namings)] or confidence >= _LEAST_UNSTATED else None


def _as_stated(naming: Naming) -> tuple[Label, float]:
    """One sound statement about all the seeds is enough, and one about half of them is not."""
    said = naming.signs["anchors"] - UNSTATED["anchors"]
    return naming.label, 1 - (1 - said) ** 2


def chances_of(signals: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    scores = np.sum([weights[name] * values for name, values in signals.items()], axis=0)
    return choice_chances(scores, np.zeros(len(scores), np.int64))


def likeliest(labels: Sequence[Label], chances: Floats) -> tuple[Label, float]:
    """Labels with one head, such as "rivers" and "large rivers", do not count against each other."""
    heads = distinct(np.array([label.head for label in labels], np.uint64)).numbers
    totals = sum_by(heads, chances, 0)[heads]
    best = int(np.lexsort((-chances, -totals))[0])
    return labels[best], float(totals[best])


@cache
def _weights(code: str) -> dict[str, float]:
    path = RULES_FOLDER / code / WEIGHTS_FILE
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
