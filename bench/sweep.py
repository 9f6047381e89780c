"""List quality on all three sets of the yardstick, cross-validated: python -m bench.sweep --detectors FOLDER [SET]...

Run bench.names_train --folds, bench.train and bench.sweep_train --yardstick first. Each class is harvested whole, as a
user would, but with a name detector, a ranker and a sweep that saw neither it nor its corpus.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

from msgspec.structs import replace

from bench.cases import SHARED, WORK, score
from bench.figures import at_least, at_most
from bench.sweep_cases import LABELS, MODES, RESPELLED, corpus_fold, family_folds, open_index, respelled
from bench.sweep_causes import print_causes
from bench.sweep_train import YARDSTICK, fold_folder, held_out_lexicon, held_out_ranker, yardstick_classes
from bench.tables import print_table
from bench.train import in_parallel
from harvester.index import Index
from harvester.loop import run_harvest
from harvester.model.harvest import Harvest
from harvester.model.request import ClassSpec
from harvester.refining import refine
from harvester.training.gold import GoldClass

from run import listed  # isort: skip - bench.cases puts the yardstick on the path

Row = dict[str, Any]
_COLUMNS = ("map", "f1", "precision", "recall", "best_f1", "calibration", "covered", "misjudged", "repeats")
_LOWER_IS_BETTER = ("calibration", "misjudged")
_TARGETS = {
    ("open", "both"): {"map": 0.42, "f1": 0.45, "precision": 0.55, "misjudged": 2, "covered": 0.75},
    ("open", "seeds"): {"f1": 0.40},
    ("open", "name"): {"f1": 0.37},
    ("term", "both"): {"map": 0.72, "f1": 0.65},
    ("term", "seeds"): {"map": 0.60},
    ("term", "name"): {"map": 0.60},
    ("closed", "both"): {"map": 0.76, "f1": 0.68, "precision": 0.78, "calibration": 0.10},
    ("closed", "seeds"): {"f1": 0.58},
    ("closed", "name"): {"f1": 0.64},
}


def held_out_harvest(index: Index, spec: ClassSpec, gold: GoldClass, fold: int, *, refined: bool) -> Harvest:
    def run(seeds: Sequence[str] = ()) -> Harvest:
        weights = fold_folder(fold)
        return run_harvest(index, spec.with_seeds(seeds), settings=held_out_ranker(gold), sweep_weights=weights)

    return refine(index, run(), again=run) if refined else run()


def measure(arguments: argparse.Namespace, classes: Sequence[tuple[Row, GoldClass, int]]) -> list[Row]:
    """The classes are of one corpus."""
    corpus, results = classes[0][1].corpus, []
    index = open_index(corpus).with_lexicon(held_out_lexicon(corpus, arguments.detectors))
    for row, gold, fold in classes:
        for mode in arguments.modes:
            for number, seeds in enumerate(gold.seed_sets[: 1 if mode == "name" else arguments.seed_sets]):
                spec = ClassSpec(None if mode == "seeds" else gold.name, seeds=() if mode == "name" else tuple(seeds))
                harvest = held_out_harvest(index, spec, gold, fold, refined=arguments.refine)
                result = {"id": row["id"], "mode": mode, "seed_set": number} | listed(harvest, row)
                results.append(result | {"scores": score.score(result, row)})
    return results


def with_new_spellings(row: Row, gold: GoldClass) -> tuple[Row, GoldClass]:
    def spell(names: list[str]) -> list[str]:
        return [respelled(name, gold.corpus) for name in names]

    changed = {field: list(map(spell, row[field])) for field in ("members", "seed_sets")}
    changed |= {"neutral": spell(row["neutral"]), "corpus": f"{gold.corpus}@{RESPELLED}"}
    return row | changed, replace(gold, **changed)


def cell(group: str, mode: str, column: str, scores: Sequence[Row]) -> str:
    values = [each[column] for each in scores if each.get(column) is not None]
    judge, average = at_most if column in _LOWER_IS_BETTER else at_least, median if column in score.MEDIANS else fmean
    return judge(average(values), _TARGETS.get((group, mode), {}).get(column), ".2f") if values else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["open", "term", "closed"])
    parser.add_argument("--detectors", type=Path, default=WORK / "detectors")
    parser.add_argument("--seed-sets", type=int, default=1)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--refine", action="store_true")
    parser.add_argument("--respelled", action="store_true", help="for open classes, so that no model knows the names")
    parser.add_argument("--causes", action="store_true", help="sort the errors on open classes, with name and seeds")
    arguments, golds, table = parser.parse_args(), yardstick_classes(), []
    folds = family_folds(golds)
    for group in arguments.sets:
        by_corpus: dict[str, list[tuple[Row, GoldClass, int]]] = {}
        for row, gold in zip(score.read_jsonl(SHARED / "yardstick" / YARDSTICK[group]), golds[group], strict=True):
            if arguments.respelled and gold.corpus in LABELS:
                row, gold = with_new_spellings(row, gold)
            fold = corpus_fold(gold.corpus)
            by_corpus.setdefault(gold.corpus, []).append((row, gold, folds[gold.family] if fold is None else fold))
        measured = in_parallel(partial(measure, arguments), by_corpus.values())
        results = [result for each in measured for result in each]
        (WORK / f"results-{group}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in results), "utf-8")
        if arguments.causes and group == "open":
            print_causes([each for each in results if each["mode"] == "both"], by_corpus, arguments.detectors)
        for mode in arguments.modes:
            scores = [each["scores"] for each in results if each["mode"] == mode]
            table.append((group, mode, *(cell(group, mode, column, scores) for column in _COLUMNS)))
    print_table(("classes", "given", *_COLUMNS), table)


if __name__ == "__main__":
    main()
