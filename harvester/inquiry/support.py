"""Findings set against what is believed: how well each source agrees with the members."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, Mask, max_by, sum_by
from harvester.inquiry.findings import Findings
from harvester.inquiry.state import Inquiry


class Support:
    """One entry for each sighting of a pooled name. A name's own weight never counts towards its sources' credit."""

    def __init__(self, inquiry: Inquiry, findings: Findings) -> None:
        self.findings = findings
        self._inquiry = inquiry
        self.count = len(inquiry.pool)
        rows = inquiry.pool.rows_of(findings.found.keys)
        pooled = np.flatnonzero(rows >= 0)
        self.found = findings.found.where(pooled)
        self.rows: Ints = rows.take(pooled)
        self.unpooled: Mask = rows < 0  # for each name that was found
        self.sources, self.shares = self.found.sources, self.found.shares

    def of_source(self, values: Floats | float) -> Floats:
        return self.findings.each(values).take(self.sources)

    def mass(self, weights: Floats) -> Floats:
        """For each source, the weight of the names in it."""
        return sum_by(self.sources, self.shares * weights.take(self.rows), len(self.findings.sizes))

    def others(self, weights: Floats) -> Floats:
        """For each sighting, the weight of the other names in its source."""
        own = self.shares * weights.take(self.rows)
        return np.asarray(np.maximum(sum_by(self.sources, own, 0).take(self.sources) - own, 0))

    @cached_property
    def sizes(self) -> Floats:
        return np.maximum(self.of_source(self.findings.sizes), 1)

    @cached_property
    def members(self) -> Floats:
        members = self.others(self._inquiry.members)
        return np.asarray(members * self.innocence)

    @cached_property
    def innocence(self) -> Floats | float:
        """Below 1 where the source also gave names that the user rejected."""
        if not self._inquiry.rejected.any():
            return 1.0
        right = self.others(self._inquiry.anchors) + 0.2 * self.others(self._inquiry.members) + 0.5
        return np.asarray(right / (right + self.others(self._inquiry.rejected)))

    @cached_property
    def precision(self) -> Floats:
        return np.asarray(np.minimum(self.members / (self.sizes + 0.5), 1))

    @cached_property
    def strength(self) -> Floats:
        """How much each sighting says, on the scale of one clean list."""
        said = self.precision * self.members / (self.members + 1) + self.of_source(self.findings.priors)
        return np.asarray(self.shares * (said + 0.1 * self.of_source(self.findings.topics)))

    def total(self, values: Floats) -> Floats:
        return sum_by(self.rows, values * self.shares, self.count)

    def best(self, values: Floats) -> Floats:
        return max_by(self.rows, values * self.shares, self.count)
