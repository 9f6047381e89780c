"""Clusters names from the pairs that look like aliases. Harvests and tables differ only in how they find the pairs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.coref.clustering import connected_clusters, correlation_clusters
from harvester.coref.names import names_conflict
from harvester.text.language import Language


def cluster_aliases(
    names: Sequence[str],
    left: Ints,
    right: Ints,
    affinities: Floats,
    language: Language,
    *,
    largest_group: int,
    apart: Callable[[int, int], bool | None] = lambda one, other: None,
    distinct: Sequence[int] = (),
) -> Ints:
    """A cluster for each name. Names that conflict stay apart, even where a third is like both.

    `apart` may settle that for a pair, or leave it to their spelling. Where chains of likeness join more names than
    `largest_group`, only the linked pairs are checked. No two of the `distinct` names ever share a cluster.
    """
    likely = affinities > 0
    groups = connected_clusters(len(names), left[likely], right[likely])
    sizes = np.bincount(groups)[groups]
    large = likely & (sizes[left] > largest_group)
    checked = _pairs_within(groups, np.flatnonzero((sizes > 1) & (sizes <= largest_group)).tolist())
    checked += zip(left[large].tolist(), right[large].tolist(), strict=True)

    def conflict(one: int, other: int) -> bool:
        known = apart(one, other)
        return names_conflict(names[one], names[other], language) if known is None else known

    conflicts = [pair for pair in checked if conflict(*pair)] + _pairs_within(groups, distinct)
    ones, others = np.array(conflicts, np.int64).reshape(-1, 2).T
    never = np.full(len(ones), -np.inf)
    return correlation_clusters(len(names), np.r_[left, ones], np.r_[right, others], np.r_[affinities, never])


def _pairs_within(groups: Ints, items: Sequence[int]) -> list[tuple[int, int]]:
    members = defaultdict(list)
    for item in items:
        members[groups[item]].append(item)
    return [pair for group in members.values() for pair in combinations(group, 2)]
