"""What the text says outright counts however much other text there is.

A statement is a rule match or a list that the user's own words pick out. Only more text about the same class can speak
against it: where its names are mentioned elsewhere too, statistics have something to go by.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Mask, mask_of, max_by, sum_by
from harvester.index import Index
from harvester.ranking.direct import by_anchors, cleanness
from harvester.state import Extent, NameTable, State, Support

# In tokens: below the first only direct evidence counts, and above the second the learned ranker can count in full.
_SMALL_TEXT, _SMALL_LOG = (8_000, 60_000), (1_500, 4_000)
# The same, in mentions of the class and of the stated names, outside the statements.
_FEW_MENTIONS = (6, 30)
_PLAIN = 0.6  # the sureness from which a sighting is a statement
_ATTESTED = 3.0  # other mentions, at which the ranker's view of a name counts half
# How much benefit of the doubt a kind of statement has, and then one statement, in well attested names.
_KIND_BENEFIT, _PATTERN_BENEFIT = 2.0, 1.0


def corpus_trust(index: Index) -> float:
    """How far the corpus is large enough for the learned ranker, from 0 to 1."""
    small = _SMALL_TEXT if index.main is index.documents else _SMALL_LOG
    return _between(index.main.size("tokens"), small)


def is_large_log(index: Index) -> bool:
    return index.queries.size("tokens") > _SMALL_LOG[1]


def trust_in_statistics(state: State, supports: Sequence[Support]) -> float:
    """A class that a large corpus mentions only where it states the members is no better known than in a small one."""
    pool, given = state.pool, _given(state, len(state.pool))
    seeds = given * (2 if given.sum() == 1 else 1)  # two pick out a list, or the only one
    lists = [each for each in supports if each.kind.extent is Extent.ONE_LIST and len(each.rows)]
    stated = [
        np.maximum(_by_name(state, each), each.kind.trust.agreed * by_anchors(each, seeds)) * cleanness(state, each)
        >= _PLAIN
        for each in lists
    ]
    counts = _count(lists, stated, len(pool))
    if not counts.any():
        return corpus_trust(state.index)
    mentions = (np.maximum(pool.hits - counts, 0) + pool.log_hits)[counts + given > 0].sum()
    if state.named_by_user and state.class_mentions:
        mentions += state.class_mentions.head.total
    return min(corpus_trust(state.index), _between(mentions, _FEW_MENTIONS))


def stated_confidence(state: State, names: NameTable, supports: Sequence[Support], confidence: Floats) -> Floats:
    """The least confidence of each name, from statements that name the class. It is safe as a floor in any corpus.

    `confidence` is what statistics make of the names. It discredits the statements whose well known names are wrong.
    """
    lists = [each for each in supports if np.any(each.findings.outright) and len(each.rows)]
    sureness = [_by_name(state, each) * cleanness(state, each) for each in lists]
    stated = [sure >= _PLAIN for sure in sureness]
    elsewhere = np.maximum(names.hits - _count(lists, stated, len(names)), 0)
    attested, floor = elsewhere / (elsewhere + _ATTESTED), np.zeros(len(names))
    for support, sure, plain in zip(lists, sureness, stated, strict=True):
        rows, patterns = support.rows[plain], support.patterns[plain]
        judged, right = attested[rows], (attested * confidence)[rows]
        usual = (right.sum() + _KIND_BENEFIT) / (judged.sum() + _KIND_BENEFIT)
        credit = (sum_by(patterns, right, 0) + _PATTERN_BENEFIT * usual) / (
            sum_by(patterns, judged, 0) + _PATTERN_BENEFIT
        )
        floor = np.maximum(floor, max_by(rows, sure[plain] * credit[patterns] * (1 - judged) + right, len(names)))
    return floor


def _by_name(state: State, support: Support) -> Floats:
    outright = support.of_pattern(support.findings.outright) & state.named_by_user
    return np.asarray(support.kind.trust.named * support.priors * outright)


def _count(supports: Sequence[Support], stated: Sequence[Mask], size: int) -> Floats:
    """How many of each name's mentions are in statements."""
    counts = [
        sum_by(each.rows, plain * each.of_pattern(each.findings.copies), size)
        for each, plain in zip(supports, stated, strict=True)
    ]
    return sum(counts, np.zeros(size))


def _given(state: State, size: int) -> Floats:
    return mask_of([row for row, said in state.given.verdicts.items() if said], size).astype(float)


def _between(count: float, limits: tuple[float, float]) -> float:
    return float(np.interp(np.log(count + 1), np.log(limits), (0, 1)))
