"""Confidence from direct evidence alone: rule matches, and lists that hold members. It needs no statistics."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.index.variants import LOWER_CASE
from harvester.state import Extent, Family, State, Support
from harvester.state.orthography import case_fit
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import phrase_keys

_LEAST, _MOST = 0.01, 0.99
_DOUBT_REMOVED = 0.6  # by each further pattern, at most
_ANCHOR_BOOST = 1.3  # an anchor that is this near to certain counts as a seed
TWO_ANCHORS = 1.5  # the weight above which a pattern holds two of them
_PAIR_SURENESS, _ENOUGH_ANCHORS = 0.75, 3  # sureness starts from the first and is full at the second
_NAMES_PER_ANCHOR = 12  # how many names one anchor vouches for, in a pattern that is not one list
_ONE_MEMBER_DOUBT = 0.9
_OWN_CAPTION = 0.9  # the prior of a list that stands under the class's very name
_LESSER_READING = 1 / 3
_RUN_ON = 0.25
_SUBCLASS = 0.2


def direct_confidence(state: State, supports: Sequence[Support]) -> Floats:
    """The best pattern decides, and each further one removes a little of the remaining doubt."""
    pool = state.pool
    best, more, first = np.zeros((3, len(pool)))
    # Wrappers and tag paths run across lists. Where one list holds the seeds, it is the better guide.
    listed = any(_lists_the_class(each) for each in supports)
    for support in supports:
        sure = _sureness(state, support)
        if listed and support.kind.extent is Extent.ACROSS_LISTS:
            sure *= np.where(pool.hits[support.rows] > 0, _RUN_ON, 1)
        best = np.maximum(best, max_by(support.rows, sure, len(pool)))
        gains = support.kind.trust.repeated * sure**2 * support.weights
        more += sum_by(support.rows, gains, len(pool))
        first = np.maximum(first, max_by(support.rows, gains, len(pool)))
    # Where the members are proper names, a subclass is not one of them.
    if state.subclasses and 2 * best[pool.variants & LOWER_CASE == 0].sum() > best.sum():
        rows = pool.rows_of(phrase_keys([label.core for label in state.subclasses]))
        best[rows[rows >= 0]] *= _SUBCLASS
        more[rows[rows >= 0]] = 0
    return np.asarray(np.clip(1 - (1 - best) * np.exp(-_DOUBT_REMOVED * np.maximum(more - first, 0)), _LEAST, _MOST))


def _lists_the_class(support: Support) -> bool:
    return support.kind.is_list and bool(
        support.mass(support.beliefs.anchors).max(initial=0) > TWO_ANCHORS
        or np.max(support.findings.priors, initial=0) > _OWN_CAPTION
    )


def _sureness(state: State, support: Support) -> Floats:
    """How sure each sighting alone makes its name."""
    kind, members = support.kind, support.members
    anchored = by_anchors(support, np.minimum(state.beliefs.anchors * _ANCHOR_BOOST, 1))
    known_share = np.minimum(members / np.maximum(support.sizes - 1, 1), 1)
    by_members = np.sqrt(known_share) * members / (members + _ONE_MEMBER_DOUBT)
    sure = np.maximum(kind.trust.named * support.priors, kind.trust.agreed * np.maximum(anchored, by_members))
    return np.asarray(sure * cleanness(state, support))


def by_anchors(support: Support, weights: Floats) -> Floats:
    """Two seeds in one pattern are no accident. Beyond that, what counts is how much of it is known to belong."""
    anchors = support.others(weights)
    sure = np.clip(anchors - 1, 0, 1) * np.interp(anchors, (0, _ENOUGH_ANCHORS), (_PAIR_SURENESS, 1))
    if support.kind.extent is not Extent.ONE_LIST:
        sure *= np.minimum(_NAMES_PER_ANCHOR * anchors / support.sizes, 1)
    return np.asarray(sure)


def cleanness(state: State, support: Support) -> Floats:
    """1 for the best reading of a whole item, in a pattern that gave no rejected name."""
    clean = np.where(support.shares < 1, support.shares * _LESSER_READING, 1) * support.innocence
    return np.asarray(clean * _reads_as_item(state, support) if support.kind.in_prose else clean)


def _reads_as_item(state: State, support: Support) -> Floats:
    """A list in prose may run on into its sentence: "Paris, Lyon and the weather". Capitals tell where it ends."""
    corpus, found = support.findings.corpus, support.found
    before, after = corpus.traits(found.starts - 1), corpus.traits(found.starts + found.lengths)
    opened = has(before, t.SEPARATOR) | (support.kind.family is Family.RULES) & ~has(before, t.ARTICLE)
    is_inner = opened & has(after, t.SEPARATOR | t.CONJUNCTION) & (support.kind.extent is Extent.ONE_LIST)
    fit = case_fit(state, corpus, found.starts, found.lengths)
    return np.where(is_inner, 1, np.minimum(2 * np.sqrt(fit), 1))
