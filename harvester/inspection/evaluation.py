"""Scores a ranked list against the user's own gold list."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from harvester.inspection.entries import Item, matching_rows
from harvester.kb.records import Row
from harvester.model.errors import UsageError

DEFAULT_DEPTHS = (10, 20, 50, 100)


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A score is None where there is no data for it."""

    right: int  # accepted, and gold
    wrong: tuple[str, ...]  # accepted, and not gold
    missed: tuple[str, ...]  # gold, and not accepted
    seeds_left_out: int
    precision: float | None
    recall: float | None
    beta: float
    f_beta: float | None
    precision_at: dict[int, float | None]  # None where the list is shorter than k
    average_precision: float | None  # of the whole ranking; its mean over classes is MAP
    pearson: float | None  # of confidence with grade, over the graded gold names
    spearman: float | None
    ungraded: tuple[str, ...]  # gold names with no grade, where others have one


def evaluate(
    rows: Sequence[Row], gold: Sequence[Item], *, beta: float, depths: Sequence[int], with_seeds: bool
) -> Evaluation:
    """Names graded 0 or less are not members. A second row for one gold name is neither right nor wrong."""
    if not 0 < beta < math.inf or min(depths, default=1) < 1:
        raise UsageError("Beta must be above 0, and each k must be 1 or more.")
    given = set() if with_seeds else {place for place, row in enumerate(rows) if row.seed}
    matches = list(zip(gold, matching_rows(gold, rows), strict=True))
    neutral = given | {place for _, places in matches if given.intersection(places) for place in places}
    matches = [(item, places) for item, places in matches if not given.intersection(places)]
    members = [(item, places) for item, places in matches if item.grade is None or item.grade > 0]

    # A row stands for one gold name, so a row that wrongly joins two of them finds only one.
    finds: dict[int, Item] = {}
    for item, places in members:
        if (place := next((place for place in places if place not in finds), None)) is not None:
            finds[place] = item
    neutral |= {place for _, places in members for place in places if place not in finds}
    judged = [place for place in range(len(rows)) if place not in neutral]
    ranks = [rank for rank, place in enumerate(judged, 1) if place in finds]

    found = {item for place, item in finds.items() if rows[place].accepted}
    wrong = tuple(rows[place].name for place in judged if rows[place].accepted and place not in finds)
    missed = tuple(item.spellings[0] for item, _ in members if item not in found)
    right, weight = len(found), beta**2
    graded = [(rows[at[0]].confidence if at else 0.0, item.grade) for item, at in matches if item.grade is not None]
    pearson, spearman = _correlations(graded)
    return Evaluation(
        right=right,
        wrong=wrong,
        missed=missed,
        seeds_left_out=len(given),
        precision=_ratio(right, right + len(wrong)),
        recall=_ratio(right, len(members)),
        beta=beta,
        f_beta=_ratio((1 + weight) * right, (1 + weight) * right + weight * len(missed) + len(wrong)),
        precision_at={k: sum(rank <= k for rank in ranks) / k if k <= len(judged) else None for k in sorted(depths)},
        average_precision=_ratio(sum(hits / rank for hits, rank in enumerate(ranks, 1)), len(members)),
        pearson=pearson,
        spearman=spearman,
        ungraded=tuple(item.spellings[0] for item, _ in matches if graded and item.grade is None),
    )


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _correlations(pairs: Sequence[tuple[float, float]]) -> tuple[float | None, float | None]:
    confidences, grades = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if len(set(confidences)) < 2 or len(set(grades)) < 2:
        return None, None
    from scipy import stats

    return float(stats.pearsonr(confidences, grades).statistic), float(stats.spearmanr(confidences, grades).statistic)
