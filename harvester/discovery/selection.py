"""Chooses classes that are large, uniform, well named and unlike each other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.discovery.matrices import Matrix, relative, row_sums
from harvester.discovery.naming import NO_LABEL, Option
from harvester.discovery.pool import Pool
from harvester.vectors.table import unit_rows

_MOST_CLASSES = 200
_SIZE_POWER, _FIT_POWER, _CLEAR_FIT = 0.4, 0.5, 1.0
_SMALL_CLASS = 0.001  # of the pool; a few names from one sentence look more alike than they are
_DUPLICATE = 0.5  # the share of the larger class that two have in common
_NAMESAKE_OVERLAP, _NAMESAKE_LIKENESS = 0.3, 0.8  # either makes two classes of one name the same
_CONSENSUS = 0.2  # the least support of a member, against that of the best
_LIKENESS_DISCOUNT, _OVERLAP_DISCOUNT = 0.6, 0.3
_LEAST_GAIN = 0.02  # of the first class's


class Choice(NamedTuple):
    proposal: int
    name: Option
    members: Ints  # rows of the pool
    scores: Floats  # up to 1


def choose(extents: Matrix, options: Sequence[Sequence[Option]], pool: Pool) -> Iterator[Choice]:
    """At each step the class that adds most to those before it, with its best name that is still free."""
    holds, shares = extents.sign(), relative(extents)
    counts, shared = row_sums(holds), (holds @ holds.T).toarray()
    worth, centres = _worth(holds, pool), unit_rows(holds @ pool.points)
    free, least = [list(own) for own in options], 0.0
    best_labels, best_fits = np.array([own[0].label for own in options]), np.array([own[0].fit for own in options])
    for _ in range(_MOST_CLASSES):
        gains = worth * np.array([min(own[0].fit, _CLEAR_FIT) if own else 0 for own in free]) ** _FIT_POWER
        best = int(gains.argmax())
        if gains[best] <= least:
            return
        least, name = least or _LEAST_GAIN * gains[best], free[best][0]
        likeness = np.maximum(centres @ centres[best], 0)
        is_namesake = (best_labels == name.label) & (name == options[best][0]) & (name.label != NO_LABEL)
        is_namesake &= (shared[best] >= _NAMESAKE_OVERLAP * np.minimum(counts, counts[best])) | (
            likeness > _NAMESAKE_LIKENESS
        )
        is_namesake[best] = True
        support = (best_fits * is_namesake) @ shares
        members = np.flatnonzero(support >= _CONSENSUS * support.max())
        yield Choice(best, name, members, support[members] / support.max())

        # What was merged can come back only as a subclass, under a narrower form of the name.
        free = [
            [each for each in own if not _is_taken(each, name) and (each.label == name.label or not merged)]
            for own, merged in zip(free, is_namesake, strict=True)
        ]
        worth *= shared[best] / np.maximum(counts, counts[best]) < _DUPLICATE
        worth *= (1 - _LIKENESS_DISCOUNT * likeness**4) * (1 - _OVERLAP_DISCOUNT * shared[best] / counts)


def _is_taken(option: Option, chosen: Option) -> bool:
    return bool(option.text) and option.text.casefold() == chosen.text.casefold()


def _worth(holds: Matrix, pool: Pool) -> Floats:
    counts = row_sums(holds)
    size = holds @ (pool.termhood * np.log2(1.0 + pool.names.hits) ** 0.5)
    sums: Floats = holds @ pool.points
    mean_cosine = np.maximum((sums**2).sum(axis=1) - counts, 0) / (counts * (counts - 1))
    uniformity = mean_cosine * counts / (counts + _SMALL_CLASS * len(pool))
    numbered = holds @ (pool.profiles.signals["form.numbers"] > 0) / counts  # as dates and sections are
    return np.asarray(size**_SIZE_POWER * uniformity * (holds @ pool.termhood / counts) * (1 - numbered**2))
