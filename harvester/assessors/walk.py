"""A random walk with restart over seeds, pages, patterns (wrappers, lists, patterns) and candidates."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, distinct, sum_by
from harvester.assessors.base import Assessor
from harvester.state import Kind, State, Support

_RESTART = 0.3
_STEPS = 8
_PAGE_EDGE = 0.5  # the weight between a pattern and its page


def walk_with_restart(left: Ints, right: Ints, weights: Floats, start: Floats, restart: float, steps: int) -> Floats:
    """Where a walker on an undirected weighted graph is likely to be, if it keeps returning to `start`."""
    origins, targets, weights = np.append(left, right), np.append(right, left), np.tile(weights, 2)
    chances = (1 - restart) * weights / sum_by(origins, weights, len(start))[origins]
    place = start
    for _ in range(steps):
        place = restart * start + sum_by(targets, place.take(origins) * chances, len(start))
    return place


class RandomWalk(Assessor):
    name = "walk"

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        return ["walk", "walk.per_edge"]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        names = len(state.pool)
        if not state.beliefs.members.any():
            return {}
        edges: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        on_pages: list[tuple[Ints, Ints]] = []
        nodes = names
        for support in supports:
            findings = support.findings
            edges.append(
                (support.rows, support.patterns + nodes, support.shares * support.of_pattern(findings.weights))
            )
            if findings.documents is not None:
                on_pages.append((np.arange(len(findings.sizes)) + nodes, findings.documents))
            nodes += len(findings.sizes)
        if on_pages:
            patterns, documents = map(np.concatenate, zip(*on_pages, strict=True))
            pages, _, page = distinct(documents)
            edges.append((patterns, page + nodes, np.full(len(page), _PAGE_EDGE)))
            nodes += len(pages)
        left, right, weights = map(np.concatenate, zip(*edges, strict=True))
        start = np.zeros(nodes)
        start[:names] = (state.beliefs.members + state.beliefs.anchors) / (
            state.beliefs.members + state.beliefs.anchors
        ).sum()
        visits = walk_with_restart(left, right, weights, start, _RESTART, _STEPS)[:names]
        # Take out the restarts, and what came straight back from each name's own patterns.
        degrees = sum_by(np.append(left, right), np.tile(weights, 2), nodes) + 1e-9
        returns = sum_by(left, weights**2 / (degrees[left] * degrees[right]), nodes)[:names] * (1 - _RESTART) ** 2
        arrived = np.maximum(visits * (1 - returns) - _RESTART * start[:names], 0)
        per_edge = arrived / (degrees[:names] + 1)
        return {
            "walk": np.sqrt(arrived / (arrived.max() + 1e-12)),
            "walk.per_edge": np.sqrt(per_edge / (per_edge.max() + 1e-12)),
        }
