"""The names that one sweep judges, each with a sample of its mentions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, offsets_of, rank_in_run, spread
from harvester.index.corpus import Corpus
from harvester.index.lexicon.table import Lexicon
from harvester.index.search import Matches
from harvester.names.detector import KINDS
from harvester.text.tokens import Phrase

_MENTIONS = 8  # of one name
_OF_MENTIONS = ("starts", "probabilities")


@dataclass(frozen=True)
class Candidates:
    """Every one of them occurs in the corpus. The detector's figures are zero for a name that it never marked."""

    keys: Keys
    lengths: Ints
    hits: Ints
    documents: Ints
    mass: Floats
    peak: Floats
    confidence: Floats
    kinds: Floats
    stands_for: Floats  # how many names of the lexicon: more than 1 for one that was drawn at random
    counts: Ints  # of its sampled mentions
    # One entry for each sampled mention, in order of name:
    starts: Ints
    probabilities: Floats

    @staticmethod
    def from_lexicon(lexicon: Lexicon, rows: Ints, stands_for: Floats | float = 1.0) -> Candidates:
        mentions, owners = lexicon.mentions(rows)
        kept = rank_in_run(owners) < _MENTIONS
        return Candidates(
            keys=lexicon.keys[rows],
            lengths=lexicon.lengths[rows].astype(np.int64),
            hits=lexicon.hits[rows],
            documents=lexicon.documents[rows],
            mass=lexicon.mass[rows],
            peak=lexicon.peak[rows],
            confidence=lexicon.confidence[rows],
            kinds=lexicon.kinds[rows],
            stands_for=np.full(len(rows), stands_for, np.float32),
            counts=np.bincount(owners[kept], minlength=len(rows)),
            starts=lexicon.mention_starts[mentions[kept]].astype(np.int64),
            probabilities=lexicon.mention_probabilities[mentions[kept]],
        )

    @staticmethod
    def from_phrases(corpus: Corpus, keys: Keys, phrases: Sequence[Phrase]) -> Candidates:
        """Those of the phrases that occur."""
        matches = Matches(corpus, phrases)
        owners, starts = matches.sample(_MENTIONS)
        counts = np.bincount(owners, minlength=len(keys))
        seen = counts > 0
        hits, zeros = matches.counts.sum(axis=1)[seen], np.zeros(int(seen.sum()), np.float32)
        kinds = np.full((len(zeros), len(KINDS)), 1 / len(KINDS), np.float32)
        return Candidates(
            *(keys[seen], matches.lengths[seen], hits, hits, zeros, zeros, zeros, kinds, zeros + 1, counts[seen]),
            *(starts, np.zeros(len(starts), np.float32)),
        )

    def __len__(self) -> int:
        return len(self.keys)

    def joined(self, other: Candidates) -> Candidates:
        return Candidates(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

    def take(self, rows: Ints) -> Candidates:
        mentions = spread(self.firsts[rows], self.counts[rows])[0]
        return Candidates(*(getattr(self, f.name)[mentions if f.name in _OF_MENTIONS else rows] for f in fields(self)))

    def rows_of(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        return self._table.rows_of(keys)

    @cached_property
    def owners(self) -> Ints:
        """The row of each mention."""
        return np.arange(len(self)).repeat(self.counts)

    @cached_property
    def ends(self) -> Ints:
        return np.asarray(self.starts + self.lengths.take(self.owners))

    @cached_property
    def firsts(self) -> Ints:
        """Each name's first mention."""
        return offsets_of(self.counts)[:-1]

    @cached_property
    def _table(self) -> HashTable:
        return HashTable(self.keys)
