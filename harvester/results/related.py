"""The other labels, subclasses and rivals that a harvest met."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, top
from harvester.extractors.subclasses import RELATED_LABEL
from harvester.model.harvest import RelatedClass
from harvester.state.ranked import RankedNames

LEAST_SHOWN_NAME = 0.6  # the confidence of an inferred name; a doubtful one still helps to rank
_SHOWN_MEMBERS = 8
# The share of a related label's names that are members, if it is another label, a subclass or a rival.
_LABEL_PRECISION, _SUBCLASS_PRECISION, _RIVAL_PRECISION = 0.25, 0.3, 0.15
_MEMBER, _NEAR_MISS = 0.4, 0.008


def inferred_name(ranked: RankedNames) -> str | None:
    state = ranked.state
    return state.labels[0].plural if state.name_confidence >= LEAST_SHOWN_NAME else None


def related_classes(ranked: RankedNames) -> tuple[tuple[str, ...], list[RelatedClass], list[RelatedClass]]:
    """Other labels for the class, its subclasses and its rivals, told apart by how their members overlap with its."""
    labels: list[str] = []
    subclasses: list[RelatedClass] = []
    rivals: list[RelatedClass] = []
    state, confidence = ranked.state, ranked.confidence
    own = {label.core for label in state.labels} | {(label.head,) for label in state.labels}
    for support in ranked.supports:
        if support.kind is not RELATED_LABEL:
            continue
        right, judged = support.mass(confidence), support.mass(np.ones(len(confidence)))
        for pattern, label in enumerate(state.related):
            declared = label in state.subclasses
            if label.core in own or judged[pattern] < (0.5 if declared else 2):
                continue
            rows = support.rows[(support.patterns == pattern) & (support.shares > 0.9)]
            inside, outside = np.zeros((2, len(confidence)))
            inside[rows] = confidence[rows] * (confidence[rows] >= _MEMBER)
            # A rival's members are shown by those that came nearest to being taken for ours.
            outside[rows] = confidence[rows] * (confidence[rows] < _MEMBER / 2) * (confidence[rows] > _NEAR_MISS)
            members, precision = int(np.count_nonzero(inside)), right[pattern] / judged[pattern]
            if (
                precision >= _LABEL_PRECISION
                and not declared
                and members >= 0.5 * np.count_nonzero(confidence >= _MEMBER) > 0
            ):
                labels.append(label.plural)
            elif precision >= _SUBCLASS_PRECISION and members >= (1 if declared else 3):
                subclasses.append(RelatedClass(label.plural, _names(ranked, inside)))
            elif precision <= _RIVAL_PRECISION and np.count_nonzero(outside) >= max(3, 2 * members):
                rivals.append(RelatedClass(label.plural, _names(ranked, outside)))
    return tuple(labels), subclasses, rivals


def _names(ranked: RankedNames, weights: Floats) -> tuple[str, ...]:
    return tuple(ranked.table.names[row] for row in top(weights, _SHOWN_MEMBERS).tolist())
