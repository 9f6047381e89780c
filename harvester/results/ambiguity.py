"""Whether a lone seed has two senses: its lists fall into two circles that share no other name."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, sum_by, top
from harvester.coref.clustering import connected_clusters
from harvester.state.ranked import RankedNames

_SURE_READING = 0.5
_FEWEST_LISTS = 2  # one odd list is no sense
_LEAST_SHARE = 1 / 3  # of the larger circle's lists
_SHOWN = 3


def two_circles(ranked: RankedNames, seed: int) -> list[Ints]:
    """The rows of the usual companions of each sense, the better believed sense first. Empty for a single sense."""
    size = nodes = len(ranked.table)
    rows, lists = np.empty((2, 0), np.int64)
    for support in ranked.supports:
        if support.kind.is_list:
            beside = np.isin(support.patterns, support.patterns[support.rows == seed]) & (support.rows != seed)
            beside &= support.shares > _SURE_READING
            rows, lists = np.append(rows, support.rows[beside]), np.append(lists, support.patterns[beside] + nodes)
            nodes += len(support.findings.sizes)
    circles = connected_clusters(nodes, rows, lists)
    counts = sum_by(circles[np.unique(lists)], None, 0)
    largest = top(counts, 2)
    if len(largest) < 2 or counts[largest[1]] < max(_FEWEST_LISTS, _LEAST_SHARE * counts[largest[0]]):
        return []
    companions = [top(sum_by(rows, circles[rows] == circle, size), _SHOWN) for circle in largest.tolist()]
    return sorted(companions, key=lambda each: -ranked.confidence[each].mean())
