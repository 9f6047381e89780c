"""Clusters from sparse pair affinities.

An affinity is the log odds that two items are the same thing. A pair that is not listed counts as zero, one that is
listed twice counts as the sum, and minus infinity keeps two items apart whatever else is said. Clusters are numbered
from zero, in order of their first items.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from functools import cache
from itertools import combinations
from itertools import count as counter

import numpy as np

from harvester.arrays import Floats, Ints

_Graph = dict[int, dict[int, float]]
_LEAST_GAIN = 1e-9
_MOST_PASSES = 8
_LARGEST_EXACT = 7


def connected_clusters(count: int, left: Ints, right: Ints) -> Ints:
    """The transitive closure of some links."""
    roots = np.arange(count)
    while len(left):
        np.minimum.at(roots, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        apart = roots[left] != roots[right]
        left, right = roots[left[apart]], roots[right[apart]]
    return np.asarray((np.cumsum(roots == np.arange(count)) - 1)[roots])


def correlation_clusters(count: int, left: Ints, right: Ints, affinities: Floats) -> Ints:
    """Seek the partition with the greatest sum of affinities within its clusters.

    The problem is NP-hard, so only small groups are solved exactly. In larger ones this merges the two clusters that
    attract each other most until none do, moves single items where they fit better, and repeats.
    """
    likely = affinities > 0
    groups = connected_clusters(count, left[likely], right[likely])
    inside = (groups[left] == groups[right]) & (left != right)
    # Nothing is gained by splitting a group that holds no negative pair, and most groups hold none.
    disputed = np.zeros(count, bool)
    disputed[groups[left[inside & (affinities < 0)]]] = True
    rows = np.flatnonzero(inside & disputed[groups[left]])
    rows = rows[np.argsort(groups[left[rows]], kind="stable")]
    for part in np.split(rows, np.flatnonzero(np.diff(groups[left[rows]])) + 1):
        graph: _Graph = defaultdict(dict)
        for a, b, affinity in zip(left[part].tolist(), right[part].tolist(), affinities[part].tolist(), strict=True):
            graph[a][b] = graph[b][a] = graph[a].get(b, 0.0) + affinity
        homes = _partition(dict(sorted(graph.items())))
        leaders: dict[int, int] = {}
        groups[list(homes)] = [count + leaders.setdefault(home, item) for item, home in homes.items()]
    _, firsts, clusters = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[clusters])


def _partition(graph: _Graph) -> dict[int, int]:
    if len(graph) <= _LARGEST_EXACT:
        partitions, together = _all_partitions(len(graph))
        affinities = np.maximum([graph[a].get(b, 0.0) for a, b in combinations(graph, 2)], -1e30)
        return dict(zip(graph, partitions[int(np.argmax(together @ affinities))], strict=True))
    alone = {item: item for item in graph}
    found = [_improve(graph, alone)]
    # One stray item, merged early, can keep two halves of a cluster apart. So also merge first and expel strays after.
    conflicts = {item: sum(affinity == -np.inf for affinity in partners.values()) for item, partners in graph.items()}
    if any(conflicts.values()):
        lenient = {item: {b: pull for b, pull in graph[item].items() if pull > -np.inf} for item in graph}
        homes = _merge(lenient, alone)
        strays_first = {item: graph[item] for item in sorted(graph, key=conflicts.__getitem__, reverse=True)}
        _move(strays_first, homes, counter(max(graph) + 1))
        found.append(_improve(graph, homes))
    return max(found, key=lambda homes: _total_affinity(graph, homes))


def _total_affinity(graph: _Graph, homes: dict[int, int]) -> float:
    return sum(affinity for a, partners in graph.items() for b, affinity in partners.items() if homes[a] == homes[b])


def _improve(graph: _Graph, homes: dict[int, int]) -> dict[int, int]:
    fresh = counter(max(homes.values()) + 1)
    for _ in range(_MOST_PASSES):
        homes = _merge(graph, homes)
        if not _move(graph, homes, fresh):
            break
    return homes


@cache
def _all_partitions(count: int) -> tuple[list[list[int]], Floats]:
    """Each partition, the finest first, and which pairs it puts together."""
    partitions: list[list[int]] = [[]]
    for _ in range(count):
        partitions = [[*each, home] for each in partitions for home in range(max(each, default=-1) + 1, -1, -1)]
    return partitions, np.array([[a == b for a, b in combinations(each, 2)] for each in partitions], float)


def _merge(graph: _Graph, homes: dict[int, int]) -> dict[int, int]:
    between: _Graph = {home: {} for home in homes.values()}
    for item, partners in graph.items():
        home = homes[item]
        pulls = between[home]
        for partner, affinity in partners.items():
            if (other := homes[partner]) != home:
                pulls[other] = pulls.get(other, 0.0) + affinity
    queue = [(-pull, a, b) for a, pulls in between.items() for b, pull in pulls.items() if pull > _LEAST_GAIN and a < b]
    heapq.heapify(queue)
    merges = []
    while queue:
        cost, kept, gone = heapq.heappop(queue)
        if kept not in between or between[kept].get(gone) != -cost:
            continue
        if len(between[kept]) < len(between[gone]):
            kept, gone = gone, kept
        merges.append((gone, kept))
        pulls = between[kept]
        for other, pull in between.pop(gone).items():
            del between[other][gone]
            if other != kept:
                total = pulls[other] = between[other][kept] = pulls.get(other, 0.0) + pull
                if total > _LEAST_GAIN:
                    heapq.heappush(queue, (-total, kept, other))
    final: dict[int, int] = {}
    for gone, kept in reversed(merges):
        final[gone] = final.get(kept, kept)
    return {item: final.get(home, home) for item, home in homes.items()}


def _move(graph: _Graph, homes: dict[int, int], fresh: counter[int]) -> bool:
    moved = False
    for item, partners in graph.items():
        pulls: dict[int, float] = {}
        for partner, affinity in partners.items():
            home = homes[partner]
            pulls[home] = pulls.get(home, 0.0) + affinity
        best = max(pulls, key=pulls.__getitem__)
        if max(pulls[best], 0.0) > pulls.get(homes[item], 0.0) + _LEAST_GAIN:
            homes[item] = best if pulls[best] > 0 else next(fresh)
            moved = True
    return moved
