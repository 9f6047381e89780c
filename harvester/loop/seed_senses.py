"""Whether the seeds belong together, judged by the company that each one keeps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats, Ints, sum_by
from harvester.state import Family, State, Support

_FEWEST_SEEDS, _MOST_SEEDS = 4, 20
_LEAST_COMPANY = 3  # other names, before a seed can be called odd
_CLOSE = 0.12  # a cosine at which seeds clearly belong together
_APART = 0.22  # relative to that within the senses


def with_seed_senses(state: State, supports: Sequence[Support]) -> State:
    seeds = np.array(sorted(set(state.given.seeds.values())), np.int64)
    return replace(state, senses=tuple(_senses(supports, seeds, state.pool.hits)))


def _senses(supports: Sequence[Support], seeds: Ints, hits: Floats) -> list[list[int]]:
    """The seeds' rows, in one group or, where they clearly fall apart, in two with the larger first."""
    if len(seeds) < _FEWEST_SEEDS:
        return [seeds.tolist()]
    # A very common name keeps company with everything.
    company = (
        np.array([_company(supports, row, len(hits)) for row in seeds[:_MOST_SEEDS].tolist()]) / (hits + 3) ** 0.25
    )
    known = np.flatnonzero((company > 0).sum(axis=1) >= _LEAST_COMPANY)
    if len(known) < _FEWEST_SEEDS:
        return [seeds.tolist()]
    unit = company[known] / np.linalg.norm(company[known], axis=1, keepdims=True)
    likeness = unit @ unit.T
    groups = [[number] for number in range(len(known))]
    while len(groups) > 2:
        pairs = [
            (likeness[np.ix_(a, b)].mean(), -i, -j) for i, a in enumerate(groups) for j, b in enumerate(groups[:i])
        ]
        _, later, earlier = max(pairs)
        groups[-earlier] += groups.pop(-later)
    groups.sort(key=len, reverse=True)
    # Where one seed is ambiguous and another wrong, clustering may set the ambiguous one apart.
    alone = [
        [[other for other in range(len(known)) if other != one], [one]]
        for one in np.argsort(likeness.sum(axis=1)).tolist()
    ]
    for split in (groups, *alone[:2]):
        within = np.mean([likeness[a, b] for group in split for a in group for b in group if a < b])
        between = likeness[np.ix_(*split)]
        if within >= _CLOSE and (np.median(between) if split is groups else between.max()) <= _APART * within:
            odd = seeds[known[split[1]]].tolist()
            return [[row for row in seeds.tolist() if row not in odd], odd]
    return [seeds.tolist()]


def _company(supports: Sequence[Support], row: int, names: int) -> Floats:
    company = np.zeros(names)
    for support in supports:
        if support.kind.family in (Family.SIBLINGS, Family.QUERIES):
            holds = support.mass(np.arange(names) == row)[support.patterns]
            company += sum_by(support.rows, holds * support.shares / np.sqrt(support.sizes), names)
    return np.sqrt(company)
