"""Retrains the ranker: python -m bench.train [--passes N]

Each pass harvests every training class with a ranker that never saw it, and fits new rankers to what those harvests
met, so that later rounds learn to recover from the mistakes of earlier ones. It leaves one ranker for each fold,
for bench.quality, and ships one fitted to all classes.
"""

from __future__ import annotations

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from loky import ProcessPoolExecutor

from bench.cases import (
    FOLDS,
    MODES,
    SAMPLES,
    WORK,
    Case,
    Gold,
    moved_to,
    open_index,
    score,
    training_classes,
    yardstick,
)
from bench.hidden_lists import hidden_classes
from bench.network import Recipe, Table, fit_network, quantise
from harvester.assessors.ensemble import WEIGHTS, Ranker, load_ranker, save_rankers, standardise
from harvester.loop import run_harvest
from harvester.loop.search import Judge
from harvester.model.harvest import Harvest

_HARDEST, _DRAWN, _POSITIVES = 130, 60, 70  # rows kept from one round
_NETWORKS = 2
_RANKING, _CUTTING = Recipe(96, 0.15, 0.15, 6000), Recipe(24, 0.1, 0.0, 1500)


@dataclass
class Example:
    """Some candidates of one round of one harvest."""

    stage: str
    fold: int
    names: list[str]  # of the signals
    signals: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def fold_weights(fold: int) -> Path:
    return WORK / f"fold-{fold}.npz"


