"""Names with their confidences: what the bootstrap ends with, and all that the results are made from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Keys, Mask
from harvester.state.findings import Findings
from harvester.state.snapshot import State
from harvester.state.support import Support
from harvester.state.table import NameTable


@dataclass(frozen=True)
class RankedNames:
    """The pool's names come first in the table, in the same rows, and any others after them."""

    state: State  # as the last round left it: the index, the class's labels, and the user's seeds and marks
    table: NameTable
    confidence: Floats
    log_odds: Floats  # the ranker's own, before calibration and marks; NaN for a name that it never saw
    scores: Mapping[str, Floats]  # those that `why` shows; NaN where one was not measured
    supports: Sequence[Support]  # the sightings of the names, from which their evidence is quoted
    proposed: Keys  # every name that an extractor gave, whether or not it has a row
    boundary: float = 1.0  # the confidence at which a sweep found that the class ends
    unlisted: float | None = None  # how many members a sweep expects among the names that have no row
    openness: float = 0.0  # the chance, as a sweep judged it, that the class is an open one
    views: Callable[[Keys], Mapping[str, Floats]] | None = None  # what a sweep knew of some names, for marks to use

    @cached_property
    def is_swept(self) -> Mask:
        """The names that a sweep judged, and the ranker never saw."""
        return np.asarray(np.isnan(self.log_odds) & (self.unlisted is not None))

    def extended(self, names: NameTable, findings: Sequence[Findings] = ()) -> RankedNames:
        """With new names, at no confidence, and with more findings about any of the names.

        A new name also gets the sightings that the rounds passed over.
        """
        table = self.table.joined(names)

        def padded(values: Floats, filler: float) -> Floats:
            return np.append(values, np.full(len(names), filler))

        earlier = [Support(each.findings, table, each.beliefs.padded(len(table))) for each in self.supports]
        beliefs = self.state.beliefs.padded(len(table))
        return replace(
            self,
            table=table,
            confidence=padded(self.confidence, 0.0),
            log_odds=padded(self.log_odds, np.nan),
            scores={name: padded(values, np.nan) for name, values in self.scores.items()},
            supports=[*earlier, *(Support(each, table, beliefs) for each in findings)],
        )
