"""The tokens inside and round each sampled mention."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, Mask, distinct, mask_of, offsets_of, spread, sum_by
from harvester.index.corpus import Corpus
from harvester.sweep.candidates import Candidates
from harvester.text import traits as t

REACH = 12  # tokens on each side
LEFT, RIGHT = 0, REACH  # the column of the nearest token on each side; further ones follow it
DISTANCES = np.tile(np.arange(REACH), 2)
_UNSURE_MENTION = 0.1  # the weight of one that the detector did not mark, against 1 more for a sure one


class Windows:
    """Matrices have a row for each mention. Beyond the edge of its passage they hold the break that ends it."""

    def __init__(self, corpus: Corpus, names: Candidates) -> None:
        self.corpus, self.names = corpus, names
        self.passages = corpus.passage_at(names.starts)
        first, last = (edge[:, None] for edge in corpus.bounds(self.passages))
        self.positions: Ints = np.empty((len(names.starts), 2 * REACH), np.int64)
        left, right = np.hsplit(self.positions, 2)
        np.subtract(names.starts[:, None], np.arange(1, REACH + 1), out=left)
        np.copyto(left, last, where=left < first)
        np.minimum(names.ends[:, None] + np.arange(REACH), last, out=right)
        self.words, self.traits = corpus.tokens(self.positions)
        self.is_content: Mask = self.traits & t.NOT_A_WORD == 0

        weights = names.probabilities + _UNSURE_MENTION
        self.shares: Floats = weights / sum_by(names.owners, weights, len(names)).take(names.owners)

        # The names' own tokens, end to end, as their first mentions have them.
        self.own_positions, self.own_owners = spread(names.starts[names.firsts], names.lengths)
        self.own_words, self.own_traits = corpus.tokens(self.own_positions)
        edges = offsets_of(names.lengths)
        self.own_firsts, self.own_lasts = edges[:-1], edges[1:] - 1

    def mean(self, values: Floats) -> Floats:
        """For each name, over its mentions."""
        return sum_by(self.names.owners, self.shares * values, len(self.names))

    @cached_property
    def texts(self) -> list[str]:
        firsts = self.names.firsts
        return self.corpus.texts(self.names.starts[firsts], self.names.ends[firsts])

    def spelled(self, positions: Ints) -> tuple[list[str], Ints]:
        """The distinct spellings at some positions, in an order that depends on the text alone, and which each has."""
        forms = self.corpus.forms(positions)
        used = np.flatnonzero(mask_of(forms, self.corpus.size("spellings")))
        _, firsts, numbers = distinct(self.corpus.get("spellings.hash", used))
        number_of = np.empty(self.corpus.size("spellings"), np.int32)
        number_of[used] = numbers
        return self.corpus.written(used[firsts]), number_of.take(forms)
