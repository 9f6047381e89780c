"""Runs a harvest's assessors together, and holds them to the signals that they declare."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.assessors.base import Assessor
from harvester.index import Index
from harvester.model.errors import UsageError
from harvester.state import Findings, Kind, NameTable, State, Support


@dataclass(frozen=True)
class Assessment:
    """Of the whole pool, in one round."""

    supports: Sequence[Support] = ()
    signals: Mapping[str, Floats] = field(default_factory=dict)  # every declared one; zero where it was not measured
    scores: Mapping[str, Floats] = field(default_factory=dict)  # the measured ones that are fit to be shown


class Panel:
    def __init__(
        self, index: Index, assessors: Sequence[type[Assessor]], kinds: Sequence[Kind], left_out: Collection[str]
    ) -> None:
        self._assessors = [assessor(index) for assessor in assessors]
        self._declared = {assessor.name: dict.fromkeys(assessor.signals(kinds)) for assessor in assessors}
        self._left_out = left_out

    def assess(self, state: State, findings: Sequence[Findings]) -> Assessment:
        if not len(state.pool):
            return Assessment()
        supports = [state.support(each) for each in findings]
        measured: dict[str, Floats] = {}
        for assessor in self._assessors:
            for signal, values in assessor.assess(state, supports).items():
                if signal not in self._declared[assessor.name]:
                    raise UsageError(f"The assessor {assessor.name!r} gave {signal!r}, which its `signals` omits.")
                values = _checked(assessor, values, state.pool)
                # To the ranker, zero is a low score. An assessor that is left out gives every name the same one.
                measured[signal] = np.full_like(values, values.mean()) if assessor.name in self._left_out else values
        zeros = np.zeros(len(state.pool))
        signals = {signal: measured.get(signal, zeros) for declared in self._declared.values() for signal in declared}
        return Assessment(supports, signals, {name: values for name, values in measured.items() if "." not in name})

    def log_odds(self, state: State, names: NameTable) -> dict[str, Floats]:
        """What each assessor that has a say of its own adds to the ranker's log odds."""
        heard = [each for each in self._assessors if each.name not in self._left_out and len(names)]
        said = ((assessor, assessor.log_odds(state, names)) for assessor in heard)
        return {assessor.name: _checked(assessor, values, names) for assessor, values in said if values is not None}

    def likeness(self, state: State, rows: Ints) -> Floats:
        """Between every pooled name and each of these, on average over the assessors that compare names."""
        views = [view for assessor in self._assessors if (view := assessor.likeness(state, rows)) is not None]
        return np.asarray(np.mean(views, axis=0)) if views else np.zeros((len(state.pool), len(rows)))


def _checked(assessor: Assessor, values: Floats, names: NameTable) -> Floats:
    values = np.asarray(values, float)
    if values.shape != (len(names),):
        raise UsageError(f"The assessor {assessor.name!r} gave {values.size:,} values for {len(names):,} names.")
    if np.isnan(values).any():
        name = names.names[int(np.isnan(values).argmax())]
        raise UsageError(f"The assessor {assessor.name!r} gave no number for {name!r}. Give 0 for no opinion.")
    return values
