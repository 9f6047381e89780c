"""The outline of a name: how many words it has, and which are capitalised."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, sum_by
from harvester.index.corpus import Corpus
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.phrases import has

_OUTLINES = 32


def outlines(first: Ints, last: Ints, lengths: Ints) -> Ints:
    """From the traits of each name's first and last tokens."""
    cases = has(first, t.CAPITAL) + 2 * has(last, t.CAPITAL | t.NUMBER) + 4 * has(first, t.UPPER)
    return np.asarray((np.minimum(lengths, 4) - 1) * 8 + cases)


def outline_shares(inquiry: Inquiry) -> Floats:
    """How the members' mentions divide among the outlines. With no members, all are equally likely."""
    weights = np.zeros(_OUTLINES)
    for intake in inquiry.pool.intakes:
        text = intake.text
        belief = inquiry.members[intake.first + text.owners] / text.sizes[text.owners]
        weights += sum_by(outlines(text.first_traits, text.last_traits, text.ends - text.starts), belief, _OUTLINES)
    # Three seeds of one word do not rule out names of two.
    by_case = np.tile(weights.reshape(4, 8).sum(axis=0), 4)
    smoothed = weights + 0.4 * by_case / np.sqrt(weights.sum() + 1) + 0.1
    return np.asarray(smoothed / smoothed.max())


def outline_fit(inquiry: Inquiry, corpus: Corpus, starts: Ints, lengths: Ints) -> Floats:
    """From 0 to 1: how much each span is written like the members."""
    if corpus is not inquiry.index.documents:
        return np.ones(len(starts))
    return np.asarray(
        outline_shares(inquiry)[outlines(corpus.traits(starts), corpus.traits(starts + lengths - 1), lengths)]
    )
