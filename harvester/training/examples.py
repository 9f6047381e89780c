"""Harvests a known class, and keeps what the ranker was asked about as training examples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.index import Index
from harvester.loop.parts import choose_parts
from harvester.loop.plugins import Plugins
from harvester.loop.rounds import run_rounds
from harvester.model.request import NO_FEEDBACK, ClassSpec, Settings
from harvester.ranking.ranker import CALIBRATION, Ranker
from harvester.training.gold import WRONG, GoldClass

_MEMBERS, _HARDEST, _OTHERS = 70, 130, 60  # rows kept from one round: right, wrong and high, and wrong
# Scores are means over classes, so a large class must not outweigh a small one. Calibration needs true counts more.
_RANKING_SIZE_POWER, _CALIBRATION_SIZE_POWER = 0.7, 0.4
_SIZE_SMOOTHING = 10


@dataclass(frozen=True)
class Case:
    """One harvest to learn from."""

    gold: GoldClass
    spec: ClassSpec
    index: Path
    fold: int
    ranking_weight: float = 1.0
    calibration_weight: float = 1.0


class Examples(NamedTuple):
    """Some names of one round of one harvest."""

    stage: str
    fold: int
    signals: list[str]  # those that are not zero throughout
    values: Floats
    is_member: Ints
    weights: Floats


class Observed(NamedTuple):
    average_precision: float
    examples: list[Examples]


class _Asked(NamedTuple):
    stage: str
    signals: Mapping[str, Floats]
    log_odds: Floats


class _RecordingRanker(Ranker):
    def __init__(self, weights: Path | None) -> None:
        super().__init__(weights)
        self.asked: list[_Asked] = []

    def log_odds(self, stage: str, signals: Mapping[str, Floats]) -> Floats:
        self.asked.append(_Asked(stage, signals, super().log_odds(stage, signals)))
        return self.asked[-1].log_odds


def observe(case: Case, rankers: Mapping[int, Path], plugins: Plugins) -> Observed:
    """Uses the ranker of the case's fold, or the shipped one if it has none."""
    index, ranker = _open(case.index), _RecordingRanker(rankers.get(case.fold))
    parts = replace(choose_parts(index.language, Settings(), plugins), ranker=ranker)
    grown = run_rounds(index, case.spec, NO_FEEDBACK, parts)
    names, seeds = grown.bootstrap.state.pool.names, case.spec.seeds
    members, draw = case.gold.judge(names, seeds), np.random.default_rng(0)
    ranking = [names[row] for row in np.argsort(-grown.confidence, kind="stable").tolist()]
    examples = [_sample(case, asked, members, draw) for asked in ranker.asked]
    return Observed(case.gold.average_precision(ranking, seeds), [each for each in examples if len(each.weights)])


def _sample(case: Case, asked: _Asked, members: Ints, draw: np.random.Generator) -> Examples:
    """Each row that is drawn is weighted to stand for those of its stratum that are not."""
    ranked = np.argsort(-asked.log_odds, kind="stable")
    right, wrong = ranked[members[ranked] >= 0], ranked[members[ranked] == WRONG]
    strata = [(right, _MEMBERS), (wrong[:_HARDEST], _HARDEST), (wrong[_HARDEST:], _OTHERS)]
    drawn = [(draw.permutation(rows)[:count], len(rows)) for rows, count in strata]
    rows = np.concatenate([some for some, _ in drawn])
    weights = np.concatenate([np.full(len(some), total / max(len(some), 1)) for some, total in drawn])
    size = len(case.gold.members) + _SIZE_SMOOTHING
    if asked.stage == CALIBRATION:
        weights *= case.calibration_weight / size**_CALIBRATION_SIZE_POWER
    else:
        weights *= case.ranking_weight / size**_RANKING_SIZE_POWER
    columns = {name: values[rows] for name, values in asked.signals.items() if values.any()}
    values = np.array(list(columns.values()), np.float16).T
    return Examples(asked.stage, case.fold, list(columns), values, (members[rows] >= 0).astype(np.int8), weights)


@cache
def _open(folder: Path) -> Index:
    return Index(folder)
