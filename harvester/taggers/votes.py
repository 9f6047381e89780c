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
from harvester.taggers.classes import Lesson
from harvester.taggers.sightings import Sightings, Stretches, sight
from harvester.text import traits as t
from harvester.text.phrases import has

_FOLDS = 3
_PASSAGES, _REACH = 3000, 40  # how much is tagged in search of new names: so many stretches, this far to each side
_LEAST_CONFIDENCE = 0.3
_LONGEST_NAME = 8


@dataclass(frozen=True, slots=True)
class Votes:
    """A row for each sighting."""

    names: Ints  # ascending
    starts: Ints  # in the corpus
    ends: Ints
    whole: Mask
    chances: Floats  # that just this span is a member
    counts: Ints  # of sightings, for each name
    readings: list[tuple[int, str]]  # a name, and what the tagger marked in its place

    def joined(self, other: Votes) -> Votes:
        """With the other's names numbered after these."""
        columns = ("starts", "ends", "whole", "chances", "counts")
        both = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in columns}
        return Votes(np.concatenate([self.names, other.names + len(self.counts)]), **both, readings=self.readings)


def vote(chain: Chain, seen: Observations, sightings: Sightings, names: int) -> Votes:
    return _collect(sightings, _chances(chain, seen, sightings), names, [])


def vote_unseen(index: Index, lesson: Lesson, names: int) -> Votes:
    """On the lesson's first names, each judged by a model that was trained without it."""
    sightings = lesson.sightings
    folds = np.arange(sightings.names.max() + 1) % _FOLDS
    chances = np.zeros(len(sightings.names))
    readings = []
    for fold in range(_FOLDS):
        chain, own = lesson.train(folds == fold), (folds[sightings.names] == fold) & (sightings.names < names)
        chances[own] = _chances(chain, lesson.seen, sightings)[own]
        starts, ends, _ = _marked(chain, lesson.seen, sightings.stretches)
        at = sightings.stretches.text.sequences[starts]
        overlaps = (starts < sightings.ends[at]) & (ends > sightings.starts[at])
        differs = own[at] & overlaps & ((starts != sightings.starts[at]) | (ends != sightings.ends[at]))
        texts = _texts(index, sightings.stretches, starts[differs], ends[differs])
        readings += list(zip(sightings.names[at[differs]].tolist(), texts, strict=True))
    return _collect(sightings, chances, names, readings)


def discover(index: Index, lesson: Lesson, chain: Chain, members: Sequence[str]) -> list[str]:
    """The names that the tagger marks near members, the best supported first."""
    corpus = index.main
    near = sight(index, members, np.full(len(members), max(_PASSAGES // max(len(members), 1), 1)))
    positions = np.unique(near.stretches.positions[near.starts])
    first, last = corpus.bounds(corpus.passage_at(positions))
    first, last = np.maximum(positions - _REACH, first), np.minimum(positions + _REACH, last)
    apart = np.append(True, first[1:] > last[:-1])  # stretches that overlap become one
    stretches = Stretches.of(corpus, first[apart], last[np.roll(apart, -1)])
    starts, ends, confidences = _marked(chain, lesson.features.observe(stretches.text), stretches)
    support: dict[str, list[float]] = defaultdict(list)
    for name, confidence in zip(_texts(index, stretches, starts, ends), confidences.tolist(), strict=True):
        support[name].append(confidence)
    return sorted(support, key=lambda name: (-round(sum(support[name]), 4), name))


def _chances(chain: Chain, seen: Observations, sightings: Sightings) -> Floats:
    path = sightings.path(chain.states)
    return chain.posterior(seen).span_probabilities(sightings.starts, sightings.ends, path, chain.states.joins)


def _collect(sightings: Sightings, chances: Floats, names: int, readings: list[tuple[int, str]]) -> Votes:
    kept, positions = sightings.names < names, sightings.stretches.positions
    owners, starts, ends = (
        sightings.names[kept],
        positions[sightings.starts[kept]],
        positions[sightings.ends[kept] - 1] + 1,
    )
    return Votes(
        owners, starts, ends, sightings.whole[kept], chances[kept], np.bincount(owners, minlength=names), readings
    )


def _marked(chain: Chain, seen: Observations, stretches: Stretches) -> tuple[Ints, Ints, Floats]:
    """The spans that could be names: short, fairly sure, and with a word at each end."""
    spans = chain.decode(seen)
    starts, ends = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
    confidences, is_word = np.array([span.confidence for span in spans]), has(stretches.traits, t.INSIDE)
    is_word &= ~has(stretches.traits, t.LINKING)
    kept = (confidences >= _LEAST_CONFIDENCE) & (ends - starts <= _LONGEST_NAME) & is_word[starts] & is_word[ends - 1]
    return starts[kept], ends[kept], confidences[kept]


def _texts(index: Index, stretches: Stretches, starts: Ints, ends: Ints) -> list[str]:
    return index.main.texts(stretches.positions[starts], stretches.positions[ends - 1] + 1)
