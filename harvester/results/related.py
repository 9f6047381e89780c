"""The other labels, subclasses and rivals that a harvest met."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, mask_of, top
from harvester.extractors.subclasses import RELATED_LABEL
from harvester.model.harvest import RelatedClass
from harvester.state.ranked import RankedNames

LEAST_SHOWN_NAME = 0.6  # the confidence of an inferred name; a doubtful one still helps to rank
_SHOWN_MEMBERS = 8
_MEMBER, _NEAR_MISS = 0.4, 0.05
_FEWEST = 3  # names, unless a rule says that it is a subclass
# The share of a related label's names that are members, and the share of the class that they are.
_LABEL_PRECISION, _LABEL_SHARE = 0.45, 0.4
_SUBCLASS_PRECISION, _SMALL_CLASS = 0.5, 30  # a subclass may be most of a small class
_MOST_SHARE = 0.7  # of the class: a "subclass" with more is the class again
_RIVAL_PRECISION, _RIVAL_SHARE = 0.1, 0.05  # a label that covers more of the class is a wider one


def inferred_name(ranked: RankedNames) -> str | None:
    state = ranked.state
    return state.labels[0].plural if state.name_confidence >= LEAST_SHOWN_NAME else None


def related_classes(ranked: RankedNames) -> tuple[tuple[str, ...], list[RelatedClass], list[RelatedClass]]:
    """Other labels for the class, its subclasses and its rivals, told apart by how their members overlap with its.

    Overlap alone does not make a subclass: "futures contracts such as corn" holds only crops. So a rule must have put
    it under the class, or it must be the class's own noun with a modifier.
    """
    labels: list[str] = []
    subclasses: list[RelatedClass] = []
    rivals: list[RelatedClass] = []
    state, confidence = ranked.state, ranked.confidence
    own = {label.core for label in state.labels} | {(label.head,) for label in state.labels}
    heads = {label.head for label in state.labels if state.named_by_user or inferred_name(ranked)}
    size = max(int(np.count_nonzero(confidence >= _MEMBER)), 1)
    for support in (each for each in ranked.supports if each.kind is RELATED_LABEL):
        right, judged = support.mass(confidence), support.mass(np.ones(len(confidence)))
        for pattern, label in enumerate(state.related):
            if label.core in own or judged[pattern] < 0.5:
                continue
            held = confidence * mask_of(
                support.rows[(support.patterns == pattern) & (support.shares > 0.9)], len(confidence)
            )
            inside, near_misses = held * (held >= _MEMBER), held * (held < _MEMBER / 2) * (held > _NEAR_MISS)
            members, precision = int(np.count_nonzero(inside)), right[pattern] / judged[pattern]
            is_declared = bool(heads) and label in state.subclasses
            is_narrower = (is_declared and members) or (
                label.head in heads and _FEWEST <= members <= _MOST_SHARE * size
            )
            is_wide = precision >= _LABEL_PRECISION and members >= max(_LABEL_SHARE * size, _FEWEST)
            if is_narrower and precision >= _SUBCLASS_PRECISION and not (is_wide and size > _SMALL_CLASS):
                subclasses.append(RelatedClass(label.plural, _names(ranked, inside)))
            elif is_wide:
                labels.append(label.plural)
            elif (
                precision <= _RIVAL_PRECISION
                and members <= _RIVAL_SHARE * size
                and np.count_nonzero(near_misses) >= max(_FEWEST, 2 * members)
            ):
                rivals.append(RelatedClass(label.plural, _names(ranked, near_misses)))
    return tuple(labels), subclasses, rivals


def _names(ranked: RankedNames, weights: Floats) -> tuple[str, ...]:
    return tuple(ranked.table.names[row] for row in top(weights, _SHOWN_MEMBERS).tolist())
