"""Occurrences of names in the index, cut out with their neighbours as text for a tagger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Keys, Mask, offsets_of, rank_in_run, spread
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.index.variants import ANY_VARIANT, CAPITALISED
from harvester.sequence.states import States
from harvester.taggers.text import Gap, Text
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import name_phrase

_REACH = 5  # tokens on each side
_LONGEST_SPAN = 65_536


@dataclass(frozen=True, slots=True)
class Windows:
    """Stretches of the corpus, each a sequence."""

    text: Text
    positions: Ints  # of each token in the corpus
    words: Keys
    traits: Ints

    @classmethod
    def of(cls, corpus: Corpus, starts: Ints, ends: Ints) -> Windows:
        positions, owners = spread(starts, ends - starts)
        _, examples, forms = np.unique(corpus.forms(positions), return_index=True, return_inverse=True)
        words, bits = corpus.tokens(positions)
        gaps, documents = np.where(has(bits, t.GLUED), Gap.NONE, Gap.SPACE), corpus.document_at(starts)[owners]
        text = Text(corpus.spellings(positions[examples]), forms, gaps, documents, offsets_of(ends - starts))
        return cls(text, positions, words, bits)


@dataclass(frozen=True, slots=True)
class Occurrences:
    """One occurrence of a name in each window."""

    windows: Windows
    names: Ints  # which of the names asked for, ascending
    starts: Ints  # tokens of the windows
    ends: Ints

    @property
    def whole(self) -> Mask:
        """False where a capitalised name runs on into more capitals, and so may be part of another."""
        bits, edges = self.windows.traits, self.windows.text.starts
        proper = np.append(has(bits, t.CAPITAL) & has(bits, t.INSIDE), False)
        before = (self.starts > edges[:-1]) & proper[self.starts - 1]
        return np.asarray(~(proper[self.starts] & (before | ((self.ends < edges[1:]) & proper[self.ends]))))

    def path(self, states: States) -> Ints:
        """The states that the sampled names have as spans of the first label, end to end."""
        return states.of_spans(self.starts, self.ends, np.zeros(len(self.starts), np.int64))


def find_occurrences(index: Index, names: Sequence[str], limit: int) -> tuple[Ints, Ints, Ints]:
    """Which name, and where it starts and ends, drawn at random. A name with a capital is found only with one."""
    phrases = [name_phrase(name, index.language) for name in names]
    proper = np.array([name[:1].isupper() for name in names], bool) & (index.main is index.documents)
    matches = Matches(index.main, phrases)
    owners, positions = matches.sample(limit, np.where(proper, CAPITALISED, ANY_VARIANT))
    return owners, positions, positions + matches.lengths[owners]


def span_ids(starts: Ints, ends: Ints) -> Ints:
    """One number for each span of the corpus."""
    return np.asarray(starts.astype(np.int64) * _LONGEST_SPAN + ends - starts)


def sample_occurrences(index: Index, names: Sequence[str], limits: Ints, without: Ints | None = None) -> Occurrences:
    """At most so many occurrences of each name, passing over those whose `span_ids` are in `without`."""
    corpus = index.main
    owners, positions, ends = find_occurrences(index, names, int(limits.max(initial=1)))
    kept = np.flatnonzero(~np.isin(span_ids(positions, ends), () if without is None else without))
    kept = kept[rank_in_run(owners[kept]) < limits[owners[kept]]]
    owners, positions, lengths = owners[kept], positions[kept], (ends - positions)[kept]
    first, last = corpus.bounds(corpus.passage_at(positions))
    first, last = np.maximum(positions - _REACH, first), np.minimum(positions + lengths + _REACH, last)
    windows = Windows.of(corpus, first, last)
    starts = windows.text.starts[:-1] + positions - first
    return Occurrences(windows, owners, starts, starts + lengths)
