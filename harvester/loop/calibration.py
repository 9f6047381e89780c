"""Turns the ranker's order into probabilities, from the shape of the list: its gaps, its tail and where the seeds fall.

The ranker orders names within a class well, but how high a whole class scores says little about how many are right.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats
from harvester.assessors.ensemble import logit, sigmoid
from harvester.loop.search import Search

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
_NAMING = ("rule", "wider rule", "list", "blocks")
_ALIKE = 0.6  # a query signature
_ORDER_KEPT = 0.02  # the share of the ranker's own log odds, which keeps its order where the curve is flat


def calibrated_logits(search: Search) -> Floats:
    logits, trust = search.logits, search.trust()
    seeds = sorted(set(search.seeds.values()))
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
    whole = {name: search.columns[name][order[:_LEADERS]].mean() for name in _SUMMARISED if name in search.columns}
    whole |= {"mass": np.log1p(mass), "seeded": bool(seeds), "named": search.inquiry.named_by_user}
    whole["mentioned"] = bool(search.inquiry.topic and search.inquiry.topic.whole.total)
    columns |= {name: np.full(len(logits), float(value)) for name, value in whole.items()}
    fitted = search.judge("cut", columns)[order]
    # The nearest curves that never rise, from above and from below, and the mean of the two.
    falling = (np.minimum.accumulate(fitted) + np.maximum.accumulate(fitted[::-1])[::-1]) / 2
    calibrated = np.empty(len(logits))
    calibrated[order] = falling
    # With no seed, and no rule or heading that says what belongs, every row is a guess however it stands out.
    if not search.fixed and not any(
        each.findings.kind in _NAMING and each.best(each.of_source(each.findings.priors)).max() > 0.5
        for each in search.supports
    ):
        calibrated -= max(calibrated.max() + 1, 0)
    weight = trust * (1 - _ORDER_KEPT)
    return np.asarray(np.maximum(weight * calibrated + (1 - weight) * logits, _asked_alike(search)))


def _asked_alike(search: Search) -> Floats:
    """The least log odds of a name that is asked about in several of the seeds' ways, and in few others.

    A site's own log can be this regular. The web logs on which the ranker is trained never are.
    """
    floor = np.full(len(search.logits), -np.inf)
    for support in search.supports:
        if support.findings.kind == "template" and "query signature" in search.columns:
            likeness = search.columns["query signature"]
            alike = (support.total(support.others(search.inquiry.anchors) > 1.5) >= 2) & (likeness >= _ALIKE)
            floor[alike] = logit(0.5 + 0.48 * likeness[alike])
    return floor
