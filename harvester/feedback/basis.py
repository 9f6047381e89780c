"""A list as it was before any mark corrected it. It is kept with the class, so a rerank need not harvest again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from harvester.arrays import Floats, Ints, Mask
from harvester.model.feedback import Description, Source
from harvester.model.harvest import Completeness, Harvest
from harvester.vectors.table import unit_rows

SIGNALS = "signals"  # the view whose columns are scores of different scales; the others are embeddings
VIEW_SCALE = 50  # a view is stored in bytes, as multiples of its inverse
_DIMENSIONS = 48
_AXIS_ROWS = 1500  # from which a view's principal axes are found
_MOST_DEVIATIONS, _LEAST_DEVIATION = 4, 0.05


class Held(NamedTuple):
    """An earlier member that stays in the list, though the marks took it below the cut of this harvest."""

    corrected: float  # the confidence that the marks gave it then
    listed: float  # and the one with which it stays


@dataclass(frozen=True)
class Basis:
    # One entry for each row:
    names: Sequence[str]
    confidence: Floats
    accepted: Mask
    views: Mapping[str, Ints]

    sources: Sequence[Source]
    completeness: Completeness | None
    examples: Sequence[str] = ()  # the marked names from which the harvest itself learned
    sought: Sequence[str] = ()  # the other accepted names, which have a row if they occur at all
    held: Mapping[str, Held] = field(default_factory=dict)  # by name

    @staticmethod
    def of(
        harvest: Harvest, description: Description, examples: Sequence[str] = (), sought: Sequence[str] = ()
    ) -> Basis:
        rows = harvest.candidates
        confidence = np.array([row.confidence for row in rows])
        return Basis(
            [row.name for row in rows],
            confidence,
            np.array([row.accepted for row in rows], bool),
            {name: _condensed(name, view, confidence) for name, view in description.views.items() if view.any()},
            description.sources,
            harvest.completeness,
            examples,
            sought,
        )

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in reversed(list(enumerate(self.names)))}

    @cached_property
    def is_given(self) -> Mask:
        """Seeds, accepted examples and the rows of trusted sources, which are certain."""
        return np.asarray(self.confidence >= 1)

    @cached_property
    def found(self) -> int:
        """How many rows the harvest accepted besides those."""
        return int(np.count_nonzero(self.accepted & ~self.is_given))

    def to_bytes(self) -> bytes:
        """All but the sources, which are stored apart."""
        views = {name: view.tobytes() for name, view in self.views.items()}
        rows = self.names, self.confidence.tolist(), self.accepted.tolist(), views
        completeness = self.completeness and astuple(self.completeness)
        return msgpack.encode([*rows, completeness, self.examples, self.sought, *self.held.items()])

    @staticmethod
    def from_bytes(packed: bytes, sources: Sequence[Source]) -> Basis:
        names, confidence, accepted, views, completeness, examples, sought, *held = msgpack.decode(packed)
        return Basis(
            names,
            np.array(confidence, float),
            np.array(accepted, bool),
            {name: np.frombuffer(view, np.int8).reshape(len(names), -1) for name, view in views.items()},
            sources,
            completeness and Completeness(*completeness),
            examples,
            sought,
            {name: Held(*confidences) for name, confidences in held},
        )


def _condensed(name: str, view: Floats, confidence: Floats) -> Ints:
    """The few directions in which the likely members differ most from one another."""
    is_known = np.asarray(view.any(axis=1))
    weights = ((confidence + 1e-4) * is_known).astype(np.float32)
    weights /= weights.sum()
    view = (view - weights @ view) * is_known[:, None]
    if name == SIGNALS:
        view /= np.sqrt(weights @ view**2) + _LEAST_DEVIATION
        view = view.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) / np.float32(np.sqrt(view.shape[1]))
    typical = view[np.searchsorted(np.cumsum(weights), (np.arange(_AXIS_ROWS) + 0.5) / _AXIS_ROWS)]
    view = view @ np.linalg.eigh(typical.T @ typical)[1][:, -_DIMENSIONS:]
    view = view if name == SIGNALS else unit_rows(view)
    return np.asarray((view * VIEW_SCALE).round().clip(-127, 127).astype(np.int8))
