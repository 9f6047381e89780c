"""Whether names are written like the members: in as many words, with the same ones capitalised."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.index.corpus import Corpus
from harvester.inquiry.mentions import OUTLINES, outline_of
from harvester.inquiry.state import Inquiry


def outline_shares(inquiry: Inquiry) -> Floats:
    """How the members' mentions divide among the outlines. With no members, all are equally likely."""
    weights = np.zeros(OUTLINES)
    for intake in inquiry.pool.intakes:
        members = inquiry.members[intake.first :][: intake.text.count]
        rows = members.nonzero()[0]
        weights += (members[rows, None] * intake.text.outlines[rows]).sum(axis=0)
    # Three seeds of one word do not rule out names of two.
    by_case = np.tile(weights.reshape(4, 8).sum(axis=0), 4)
    smoothed = weights + 0.4 * by_case / np.sqrt(weights.sum() + 1) + 0.1
    return np.asarray(smoothed / smoothed.max())


def outline_fit(inquiry: Inquiry, corpus: Corpus, starts: Ints, lengths: Ints) -> Floats:
    """From 0 to 1: how much each span is written like the members."""
    if corpus is not inquiry.index.documents:
        return np.ones(len(starts))
    return np.asarray(
        outline_shares(inquiry)[outline_of(corpus.traits(starts), corpus.traits(starts + lengths - 1), lengths)]
    )
