"""Retrains the shipped ranker: python -m bench.train [--passes N] [--folds-only]

It is `harvester train-ranker --afresh` with a wider choice of harvests: classes are also sought in small samples, and
in corpora that hardly hold them. It leaves one ranker for each fold, which saw neither its classes nor their relatives.
"""

from __future__ import annotations

import argparse
import random
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from bench.cases import (
    MODES,
    SAMPLES,
    WORK,
    Case,
    Gold,
    fold_of,
    moved_to,
    open_index,
    score,
    training_classes,
    yardstick,
)
from harvester.learning import save_networks
from harvester.model.harvest import Harvest
from harvester.model.request import Settings
from harvester.ranking.ranker import WEIGHTS
from harvester.training import examples, passes
from harvester.training.gold import GoldClass
from harvester.workers import Workers

# The yardstick lists its doubtful names most fully, so it is the best guide to how often a row is really wrong.
_YARDSTICK_WEIGHTS = 1.5, 4.0  # in ranking, and in calibration
_ABSENT_CLASSES = 8


def fold_weights(fold: int) -> Path:
    return passes.fold_weights(WORK, fold)


def held_out(fold: int, **settings: Any) -> Settings:
    """For a harvest by the ranker that was fitted without this fold."""
    return Settings(ranker=fold_weights(fold), **settings)


def in_parallel(task: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    with Workers().pool() as pool:
        return list(pool.map(task, items))


def as_result(case: Case, harvest: Harvest) -> dict[str, Any]:
    """A harvest in the form that the yardstick scores."""
    rows = harvest.candidates[: score.DEPTH]
    return {
        "id": case.gold["id"],
        "mode": case.mode,
        "seed_set": case.seed_set,
        "ranked": [row.name for row in rows],
        "confidence": [row.confidence for row in rows],
        "accepted": sum(row.accepted for row in rows),
    }


def training_cases(number: int) -> list[examples.Case]:
    """Each class in two or three modes, and some on other corpora too. Each pass draws other seeds."""
    classes = yardstick() + training_classes()
    general, logged = ([gold for gold in classes if gold["corpus"] == corpus] for corpus in ("general", "queries"))
    draw = random.Random(number)
    others = moved_to("general+queries", general[number % 4 :: 4])
    for corpus in SAMPLES:
        others += moved_to(corpus, general[number % 2 :: 2] if corpus.startswith("general") else logged)
    wanted = [
        (gold, mode)
        for place, gold in enumerate(classes)
        for mode in MODES
        if gold in yardstick() or mode != MODES[(place + number) % len(MODES)]
    ]
    wanted += [(gold, "seeds") for gold in logged] + [(gold, draw.choice(MODES)) for gold in others]
    # A corpus that hardly holds a class teaches the ranker to accept nothing.
    for corpus in ("medical", "news", "general-40"):
        wanted += [(gold, "name") for gold in moved_to(corpus, draw.sample(general, _ABSENT_CLASSES), whole=True)]
    return [_training_case(gold, mode, draw) for gold, mode in wanted]


def _training_case(gold: Gold, mode: str, draw: random.Random) -> examples.Case:
    known = msgspec.convert(gold, GoldClass)
    spec = Case(gold | {"seed_sets": [known.draw_seeds(draw)]}, mode, 0).spec
    weights = _YARDSTICK_WEIGHTS if gold["id"] in {each["id"] for each in yardstick()} else ()
    open_index(gold["corpus"])
    return examples.Case(known, spec, WORK / gold["corpus"] / "index", fold_of(gold), *weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--folds-only", action="store_true", help="leave the shipped ranker as it is")
    arguments = parser.parse_args()
    with Workers(arguments.workers).pool() as pool:
        training = passes.Training(WORK, pool, afresh=True)
        for number in range(arguments.passes):
            cases = training_cases(number)
            print(f"pass {number + 1}: {len(cases)} harvests, MAP {training.harvest(cases):.3f}", flush=True)
            for fold, path in training.fit_folds().items():
                shutil.copy(path, fold_weights(fold))
    if not arguments.folds_only:
        save_networks(training.fit_all(), WEIGHTS)


if __name__ == "__main__":
    main()
