"""Measures `refine` on the yardstick: python -m bench.refine [--seed-sets N] [--fit]

Each class is harvested by a ranker, and refined with weights, that were fitted without its fold. --fit also ships
weights fitted to all classes; run it whenever the ranker is retrained.
"""

from __future__ import annotations

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.cases import FOLDS, MODES, Case, cases_of, open_index, score, yardstick
from bench.figures import at_least, at_most
from bench.tables import print_table
from bench.timing import one_floor
from bench.train import as_result, fold_weights, held_out
from harvester.learning import fit_logistic
from harvester.loop import run_harvest
from harvester.model.harvest import Harvest
from harvester.refining.meanings import find_meanings
from harvester.refining.references import Reference, find_references
from harvester.refining.rescoring import TaggerSignals, gather_signals, rescore
from harvester.refining.steps import WEIGHTS, count_references
from harvester.taggers.classes import TooFewMembersError

_MEASURES = ("map", "f1", "repeats")
_GAIN = 0.03  # the target, in MAP
_CROWDINGS = (0.03, 0.1, 0.3)
_PENALTY = 0.05


@dataclass(frozen=True)
class Trial:
    case: Case
    harvest: Harvest
    tagged: TaggerSignals | None  # None where there was too little to learn from
    references: list[Reference]
    seconds: float


def _is_asked(case: Case) -> bool:
    """The yardstick does not query the log by name alone."""
    return case.gold["corpus"] != "queries" or case.mode != "name"


def run_trial(case: Case) -> Trial:
    index = open_index(case.gold["corpus"])
    harvest = run_harvest(index, case.spec, settings=held_out(case.fold))
    began = time.process_time()
    meanings = find_meanings(index, harvest)
    try:
        tagged = gather_signals(index, harvest, other_senses=meanings.other_spans)
    except TooFewMembersError:
        tagged = None
    references = find_references(index, harvest)
    return Trial(case, harvest, tagged, references, time.process_time() - began)


def outcomes(trial: Trial, weights: dict[str, float]) -> list[dict[str, float]]:
    """The scores of the plain harvest, and then of the refined one at each crowding."""
    case, index = trial.case, open_index(trial.case.gold["corpus"])
    voted = rescore(trial.tagged, weights) if trial.tagged else trial.harvest
    refined = [count_references(index, voted, trial.references, crowding) for crowding in _CROWDINGS]
    return [score.score(as_result(case, harvest), case.gold) for harvest in (trial.harvest, *refined)]


def best_crowding(scores: Sequence[list[dict[str, float]]]) -> int:
    return int(np.argmax(np.sum([[each["map"] + each["f1"] for each in row[1:]] for row in scores], axis=0)))


def fit_weights(trials: Sequence[Trial]) -> dict[str, float]:
    """Logistic regression with an intercept for each query, scaled to leave the ranker's own weight at 1."""
    held = [(trial.case, trial.tagged) for trial in trials if trial.tagged]
    names = list(held[0][1].signals)
    signals = np.vstack([np.array([tagged.signals[name] for name in names]).T for _, tagged in held])
    labels = np.concatenate([case.labels([row.name for row in tagged.candidates]) for case, tagged in held])
    shares = np.concatenate([[(len(case.gold["members"]) + 10) ** -0.7] * len(b.candidates) for case, b in held])
    shares *= labels >= 0  # a large class must not outweigh a small one, and seeds count for nothing
    queries = np.repeat(np.arange(len(held)), [len(tagged.candidates) for _, tagged in held])

    fitted = fit_logistic(signals, labels, weights=shares, groups=queries, penalty=_PENALTY).weights
    return dict(zip(names, (fitted / fitted[names.index("ranker")]).round(3).tolist(), strict=True))


def report(trials: Sequence[Trial]) -> float:
    """Returns the crowding that is best over all classes."""
    weights = [fit_weights([trial for trial in trials if trial.case.fold != fold]) for fold in range(FOLDS)]
    scored = [(trial.case, outcomes(trial, weights[trial.case.fold])) for trial in trials]
    chosen = [best_crowding([row for case, row in scored if case.fold != fold]) for fold in range(FOLDS)]
    groups = defaultdict(list)
    for case, row in scored:
        both = row[0], row[1 + chosen[case.fold]]
        for group in () if case.gold["corpus"] == "queries" else (case.mode, case.gold["corpus"]):
            groups[group].append([scores.get(measure, np.nan) for measure in _MEASURES for scores in both])
    table = []
    for group in (*MODES, *sorted(groups.keys() - MODES)):
        plain, refined, *others = np.nanmean(groups[group], axis=0).tolist()
        gain, wanted = (_GAIN, f"+{_GAIN}") if group in MODES else (0, "no worse")
        table.append((group, plain, at_least(refined, plain + gain), wanted, *others))
    print_table(("queries", "MAP", "refined", "target", "F1", "refined", "repeats", "refined"), table)
    return _CROWDINGS[best_crowding([row for _, row in scored])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed-sets", type=int, default=1)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    if not fold_weights(0).exists():
        parser.error("there are no rankers for the folds yet; run python -m bench.train")
    trials = [run_trial(case) for case in cases_of(yardstick(), arguments.seed_sets) if _is_asked(case)]
    crowding = report(trials)
    seconds = [trial.seconds for trial in trials if trial.case.gold["corpus"] == "general"]
    print(f"On the general corpus it takes a median of {np.median(seconds):.1f} s of CPU a class,", end=" ")
    print(f"and at most {at_most(max(seconds), one_floor(), '.1f')} s (target: one floor).")
    if arguments.fit:
        WEIGHTS.write_text(json.dumps(fit_weights(trials) | {"crowding": crowding}, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
