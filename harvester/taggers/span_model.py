"""Whether a span is a member of one class: log-linear in its words, its neighbours and their pretrained vectors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, locate, mix, offsets_of, pick, spread
from harvester.learning import logit, sigmoid
from harvester.taggers.readings import Readings, Spans
from harvester.text import traits as t
from harvester.text.spelling import hash_text
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


_NAME_SIZE, _WORD_SIZE = 256, 48  # dimensions of the vector of the name, and of each other vector
_NEARBY = 6  # tokens on each side whose vectors are summed
_LONGEST_COUNTED = 6  # tokens
_UNREAD = 0.005  # the probability that stands in where the detector passed over a span
_AFFIX = 3  # letters
_SHAPE_TRAITS = t.CAPITAL | t.UPPER | t.NUMBER | t.PUNCTUATION | t.STOP | t.PLURAL | t.INITIAL
_SPANS_AT_ONCE = 20_000


class Signals(NamedTuple):
    """A row for each span."""

    vectors: Floats
    measures: Floats  # what the detector says
    features: Keys  # hashes


class SpanSignals:
    def __init__(self, readings: Readings) -> None:
        self._readings, spellings = readings, readings.text.spellings
        self._vectors = load_vectors().embed(spellings, _NAME_SIZE)
        self._prefixes, self._suffixes = (
            np.array([hash_text(form[part].lower()) for form in spellings], np.uint64)[readings.text.forms]
            for part in (slice(_AFFIX), slice(-_AFFIX, None))
        )
        self._sequences = readings.text.sequences

    def of(self, spans: Spans) -> Signals:
        starts, ends, text = spans.starts, spans.ends, self._readings.text
        opening, closing = text.starts[self._sequences[starts]], text.starts[self._sequences[starts] + 1]

        def vector(firsts: Ints, lasts: Ints, size: int = _WORD_SIZE) -> Floats:
            firsts = firsts.clip(opening, closing)
            return np.asarray(self._counts(firsts, lasts.clip(firsts, closing)) @ self._vectors[:, :size])

        vectors = [
            vector(starts, ends, _NAME_SIZE),
            vector(ends - 1, ends),
            vector(starts - 1, starts),
            vector(ends, ends + 1),
            vector(starts - _NEARBY, starts) + vector(ends, ends + _NEARBY),
        ]
        rivals = self._readings.within_longer(spans)
        measures = [logit(spans.probabilities.clip(_UNREAD, 1 - _UNREAD)), spans.probabilities, rivals]
        measures += list(np.log(spans.kinds.T + _UNREAD))
        features = self._features(spans, opening, closing)
        return Signals(np.hstack(list(map(unit_rows, vectors))), np.array(measures, np.float32).T, features)

    def _counts(self, starts: Ints, ends: Ints) -> csr_array:
        """Ranges of tokens by the spellings in them."""
        from scipy.sparse import csr_array

        forms = self._readings.text.forms[spread(starts, ends - starts)[0]]
        parts = np.ones(len(forms), np.float32), forms, offsets_of(ends - starts)
        return csr_array(parts, (len(starts), len(self._vectors)))

    def _features(self, spans: Spans, opening: Ints, closing: Ints) -> Keys:
        starts, lasts, readings = spans.starts, spans.ends - 1, self._readings

        def beside(values: Keys, places: Ints) -> Keys:
            return np.where((places >= opening) & (places < closing), values.take(places, mode="clip"), 0)

        shapes = (readings.traits & _SHAPE_TRAITS).astype(np.uint64) + 1
        before, earlier, after, later = (
            beside(readings.words, places) for places in (starts - 1, starts - 2, lasts + 1, lasts + 2)
        )
        shape_before, shape_after = beside(shapes, starts - 1), beside(shapes, lasts + 1)
        length = np.minimum(spans.ends - starts, _LONGEST_COUNTED).astype(np.uint64)
        columns = [
            *(before, earlier, after, later, mix(earlier) + before, mix(after) + later, mix(before) + after),
            *(readings.words[starts], readings.words[lasts], self._prefixes[starts], self._suffixes[lasts]),
            *(length, mix(shapes[starts]) + (length > 1), shapes[lasts]),
            *(mix(shape_before) + shapes[starts], mix(shape_after) + shapes[lasts]),
        ]
        return mix(mix(np.column_stack(columns)) + np.arange(len(columns), dtype=np.uint64))


@dataclass(frozen=True)
class SpanModel:
    dense: Floats  # the weights of the vectors, and then of the measures
    features: Keys  # in order
    weights: Floats  # of those features
    intercept: float
    usual: float  # the share of all names that are members

    def probabilities(self, readings: Readings, spans: Spans) -> Floats:
        signals, logits = SpanSignals(readings), np.empty(len(spans.starts))
        for rows in np.array_split(np.arange(len(logits)), len(logits) // _SPANS_AT_ONCE + 1):
            vectors, measures, features = signals.of(spans.where(rows))
            logits[rows] = np.hstack([vectors, measures]) @ self.dense
            logits[rows] += pick(self.weights, locate(self.features, features)).sum(axis=1)
        return sigmoid(logits + self.intercept)

    def arrays(self) -> dict[str, Floats]:
        parts = {"dense": self.dense, "features": self.features, "weights": self.weights}
        return parts | {"intercept": np.array(self.intercept), "usual": np.array(self.usual)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> SpanModel:
        weights = arrays["weights"].reshape(arrays["features"].shape)
        return cls(arrays["dense"], arrays["features"], weights, float(arrays["intercept"]), float(arrays["usual"]))
