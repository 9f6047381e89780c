"""Whether names are written like the members: in as many words, with the same ones capitalised."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, max_by
from harvester.index.corpus import Corpus
from harvester.state.mentions import CASINGS, END_CASES, LENGTHS, ORTHOGRAPHIES, orthography_of
from harvester.state.snapshot import State

_OTHER_LENGTH, _ANY_OTHER = 0.4, 0.1  # the smoothing, in members


def orthography_shares(state: State) -> Floats:
    """How the members' mentions divide among the orthographies. With no members, all are equally likely."""
    weights = np.zeros(ORTHOGRAPHIES)
    for batch in state.pool.batches:
        members = state.beliefs.members[batch.first :][: batch.text.count]
        rows = members.nonzero()[0]
        weights += (members[rows, None] * batch.text.orthographies[rows]).sum(axis=0)
    # Three seeds of one word do not rule out names of two.
    by_case = np.tile(weights.reshape(LENGTHS, CASINGS).sum(axis=0), LENGTHS)
    smoothed = weights + _OTHER_LENGTH * by_case / np.sqrt(weights.sum() + 1) + _ANY_OTHER
    return np.asarray(smoothed / smoothed.max())


def case_fit(state: State, corpus: Corpus, starts: Ints, lengths: Ints) -> Floats:
    """As `orthography_fit`, but a span's length and inner capitals make no difference: BMW is written like Toyota."""
    if corpus is not state.index.documents:
        return np.ones(len(starts))
    first, last = corpus.traits(starts), corpus.traits(starts + lengths - 1)
    shares = max_by(np.arange(ORTHOGRAPHIES) % END_CASES, orthography_shares(state), END_CASES)
    return np.asarray(shares[orthography_of(first, last, lengths) % END_CASES])


def orthography_fit(state: State, corpus: Corpus, starts: Ints, lengths: Ints) -> Floats:
    """From 0 to 1: how much each span is written like the members."""
    if corpus is not state.index.documents:
        return np.ones(len(starts))
    return np.asarray(
        orthography_shares(state)[orthography_of(corpus.traits(starts), corpus.traits(starts + lengths - 1), lengths)]
    )