def fold_judge(fold: int) -> Judge:
    """The ranker that was fitted without this fold; before any is, direct evidence stands in."""

    def judge(stage: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        if fold_weights(fold).exists():
            return load_ranker(stage, fold_weights(fold)).logits(columns)
        return columns["odds"] if stage == "cut" else 3 * columns["direct.odds"] - 2

    return judge


def in_parallel(task: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    with ProcessPoolExecutor(env={"LOKY_MAX_MEMORY_LEAK_SIZE": "2e10", "OPENBLAS_NUM_THREADS": "1"}) as pool:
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


def training_cases(number: int) -> list[Case]:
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
        wanted += [(gold, "name") for gold in moved_to(corpus, draw.sample(general, 8), whole=True)]
    return [Case(gold | {"seed_sets": [_draw_seeds(gold, draw)]}, mode, 0) for gold, mode in wanted]


def _draw_seeds(gold: Gold, draw: random.Random) -> list[str]:
    """Mostly a class's own seeds, but users also give one, or a dozen."""
    seeds = list(draw.choice(gold["seed_sets"]))
    count = min(draw.choice([1, 2, 6, 12]), len(gold["members"]) // 2) if draw.random() < 0.2 else len(seeds)
    return list(dict.fromkeys(seeds + [member[0] for member in draw.sample(gold["members"], count)]))[:count]


def observe(case: Case) -> tuple[dict[str, Any], list[Example]]:
    judge = fold_judge(case.fold)
    seen = []

    def recording(stage: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        logits = judge(stage, columns)
        seen.append((stage, columns, logits))
        return logits

    names: list[str] = []
    harvest = run_harvest(open_index(case.gold["corpus"]), case.spec, judge=recording, pooled=names)
    labels, examples = np.array(case.labels(names)), []
    draw = np.random.default_rng(case.seed_set)
    for stage, columns, logits in seen:
        ranked = np.argsort(-logits, kind="stable")
        right, wrong = ranked[labels[ranked] == 1], ranked[labels[ranked] == 0]
        strata = [(right, _POSITIVES), (wrong[:_HARDEST], _HARDEST), (wrong[_HARDEST:], _DRAWN)]
        drawn = [draw.permutation(rows)[:count] for rows, count in strata]
        weights = np.concatenate(
            [np.full(len(d), len(rows) / max(len(d), 1)) for d, (rows, _) in zip(drawn, strata, strict=True)]
        )
        rows = np.concatenate(drawn)
        signals = np.array(list(columns.values()), np.float32).T
        # Scores are means over classes, so a large class must not outweigh a small one.
        weights /= (len(case.gold["members"]) + 10) ** (0.4 if stage == "cut" else 0.7)
        # The yardstick lists its doubtful names most fully, so it is the best guide to how often a row is really wrong.
        weights *= (4 if stage == "cut" else 1.5) if case.gold["id"] in {gold["id"] for gold in yardstick()} else 1
        examples.append(
            Example(
                stage,
                case.fold,
                list(columns),
                signals[rows].astype(np.float16),
                labels[rows],
                weights,
            )
        )
    return as_result(case, harvest), examples


def tabulate(examples: list[Example]) -> tuple[Ranker, Table]:
    """A ranker without layers, and the examples as it would see them."""
    uses = defaultdict(int)
    for example in examples:
        for name in example.names:
            uses[name] += 1
    names = sorted(name for name, count in uses.items() if count > 0.02 * len(examples))

    def aligned(example: Example, values: np.ndarray) -> np.ndarray:
        places = {name: place for place, name in enumerate(example.names)}
        padded = np.concatenate([values, np.zeros((*values.shape[:-1], 1))], axis=-1, dtype=np.float32)
        return padded[..., [places.get(name, -1) for name in names]]

    sample = np.vstack([aligned(example, example.signals[::8]) for example in examples])
    varying = sample.std(axis=0) > 1e-4
    names = [name for name, kept in zip(names, varying, strict=True) if kept]
    centres, scales = sample.mean(axis=0)[varying], sample.std(axis=0)[varying] + 0.01
    inputs = [quantise(standardise(aligned(e, e.signals), centres, scales)) for e in examples]
    sizes = [len(example.labels) for example in examples]
    table = Table(
        np.vstack(inputs),
        np.concatenate([example.labels for example in examples]),
        np.concatenate([example.weights for example in examples]),
        np.repeat(np.arange(len(examples)), sizes),
        np.repeat([example.fold for example in examples], sizes),
    )
    return Ranker(names, centres, scales, []), table


def fit_fold(stages: dict[str, Ranker], networks: int, fold: int) -> None:
    """Fold FOLDS leaves nothing out, and is the one that ships."""
    rankers = {}
    for stage, bare in stages.items():
        table = Table(*(np.asarray(np.load(WORK / f"{stage}-{name}.npy", mmap_mode="r")) for name in Table._fields))
        recipe = _CUTTING if stage == "cut" else _RANKING
        fitted = [fit_network(table, np.flatnonzero(table.folds != fold), recipe, seed) for seed in range(networks)]
        layers = [
            (np.stack([n[depth][0] for n in fitted]), np.stack([n[depth][1][None] for n in fitted]))
            for depth in range(len(fitted[0]))
        ]
        rankers[stage] = Ranker(bare.signals, bare.centres, bare.scales, layers)
    save_rankers(rankers, WEIGHTS if fold == FOLDS else fold_weights(fold))


def fit(examples: list[Example], networks: int = _NETWORKS) -> None:
    stages = {}
    for stage in sorted({example.stage for example in examples}):
        stages[stage], table = tabulate([example for example in examples if example.stage == stage])
        for name, values in table._asdict().items():
            np.save(WORK / f"{stage}-{name}.npy", values)
    in_parallel(partial(fit_fold, stages, networks), range(FOLDS + 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--hidden-lists", action="store_true", help="also train on lists hidden from the corpus")
    arguments = parser.parse_args()
    examples: list[list[Example]] = []
    for number in range(arguments.passes):
        cases = training_cases(number)
        if arguments.hidden_lists:
            cases += [Case(gold, "seeds", 0) for gold in hidden_classes()]
        for case in cases:
            open_index(case.gold["corpus"])
        observed = in_parallel(observe, cases)
        scores = [score.score(result, case.gold)["map"] for case, (result, _) in zip(cases, observed, strict=True)]
        print(f"pass {number + 1}: {len(cases)} harvests, MAP {np.mean(scores):.3f}", flush=True)
        examples.append([example for _, each in observed for example in each])
        fit([example for each in examples[-3:] for example in each])


if __name__ == "__main__":
    main()
