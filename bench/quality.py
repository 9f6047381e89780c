"""List quality on the yardstick, cross-validated by class: python -m bench.quality [SECTION...]

Run bench.train first. Each class is harvested with the ranker of its fold, which saw neither it nor its relatives.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from statistics import fmean
from typing import Any

from bench.cases import Case, Gold, cases_of, moved_to, open_index, score, yardstick
from bench.tables import print_table
from bench.train import as_result, fold_judge, fold_weights, in_parallel
from harvester.assessors import ASSESSORS
from harvester.extractors import EXTRACTORS
from harvester.inspection.queue import most_informative
from harvester.loop import run_harvest
from harvester.model.harvest import Harvest
from harvester.model.request import Feedback, Settings

_COLUMNS = ("map", "r@p90", "f1", "precision", "recall", "repeats", "calibration")
_MARKS = 10

Row = dict[str, Any]


def harvest(case: Case, **options: Any) -> Harvest:
    return run_harvest(open_index(case.gold["corpus"]), case.spec, judge=fold_judge(case.fold), **options)


def measure(case: Case, without: frozenset[str] = frozenset()) -> Row:
    found = harvest(case, settings=Settings(without=without))
    row = score.score(as_result(case, found), case.gold) | {"mode": case.mode, "corpus": case.gold["corpus"]}
    member_of = {score.fold(spelling): n for n, member in enumerate(case.gold["members"]) for spelling in member}
    things = [
        {member_of.get(score.fold(name)) for name in (each.name, *each.aliases)} - {None} for each in found.accepted
    ]
    row["merges"] = sum(len(each.aliases) for each in found.accepted)
    row["false merges"] = sum(max(len(members) - 1, 0) for members in things)
    if estimate := found.completeness:
        unfound = len(case.gold["members"]) - len(set().union(*things))
        row["held"], row["width"] = estimate.low <= unfound <= estimate.high, estimate.high - estimate.low
    return row


def measure_marks(case: Case) -> Row:
    """F1 on the unmarked rows, before and after answering what the product asks."""
    before = harvest(case)
    asked = [row.name for row in most_informative(before.candidates, (), _MARKS)]
    answers = dict(zip(asked, case.labels(asked), strict=True))
    accepted, rejected = (tuple(name for name in asked if answers[name] == answer) for answer in (1, 0))
    after = harvest(case, feedback=Feedback(accepted, rejected))
    marked = set(map(score.fold, asked))
    gone = [member for member in case.gold["members"] if marked & set(map(score.fold, member))]
    gold = case.gold | {
        "members": [member for member in case.gold["members"] if member not in gone],
        "neutral": [*case.gold["neutral"], *asked, *(spelling for member in gone for spelling in member)],
    }
    if len(gold["members"]) <= len(case.spec.seeds):
        return {}
    return {
        when: score.score(as_result(case, each), gold)["f1"] for when, each in (("before", before), ("after", after))
    }


def mean(rows: Iterable[Row], column: str) -> float:
    return fmean([row[column] for row in rows if column in row] or [float("nan")])


def print_scores(rows: list[Row], *by: str) -> None:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in by)].append(row)
    table = [(*key, len(group), *(mean(group, column) for column in _COLUMNS)) for key, group in sorted(groups.items())]
    print_table((*by, "queries", *_COLUMNS), table)


@cache
def on_documents() -> list[Gold]:
    return [gold for gold in yardstick() if gold["corpus"] != "queries"]


def lists() -> None:
    rows = in_parallel(measure, cases_of(on_documents()))
    print_scores(rows, "mode")
    print_scores(rows, "mode", "corpus")
    estimated = [row for row in rows if "held" in row]
    print(f"The completeness interval held in {mean(rows, 'held'):.0%} of {len(estimated)} harvests that gave one.")
    print(f"Its median width was {sorted(row['width'] for row in estimated)[len(estimated) // 2]} members.")
    merges, wrong = (sum(row[column] for row in rows) for column in ("merges", "false merges"))
    print(f"Of {merges} merges in accepted rows, {wrong} ({wrong / merges:.1%}) joined two different members.\n")


def logs() -> None:
    classes = [gold for gold in yardstick() if gold["corpus"] == "queries"]
    classes += [moved for corpus in ("queries-10000", "queries-1000") for moved in moved_to(corpus, classes)]
    print_scores(in_parallel(measure, cases_of(classes, modes=("seeds", "both"))), "corpus", "mode")
    logged = {gold["id"] for gold in classes}
    general = [gold for gold in on_documents() if gold["id"] in logged]
    both = general + moved_to("general+queries", general)
    print_scores(in_parallel(measure, cases_of(both, modes=("seeds",))), "corpus", "mode")


def marks() -> None:
    rows = in_parallel(measure_marks, cases_of(on_documents(), seed_sets=1, modes=("seeds", "both")))
    before, after = mean(rows, "before"), mean(rows, "after")
    print(f"{_MARKS} marks took F1 on the unmarked rows from {before:.3f} to {after:.3f}, ", end="")
    print(f"which is {(after - before) / (1 - before):.0%} of the remaining error.\n")


def ablation() -> None:
    """A third of the classes in each mode, so that every part has work to do."""
    cases = [Case(gold, ("seeds", "both", "name")[number % 3], 0) for number, gold in enumerate(on_documents())]
    logged = list(cases_of([gold for gold in yardstick() if gold["corpus"] == "queries"], 1, ("seeds",)))
    table = []
    for part in ("nothing", *EXTRACTORS, *ASSESSORS, "naming", "aliases"):
        rows = in_parallel(partial(measure, without=frozenset({part} - {"nothing"})), cases + logged)
        text, log = rows[: len(cases)], rows[len(cases) :]
        table.append((part, mean(text, "map"), mean(text, "f1"), mean(text, "repeats"), mean(log, "map")))
    print_table(("left out", "map", "f1", "repeats", "map, log alone"), table)


def main() -> None:
    sections = {section.__name__: section for section in (lists, logs, marks, ablation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    chosen = parser.parse_args().sections or sections
    if not fold_weights(0).exists():
        parser.error("there are no rankers for the folds yet; run python -m bench.train")
    for name in chosen:
        sections[name]()


if __name__ == "__main__":
    main()
