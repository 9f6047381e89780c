"""Findings set against what is believed: how well each pattern agrees with the members."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, Mask, max_by, sum_by
from harvester.state.beliefs import Beliefs
from harvester.state.findings import Findings
from harvester.state.table import NameTable
from harvester.text import traits as t
from harvester.text.phrases import has

_MEMBER_DEFENCE = 0.2  # how far a member speaks for a pattern that gave a rejected name, against a seed
_RELEVANCE_WEIGHT = 0.1  # of standing on a page about the class, against a clean list


class Support:
    """One entry for each sighting of a pooled name. A name's own weight never counts towards its patterns' credit."""

    def __init__(self, findings: Findings, names: NameTable, beliefs: Beliefs) -> None:
        self.findings, self.kind, self.beliefs = findings, findings.kind, beliefs
        self.count = len(names)
        rows = names.rows_of(findings.keys, has(findings.last_traits, t.CAPITAL))
        pooled = np.flatnonzero(rows >= 0)
        self.found = findings.found.where(pooled)
        self.rows: Ints = rows.take(pooled)
        self.unpooled: Mask = rows < 0  # for each name that was found
        self.patterns, self.shares = self.found.patterns, self.found.shares

    def of_pattern(self, values: Floats | float) -> Floats:
        return self.findings.each(values).take(self.patterns)

    def mass(self, weights: Floats) -> Floats:
        """For each pattern, the weight of the names in it."""
        return sum_by(self.patterns, self.shares * weights.take(self.rows), len(self.findings.sizes))

    def others(self, weights: Floats) -> Floats:
        """For each sighting, the weight of the other names in its pattern."""
        own = self.shares * weights.take(self.rows)
        return np.asarray(np.maximum(sum_by(self.patterns, own, 0).take(self.patterns) - own, 0))

    @cached_property
    def sizes(self) -> Floats:
        return np.maximum(self.of_pattern(self.findings.sizes), 1)

    @cached_property
    def members(self) -> Floats:
        members = self.others(self.beliefs.members)
        return np.asarray(members * self.innocence)

    @cached_property
    def innocence(self) -> Floats | float:
        """Below 1 where the pattern also gave names that the user rejected."""
        if not self.beliefs.rejected.any():
            return 1.0
        right = self.others(self.beliefs.anchors) + _MEMBER_DEFENCE * self.others(self.beliefs.members) + 0.5
        return np.asarray(right / (right + self.others(self.beliefs.rejected)))

    @cached_property
    def precision(self) -> Floats:
        return np.asarray(np.minimum(self.members / (self.sizes + 0.5), 1))

    @cached_property
    def strength(self) -> Floats:
        """How much each sighting says, on the scale of one clean list."""
        said = self.precision * self.members / (self.members + 1) + self.priors
        return np.asarray(self.shares * (said + _RELEVANCE_WEIGHT * self.of_pattern(self.findings.relevance)))

    @cached_property
    def priors(self) -> Floats:
        return self.of_pattern(self.findings.priors)

    @cached_property
    def weights(self) -> Floats:
        return self.of_pattern(self.findings.weights)

    def total(self, values: Floats) -> Floats:
        """For each name, the sum over its sightings."""
        return sum_by(self.rows, values * self.shares, self.count)

    def best(self, values: Floats) -> Floats:
        return max_by(self.rows, values * self.shares, self.count)
