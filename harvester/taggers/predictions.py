"""What a class's tagger says of listed names, and which other names it finds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Floats, Ints, Mask
from harvester.index import Index
from harvester.sequence.chain import Chain
from harvester.sequence.observations import Observations
from harvester.taggers.classes import TrainingSet
from harvester.taggers.occurrences import Occurrences, Windows, sample_occurrences
from harvester.text import traits as t
from harvester.text.phrases import has

_FOLDS = 3
_PASSAGES, _REACH = 3000, 40  # how much is tagged in search of new names: so many windows, this far to each side
_LEAST_CONFIDENCE = 0.3
_LONGEST_NAME = 8


@dataclass(frozen=True, slots=True)
class Predictions:
    """A row for each occurrence."""

    names: Ints  # ascending
    starts: Ints  # in the corpus
    ends: Ints
    whole: Mask
    chances: Floats  # that just this span is a member
    counts: Ints  # of occurrences, for each name
    readings: list[tuple[int, str]]  # a name, and what the tagger marked in its place

    def joined(self, other: Predictions) -> Predictions:
        """With the other's names numbered after these."""
        columns = ("starts", "ends", "whole", "chances", "counts")
        both = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in columns}
        return Predictions(np.concatenate([self.names, other.names + len(self.counts)]), **both, readings=self.readings)


def predict(chain: Chain, seen: Observations, occurrences: Occurrences, names: int) -> Predictions:
    return _collect(occurrences, _chances(chain, seen, occurrences), names, [])


def predict_held_out(index: Index, examples: TrainingSet, names: int) -> Predictions:
    """On the training set's first names, each judged by a model that was trained without it."""
    occurrences = examples.occurrences
    folds = np.arange(occurrences.names.max() + 1) % _FOLDS
    chances = np.zeros(len(occurrences.names))
    readings = []
    for fold in range(_FOLDS):
        chain, own = examples.train(folds == fold), (folds[occurrences.names] == fold) & (occurrences.names < names)
        chances[own] = _chances(chain, examples.seen, occurrences)[own]
        starts, ends, _ = _marked(chain, examples.seen, occurrences.windows)
        at = occurrences.windows.text.sequences[starts]
        overlaps = (starts < occurrences.ends[at]) & (ends > occurrences.starts[at])
        differs = own[at] & overlaps & ((starts != occurrences.starts[at]) | (ends != occurrences.ends[at]))
        texts = _texts(index, occurrences.windows, starts[differs], ends[differs])
        readings += list(zip(occurrences.names[at[differs]].tolist(), texts, strict=True))
    return _collect(occurrences, chances, names, readings)


def discover(index: Index, examples: TrainingSet, chain: Chain, members: Sequence[str]) -> list[str]:
    """The names that the tagger marks near members, the best supported first."""
    corpus = index.main
    near = sample_occurrences(index, members, np.full(len(members), max(_PASSAGES // max(len(members), 1), 1)))
    positions = np.unique(near.windows.positions[near.starts])
    first, last = corpus.bounds(corpus.passage_at(positions))
    first, last = np.maximum(positions - _REACH, first), np.minimum(positions + _REACH, last)
    apart = np.append(True, first[1:] > last[:-1])  # windows that overlap become one
    windows = Windows.of(corpus, first[apart], last[np.roll(apart, -1)])
    starts, ends, confidences = _marked(chain, examples.features.observe(windows.text), windows)
    support: dict[str, list[float]] = defaultdict(list)
    for name, confidence in zip(_texts(index, windows, starts, ends), confidences.tolist(), strict=True):
        support[name].append(confidence)
    return sorted(support, key=lambda name: (-round(sum(support[name]), 4), name))


def _chances(chain: Chain, seen: Observations, occurrences: Occurrences) -> Floats:
    path = occurrences.path(chain.states)
    return chain.posterior(seen).span_probabilities(occurrences.starts, occurrences.ends, path, chain.states.joins)


def _collect(occurrences: Occurrences, chances: Floats, names: int, readings: list[tuple[int, str]]) -> Predictions:
    kept, positions = occurrences.names < names, occurrences.windows.positions
    owners, starts, ends = (
        occurrences.names[kept],
        positions[occurrences.starts[kept]],
        positions[occurrences.ends[kept] - 1] + 1,
    )
    return Predictions(
        owners, starts, ends, occurrences.whole[kept], chances[kept], np.bincount(owners, minlength=names), readings
    )


def _marked(chain: Chain, seen: Observations, windows: Windows) -> tuple[Ints, Ints, Floats]:
    """The spans that could be names: short, fairly sure, and with a word at each end."""
    spans = chain.decode(seen)
    starts, ends = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
    confidences, is_word = np.array([span.confidence for span in spans]), has(windows.traits, t.INSIDE)
    is_word &= ~has(windows.traits, t.LINKING)
    kept = (confidences >= _LEAST_CONFIDENCE) & (ends - starts <= _LONGEST_NAME) & is_word[starts] & is_word[ends - 1]
    return starts[kept], ends[kept], confidences[kept]


def _texts(index: Index, windows: Windows, starts: Ints, ends: Ints) -> list[str]:
    return index.main.texts(windows.positions[starts], windows.positions[ends - 1] + 1)
