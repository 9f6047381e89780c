"""What is shown of a class: its best members, and how many it has."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, first_rows, locate, pick
from harvester.discovery.labels import Labels
from harvester.discovery.naming import NO_LABEL
from harvester.discovery.pool import Pool
from harvester.discovery.selection import Choice
from harvester.text.identity import search_key
from harvester.text.tokens import phrase_keys_of

MOST_MEMBERS = 50
_FAME_WEIGHT = 0.04
_LABEL_WEIGHT, _CLEAR_VOTE = 0.25, 0.6
_GENERIC_WEIGHT = 0.3  # against a name that is itself a label, as "Museum" is among museums
_CHANCE_DRAWS = 2  # so many of the random names fall into a class by chance


def best_members(chosen: Choice, pool: Pool, labels: Labels) -> tuple[str, ...]:
    """Familiar names, and those that have the class's label, come first. Each has one spelling and one reading."""
    rows, label = chosen.members, chosen.name.label
    as_labels = locate(pool.lexicon.keys[labels.rows], phrase_keys_of(pool.names.keys[rows]))
    scores = chosen.scores + _FAME_WEIGHT * np.log(np.log2(1.0 + pool.names.hits[rows]))
    scores -= _GENERIC_WEIGHT * pick(labels.priors, as_labels)
    if label != NO_LABEL:
        scores += _LABEL_WEIGHT * np.minimum(labels.all_votes[:, [label]].toarray()[rows, 0], _CLEAR_VOTE)
        rows, scores = rows[as_labels != label], scores[as_labels != label]
    best = rows[np.argsort(-scores, kind="stable")[: 2 * MOST_MEMBERS]]
    spellings: dict[str, str] = {}
    for text in pool.lexicon.texts(pool.rows[best[first_rows(pool.profiles.groups[best])]]):
        spellings.setdefault(search_key(text, labels.language), text)
    return tuple(spellings.values())[:MOST_MEMBERS]


def estimate_size(chosen: Choice, pool: Pool, shown: int) -> int:
    """To two figures."""
    weights: Floats = pool.names.stands_for[chosen.members] * pool.termhood[chosen.members]
    is_drawn = pool.names.stands_for[chosen.members] > 1
    size = weights[~is_drawn].sum() + np.sort(weights[is_drawn])[_CHANCE_DRAWS:].sum()
    return max(round(float(f"{size:.2g}")), shown)
