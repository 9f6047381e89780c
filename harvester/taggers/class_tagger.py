"""A tagger for one class, which marks its listed members and judges every other name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.sequence.states import Span
from harvester.sequence.storage import Stored
from harvester.taggers.features import Features
from harvester.taggers.members import ListedNames, is_part
from harvester.taggers.readings import Readings, Spans, joined
from harvester.taggers.span_model import SpanModel
from harvester.taggers.tagger import ChainTagger, Tagger
from harvester.taggers.text import Text

# A new name must be likely, or twice as likely as the usual name. That may be well below a half, because the model
# learns from a list that lacks many members.
_LEAST_NEW = 0.2
_LIKELY = 0.5


@dataclass(frozen=True)
class ClassTagger(Tagger):
    """Listed members have the confidence that they have on the list, and new ones the model's."""

    name: str
    members: Mapping[str, float]
    rejected: Sequence[str]
    model: SpanModel | ChainTagger | None  # files of the first release hold a CRF

    def list_alone(self) -> ClassTagger:
        return replace(self, model=None)

    def spans(self, text: Text) -> list[Span]:
        if not len(text.forms):
            return []
        readings = Readings.of(text, self.features.language)
        listed = self._list.find(readings)
        listed = listed.where(~is_part(readings, listed))
        new, chances = self._new_names(readings)
        spans = joined(listed, new)
        confidences = np.concatenate([self._list.confidences(readings.keys(listed)), chances])
        priorities = np.concatenate([1 + listed.ends - listed.starts, chances])
        # A rejected name has no confidence: it hides what lies within it, and is then dropped.
        rows = [row for row in _without_overlaps(spans, np.argsort(-priorities, kind="stable")) if confidences[row]]
        return [Span(int(spans.starts[row]), int(spans.ends[row]), self.name, float(confidences[row])) for row in rows]

    def _new_names(self, readings: Readings) -> tuple[Spans, Floats]:
        if isinstance(self.model, SpanModel):
            spans = readings.possible_names()
            chances = self.model.probabilities(readings, spans)
            kept = chances >= np.clip(2 * self.model.usual, _LEAST_NEW, _LIKELY)
        else:
            found = self.model.spans(readings.text) if self.model else []
            spans = readings.at(*np.array([span[:2] for span in found], np.int64).reshape(-1, 2).T)
            chances = np.array([span.confidence for span in found])
            kept = (chances >= _LIKELY) & readings.has_word(spans)
        return spans.where(kept), chances[kept]

    @cached_property
    def _list(self) -> ListedNames:
        return ListedNames(dict.fromkeys(self.rejected, 0.0) | dict(self.members), self.features.language)

    @classmethod
    def restored(cls, features: Features, stored: Stored) -> ClassTagger:
        chain, about, arrays = stored
        if chain:
            name, model = chain.states.labels[0], ChainTagger(features, chain)
            return cls(features, name, about["members"], about["rejected"], model)
        span_model = SpanModel.from_arrays(arrays) if arrays else None
        return cls(features, about["name"], about["members"], about["rejected"], span_model)

    def stored(self) -> Stored:
        about = {"name": self.name, "members": dict(self.members), "rejected": list(self.rejected)}
        if isinstance(self.model, ChainTagger):
            chain, own, arrays = self.model.stored()
            return Stored(chain, {**own, **about}, arrays)
        own = super().stored().about
        return Stored(None, {**own, **about}, self.model.arrays() if self.model else {})


def _without_overlaps(spans: Spans, order: Ints) -> list[int]:
    """The rows that overlap none that was taken before them, in order of position."""
    taken, kept = bytearray(int(spans.ends.max(initial=0))), []
    for row, start, end in zip(order.tolist(), spans.starts[order].tolist(), spans.ends[order].tolist(), strict=True):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, row))
    return [row for _, row in sorted(kept)]
