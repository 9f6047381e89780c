"""What is shown of a class: its best members, and how many it has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from harvester.arrays import Floats, Ints, first_rows, locate, pick
from harvester.discovery.labels import Labels
from harvester.discovery.naming import NO_LABEL
from harvester.discovery.pool import Pool
from harvester.discovery.selection import Choice
from harvester.text.identity import search_key
from harvester.text.tokens import phrase_keys_of

_MOST_MEMBERS = 50
_GLANCE, _SAME_AT_A_GLANCE = 20, 0.6  # members, and the share of them
_FAME_WEIGHT = 0.06
_GENERIC_WEIGHT = 0.3  # against a name that is itself a label, as "Museum" is among museums
_SURE_SCORE = 0.6  # a random name is mostly seen once, so below this it counts in part
_CHANCE_DRAWS = 2  # so many of the random names fall into a class by chance


def best_members(classes: Sequence[Choice], pool: Pool, labels: Labels) -> list[tuple[str, ...]]:
    """Of each class. They are spelled out together, since on a cluster each look-up is a round trip."""
    rows = [pool.rows[_best_rows(chosen, pool, labels)] for chosen in classes]
    texts = iter(pool.lexicon.texts(np.concatenate(rows)) if rows else ())
    return [_one_spelling_each(islice(texts, len(own)), labels) for own in rows]


def _best_rows(chosen: Choice, pool: Pool, labels: Labels) -> Ints:
    """Familiar names come first. Each has one reading."""
    rows, label = chosen.members, chosen.name.label
    as_labels = locate(labels.keys, phrase_keys_of(pool.names.keys[rows]))
    scores = chosen.scores + _FAME_WEIGHT * np.log(pool.fame[rows])
    scores -= _GENERIC_WEIGHT * pick(labels.priors, as_labels)
    if label != NO_LABEL:
        rows, scores = rows[as_labels != label], scores[as_labels != label]
    best = rows[np.argsort(-scores, kind="stable")[: 2 * _MOST_MEMBERS]]
    return np.asarray(best[first_rows(pool.profiles.groups[best])])


def _one_spelling_each(texts: Iterable[str], labels: Labels) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for text in texts:
        spellings.setdefault(search_key(text, labels.language), text)
    return tuple(spellings.values())[:_MOST_MEMBERS]


def look_alike(members: Sequence[str], others: Sequence[str]) -> bool:
    """Whether a reader would take two classes for one, however they differ further down."""
    first, second = set(members[:_GLANCE]), set(others[:_GLANCE])
    return len(first & second) > _SAME_AT_A_GLANCE * max(len(first), len(second))


def estimate_size(chosen: Choice, pool: Pool, shown: int) -> int:
    """To two figures."""
    weights: Floats = pool.names.stands_for[chosen.members] * pool.termhood[chosen.members]
    is_drawn = pool.names.stands_for[chosen.members] > 1
    drawn = np.sort((weights * np.minimum(chosen.scores / _SURE_SCORE, 1))[is_drawn])
    size = weights[~is_drawn].sum() + drawn[_CHANCE_DRAWS:].sum()
    return max(round(float(f"{size:.2g}")), shown)
