"""Turns the ranker's order into probabilities, from the shape of the list: its gaps, its tail and where the seeds fall.

The ranker orders names within a class well, but how high a whole class scores says little about how many are right.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.assessors.panel import Assessment
from harvester.learning import logit, sigmoid
from harvester.ranking.direct import TWO_ANCHORS
from harvester.ranking.ranker import CALIBRATION, Ranker
from harvester.state import Family, State, Support

_TAIL = 400  # a rank at which nearly every name is wrong
_LEADERS = 15
_SUMMARISED = (
    "agreement",
    "agreement.list.members_vote",
    "agreement.list.members_overlap",
    "agreement.rule.prior_best",
    "signatures.context.cosine",
    "signatures.words.cosine",
    "termness.hits",
    "termness.log_hits",
)
_SAYS_WHAT_BELONGS = 0.5  # the prior from which a rule or caption does

_ALIKE = 0.6  # a query signature
_ALIKE_CONFIDENCE = 0.5, 0.98  # at no likeness, and at full
_ORDER_KEPT = 0.02  # the share of the ranker's own log odds, which keeps its order where the curve is flat


def calibrate(state: State, assessment: Assessment, logits: Floats, ranker: Ranker) -> Floats:
    trust = state.trust
    seeds = sorted(set(state.given.seeds.values()))
    order = np.argsort(-logits, kind="stable")
    curve = logits[order[~np.isin(order, seeds)]]
    if not trust or len(curve) < _LEADERS:
        return logits.copy()
    ranks = np.searchsorted(-curve, -logits)
    seeded = logits[seeds] if seeds else curve[:3]
    mass = sigmoid(curve).sum()

    def at(rank: Floats | float) -> Floats:
        return np.asarray(np.interp(rank, np.arange(len(curve)), curve))

    tail = at(max(_TAIL, 3 * mass))
    columns = {
        "odds": logits,
        "rank": np.log1p(ranks),
        "rank_in_mass": np.log((ranks + 1) / (mass + 1)),
        "below_top": logits - curve[:10].mean(),
        "above_tail": logits - tail,
        "height": (logits - tail) / (curve[:5].mean() - tail + 0.1),
        "below_seeds": logits - seeded.mean(),
        "below_last_seed": logits - seeded.min(),
        **{f"slope_{factor}": at((ranks + 1) * factor - 1) - logits for factor in (0.5, 0.8, 1.25, 2, 4)},
    }
    whole = {name: assessment.signals[name][order[:_LEADERS]].mean() for name in _SUMMARISED}
    whole |= {"mass": np.log1p(mass), "seeded": bool(seeds), "named": state.named_by_user}
    whole["mentioned"] = bool(state.class_mentions and state.class_mentions.whole.total)
    columns |= {name: np.full(len(logits), float(value)) for name, value in whole.items()}
    calibrated = in_order(ranker.log_odds(CALIBRATION, columns), order)
    # With no seed, and no rule or heading that says what belongs, every row is a guess however it stands out.
    if not state.given.verdicts and not any(map(_says_what_belongs, assessment.supports)):
        calibrated -= max(calibrated.max() + 1, 0)
    weight = trust * (1 - _ORDER_KEPT)
    return np.asarray(np.maximum(weight * calibrated + (1 - weight) * logits, _asked_alike(state, assessment)))


def in_order(fitted: Floats, order: Ints) -> Floats:
    """The mean of the nearest curves, from above and from below, that never rise along the order."""
    curve, falling = fitted[order], np.empty(len(fitted))
    falling[order] = (np.minimum.accumulate(curve) + np.maximum.accumulate(curve[::-1])[::-1]) / 2
    return falling


def _says_what_belongs(support: Support) -> bool:
    can_say = support.kind.family in (Family.RULES, Family.SIBLINGS) and support.kind.trust.named > 0
    return can_say and support.best(support.priors).max() > _SAYS_WHAT_BELONGS


def _asked_alike(state: State, assessment: Assessment) -> Floats:
    """The least log odds of a name that is asked about in several of the seeds' ways, and in few others.

    A site's own log can be this regular. The web logs on which the ranker is trained never are.
    """
    floor = np.full(len(state.pool), -np.inf)
    for support in assessment.supports:
        if support.kind.family is Family.QUERIES:
            likeness = assessment.signals["query signature"]
            alike = (support.total(support.others(state.beliefs.anchors) > TWO_ANCHORS) >= 2) & (likeness >= _ALIKE)
            floor[alike] = logit(np.interp(likeness[alike], (0, 1), _ALIKE_CONFIDENCE))
    return floor
