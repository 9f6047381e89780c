"""What the rounds find before the sweep, cross-validated by class: python -m bench.quality [SECTION...]

Run bench.train first. Each class is harvested with the ranker of its fold, which saw neither it nor its relatives.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from functools import cache, partial
from statistics import fmean, median
from typing import Any

from bench.cases import MODES, Case, Gold, cases_of, moved_to, open_index, score, training_classes, yardstick
from bench.figures import at_least, at_most, note
from bench.tables import print_table
from bench.train import as_result, fold_weights, held_out, in_parallel
from harvester.assessors import ASSESSORS
from harvester.extractors import EXTRACTORS
from harvester.loop import run_harvest
from harvester.model.harvest import Harvest

Row = dict[str, Any]


def harvest(case: Case, without: frozenset[str] = frozenset(), **options: Any) -> Harvest:
    settings = held_out(case.fold, without=without | {"sweep"})
    return run_harvest(open_index(case.gold["corpus"]), case.spec, settings=settings, **options)


def measure(case: Case, without: frozenset[str] = frozenset()) -> Row:
    found = harvest(case, without)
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


def mean(rows: Iterable[Row], column: str) -> float:
    return fmean([row[column] for row in rows if column in row] or [float("nan")])


def where(rows: Iterable[Row], **wanted: str) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


@cache
def on_documents() -> list[Gold]:
    return [gold for gold in yardstick() if gold["corpus"] != "queries"]


def on_the_log() -> list[Gold]:
    return [gold for gold in yardstick() if gold["corpus"] == "queries"]


def lists() -> None:
    rows = in_parallel(measure, cases_of(on_documents()))

    def line(
        label: str, column: str, among: list[Row] = rows, judge: Callable[..., str] = at_least, **targets: float
    ) -> list[str]:
        cells = [judge(mean(where(among, mode=mode), column), targets.get(mode)) for mode in MODES]
        wanted = ", ".join(f"{target:.2f}" for target in targets.values())
        return [label, *cells, wanted + " with both" * (list(targets) == ["both"])]

    corpora = sorted({row["corpus"] for row in rows})
    table = [
        line("MAP", "map", seeds=0.65, both=0.72, name=0.62),
        *(line(f"MAP on {corpus}", "map", where(rows, corpus=corpus), both=0.55) for corpus in corpora),
        line("F1 of the accepted rows", "f1", seeds=0.58, both=0.66, name=0.55),
        line("precision", "precision", both=0.8),
        line("recall", "recall"),
        line("recall at precision 0.9", "r@p90"),
        line("calibration gap", "calibration", judge=at_most, both=0.1),
        line("repeats", "repeats", judge=at_most, **dict.fromkeys(MODES, 0.02)),
    ]
    print_table(("", *MODES, "target"), table)
    widths = [row["width"] for row in rows if "width" in row]
    print(f"The range of unfound members held the truth in {mean(rows, 'held'):.0%} of {len(widths)} harvests.")
    print(f"Its median width is {median(widths):.0f} members.")
    merges, wrong = (sum(row[column] for row in rows) for column in ("merges", "false merges"))
    share = at_most(wrong / merges, 0.01, ".2%")
    print(f"Of {merges:,} merges in accepted rows, {wrong} ({share}, target under 1%) joined two different members.")


def training() -> None:
    """The first seed set of each model-labelled class. Those on the log are left out."""
    classes = [gold for gold in training_classes() if gold["corpus"] != "queries"]
    rows = in_parallel(measure, cases_of(classes, seed_sets=1))
    print_table(("model-labelled classes", *MODES), [("MAP", *(mean(where(rows, mode=m), "map") for m in MODES))])


def logs() -> None:
    logged, table = on_the_log(), []
    general = [gold for gold in on_documents() if gold["id"] in {gold["id"] for gold in logged}]
    for label, classes, modes, target in (
        ("the whole log alone", logged, ("seeds", "both"), 0.2),
        ("10,000 rows alone", moved_to("queries-10000", logged), ("seeds", "both"), None),
        ("1,000 rows alone", moved_to("queries-1000", logged), ("seeds", "both"), None),
        ("the general corpus", general, ("seeds",), None),
        ("the general corpus and the log", moved_to("general+queries", general), ("seeds",), None),
    ):
        rows = in_parallel(measure, cases_of(classes, modes=modes))
        seeded, both = (where(rows, mode=mode) for mode in ("seeds", "both"))
        maps = (
            at_least(mean(seeded, "map"), target),
            f"{target:.2f}" if target else "",
            mean(both, "map") if both else "",
        )
        table.append((label, len(classes), *maps, mean(seeded, "f1")))
    print_table(("indexed", "classes", "MAP, seeds", "target", "MAP, both", "F1, seeds"), table)


def ablation() -> None:
    """A third of the classes in each mode, so that every part has work to do."""
    cases = [Case(gold, ("seeds", "both", "name")[number % 3], 0) for number, gold in enumerate(on_documents())]
    logged = list(cases_of(on_the_log(), 1, ("seeds",)))
    table = []
    for part in ("nothing", *(part.name for part in (*EXTRACTORS, *ASSESSORS)), "naming", "aliases"):
        rows = in_parallel(partial(measure, without=frozenset({part} - {"nothing"})), cases + logged)
        text, log = rows[: len(cases)], rows[len(cases) :]
        table.append((part, mean(text, "map"), mean(text, "f1"), mean(text, "repeats"), mean(log, "map")))
        note(*table[-1])
    print_table(("left out", "MAP", "F1", "repeats", "MAP, log alone"), table)


def main() -> None:
    sections = {section.__name__: section for section in (lists, training, logs, ablation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    chosen = parser.parse_args().sections or sections
    if not fold_weights(0).exists():
        parser.error("there are no rankers for the folds yet; run python -m bench.train")
    for name in chosen:
        sections[name]()


if __name__ == "__main__":
    main()
