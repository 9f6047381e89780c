"""What marks do to a list, for simulated habits of users: python -m bench.marks [SET]... [--every N] [--all]

Each class is harvested once, from its name and first seeds, and the list before marks is cached in the work folder.
The habits are then played on that list alone, so a class that a rerank would harvest again gains less here.
The feedback step's few constants were chosen with all five sets in view. The work folder's `marks` must be deleted
whenever the harvest changes.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from math import nan
from statistics import fmean, median
from typing import Any

import numpy as np
from msgspec import msgpack, structs

from bench.cases import SHARED, score
from bench.data import work_folder
from bench.figures import at_least, at_most
from bench.sweep_cases import LABELS, closed_classes, labelled_classes, open_index
from bench.tables import print_table
from harvester import UsageError
from harvester.arrays import Mask
from harvester.feedback.basis import Basis
from harvester.feedback.correction import learn_from_marks
from harvester.feedback.groups import similar_rows
from harvester.feedback.precision import cut_for_precision, measured_precision
from harvester.feedback.queue import next_questions, with_answers
from harvester.kb.records import Standings
from harvester.loop import run_harvest
from harvester.model.feedback import Questions, Source
from harvester.model.request import ClassSpec

Gold = dict[str, Any]
Played = dict[str, list[dict[str, float]]]  # by habit, the measures of each class
_YARDSTICK = {"closed": "classes.jsonl", "term": "term-classes.jsonl", "open": "open-classes.jsonl"}
_OTHERS = 36  # classes in each of the other sets
_HURT, _MOST_HURT = 0.05, 0.05  # a loss of F1; the share of the classes that may suffer it
_WANTED_PRECISION = 0.8
_SHOWN = {
    "reject 5": None,
    "groups": None,
    "queue 10": 0.04,
    "queue 30": 0.08,
}  # habits, and the F1 that they should gain
_OF_PRECISION = ("precision error", "interval width", "interval held", f"cut for {_WANTED_PRECISION} gave")


def classes_of(group: str) -> list[Gold]:
    if group in _YARDSTICK:
        return list(score.read_jsonl(SHARED / "yardstick" / _YARDSTICK[group]))
    if group == "other closed":
        golds = [gold for gold in closed_classes() if gold.corpus != "queries" and gold.seed_sets]
    else:
        taken = {(gold["corpus"], gold["name"]) for gold in classes_of("open")}
        golds = [gold for corpus in LABELS for gold in labelled_classes(corpus) if (corpus, gold.name) not in taken]
    kind = group.removeprefix("other ")
    return [structs.asdict(gold) | {"kind": kind} for gold in random.Random(0).sample(golds, _OTHERS)]


def harvested(gold: Gold) -> tuple[Basis, list[list[str]]]:
    """The list before marks, and each row's aliases."""
    path = work_folder() / "marks" / f"{gold['corpus']} {gold['kind']} {score.fold(gold['name'])}"
    if not path.exists():
        harvest = run_harvest(open_index(gold["corpus"]), ClassSpec(gold["name"], seeds=tuple(gold["seed_sets"][0])))
        assert harvest.describe
        basis = Basis.of(harvest, harvest.describe(harvest.candidates))
        aliases = [row.aliases for row in harvest.candidates]
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(msgpack.encode([basis.to_bytes(), list(map(astuple, basis.sources)), aliases]))
    body, sources, aliases = msgpack.decode(path.read_bytes())
    return Basis.from_bytes(body, [Source(*each) for each in sources]), aliases


class Truth:
    """What the gold says of each row. As in the yardstick, an open class's aliases are judged too."""

    def __init__(self, gold: Gold, basis: Basis, aliases: Sequence[Sequence[str]]) -> None:
        members = {score.fold(spelling): n for n, spellings in enumerate(gold["members"]) for spelling in spellings}
        neutral = set(map(score.fold, gold["neutral"]))
        found = {members[key] for key in map(score.fold, gold["seed_sets"][0]) if key in members}
        self.wanted = len(gold["members"]) - len(found)
        self.right, self.wrong = np.zeros((2, len(basis.names)))
        self.verdicts: dict[str, bool] = {}
        for row, name in enumerate(basis.names):
            keys = dict.fromkeys(map(score.fold, [name, *aliases[row]] if gold["kind"] == "open" else [name]))
            if next(iter(keys)) not in neutral and not basis.is_given[row]:
                self.verdicts[name] = next(iter(keys)) in members
            new = {members[key] for key in keys if key in members} - found
            found |= new
            self.right[row], self.wrong[row] = len(new), sum(key not in members and key not in neutral for key in keys)

    def f1(self, accepted: Mask) -> float:
        return float(2 * (self.right @ accepted) / ((self.right + self.wrong) @ accepted + self.wanted))


class User:
    """One list, as a user marks and reranks it."""

    def __init__(self, basis: Basis, truth: Truth) -> None:
        self.basis, self.truth = basis, truth
        self.marks: dict[str, bool] = {}
        self.list = learn_from_marks(basis, {}, Questions())
        self.before = 0.0  # F1 with the first marks applied, before a rerank learns from them

    def standings(self) -> Standings:
        confidence, accepted = self.list.confidence, self.list.accepted
        rows = np.argsort(-confidence, kind="stable")
        rows = rows[(confidence[rows] > 0) & (confidence[rows] < 1)]
        listed = dict(zip([self.basis.names[row] for row in rows.tolist()], confidence[rows].tolist(), strict=True))
        own_cut = float(confidence[accepted].min(initial=1))
        return Standings(listed, self.marks, own_cut, [None], int(self.accepted().sum()), self.list.questions)

    def accepted(self, cut: float | None = None) -> Mask:
        accepted = self.list.accepted.copy() if cut is None else self.list.confidence >= cut
        accepted[[self.basis.places[name] for name in self.marks]] = list(self.marks.values())
        return accepted

    def precision(self, cut: float | None = None) -> float:
        """By the rows' own names, as the user judges them."""
        rows = np.flatnonzero(self.accepted(cut)).tolist()
        said = [self.basis.is_given[row] or self.truth.verdicts.get(self.basis.names[row]) for row in rows]
        return fmean(each for each in said if each is not None)

    def mark(self, names: Iterable[str], verdict: bool | None = None) -> None:
        self.marks |= {
            name: self.truth.verdicts[name] if verdict is None else verdict
            for name in names
            if name in self.truth.verdicts or verdict is not None
        }
        self.before = self.before or self.truth.f1(self.accepted())

    def rerank(self) -> None:
        self.list = learn_from_marks(self.basis, self.marks, with_answers(self.standings()))

    def ask(self, count: int, *, sample: bool = False) -> list[str]:
        return next_questions(self.standings(), count, sample=sample)

    def best(self, verdict: bool, count: int, *, missed: bool = False) -> list[str]:
        names = [name for name, said in self.truth.verdicts.items() if said == verdict]
        return [name for name in names if not (missed and self.basis.accepted[self.basis.places[name]])][:count]


def _answer_queue(user: User, batches: int) -> None:
    for batch in range(batches):
        if batch:
            user.rerank()
        user.mark(user.ask(10))


def _judge_groups(user: User) -> None:
    """Of the first twelve, each that is four fifths right or wrong is marked whole, mistakes and all."""
    basis = user.basis
    rows = np.flatnonzero(~basis.is_given)[: int(1.5 * basis.found) + 30]
    doubt = np.where(basis.accepted, 1 - basis.confidence, basis.confidence)[rows]
    marks: dict[str, bool] = {}
    for places in similar_rows(basis, rows, doubt)[:12]:
        names = [basis.names[row] for row in rows[places].tolist()]
        share = fmean([user.truth.verdicts[name] for name in names if name in user.truth.verdicts] or [0.5])
        marks |= dict.fromkeys(names if abs(share - 0.5) >= 0.3 else (), share > 0.5)
    user.marks = marks
    user.mark([])


HABITS: dict[str, Callable[[User], None]] = {
    "reject 1": lambda user: user.mark(user.best(False, 1)),
    "reject 5": lambda user: user.mark(user.best(False, 5)),
    "accept 10": lambda user: user.mark(user.best(True, 10)),
    "accept 5 missed": lambda user: user.mark(user.best(True, 5, missed=True)),
    "read the top 20": lambda user: user.mark(list(user.truth.verdicts)[:20]),
    "queue 10, only reject": lambda user: user.mark(n for n in user.ask(10) if user.truth.verdicts.get(n) is False),
    "groups": _judge_groups,
    "queue 10": lambda user: _answer_queue(user, 1),
    "queue 30": lambda user: _answer_queue(user, 3),
}


def play(basis: Basis, truth: Truth, habit: str) -> dict[str, float]:
    user = User(basis, truth)
    HABITS[habit](user)
    user.rerank()
    after = truth.f1(user.accepted())
    row = {"start": truth.f1(basis.accepted), "before": user.before, "after": after}
    row["hurt"] = after < user.before - _HURT
    if estimate := user.list.completeness:
        missing = truth.wanted - truth.right @ user.accepted()
        ratio = (estimate.unfound + 10) / (missing + 10)
        row |= {"misjudged": max(ratio, 1 / ratio), "size covered": estimate.low <= missing <= estimate.high}
    return row | (dict(_measure_precision(user)) if habit == "queue 30" else {})


def _measure_precision(user: User) -> Iterator[tuple[str, float]]:
    """After 30 more rows of the sample alone."""
    user.mark(user.ask(30, sample=True))
    if measured := measured_precision(user.standings()):
        actual = user.precision()
        yield "precision error", abs(measured.estimate - actual)
        yield "interval width", measured.high - measured.low
        yield "interval held", measured.low - 1e-3 <= actual <= measured.high + 1e-3
    try:
        cut = cut_for_precision(user.standings(), _WANTED_PRECISION)
    except UsageError:
        yield "cut refused", True
    else:
        yield "cut refused", False
        yield f"cut for {_WANTED_PRECISION} gave", user.precision(cut)
        yield "cut's error", abs(user.precision(cut) - _WANTED_PRECISION)


def summary(rows: Sequence[dict[str, float]], column: str) -> float:
    values = [row[column] for row in rows if column in row]
    return (median if column == "misjudged" else fmean)(values) if values else nan


def print_brief(results: Mapping[str, Played]) -> None:
    gains, precisions = [], []
    for group, played in results.items():
        answered, start = played["queue 30"], summary(played["queue 30"], "start")
        after = [at_least(summary(played[habit], "after"), gain and start + gain) for habit, gain in _SHOWN.items()]
        hurt = at_most(max(summary(rows, "hurt") for rows in played.values()), _MOST_HURT, ".0%")
        gains.append((group, len(answered), start, *after, hurt, f"{summary(answered, 'misjudged'):.2f}"))
        precisions.append((group, *(f"{summary(answered, column):.2f}" for column in _OF_PRECISION)))
    print_table(("classes", "number", "no marks", *_SHOWN, "hurt", "misjudged"), gains)
    print_table(("classes", *_OF_PRECISION), precisions)


def print_all(results: Mapping[str, Played]) -> None:
    columns = ("start", "before", "after", "hurt", "misjudged", "size covered")
    habits = [(group, habit, rows) for group, played in results.items() for habit, rows in played.items()]
    print_table(
        ("classes", "habit", *columns),
        [(group, habit, *(summary(rows, column) for column in columns)) for group, habit, rows in habits],
    )
    measures = (*_OF_PRECISION, "cut refused", "cut's error")
    print_table(
        ("classes", *measures),
        [(group, *(summary(played["queue 30"], each) for each in measures)) for group, played in results.items()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=[*_YARDSTICK, "other closed", "other open"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth class")
    parser.add_argument("--all", action="store_true", help="print every measure of every habit")
    arguments, results = parser.parse_args(), {}
    for group in arguments.sets:
        played: Played = {habit: [] for habit in HABITS}
        for gold in classes_of(group)[:: arguments.every]:
            basis, aliases = harvested(gold)
            truth = Truth(gold, basis, aliases)
            for habit, rows in played.items():
                rows.append(play(basis, truth, habit))
        results[group] = played
    (print_all if arguments.all else print_brief)(results)


if __name__ == "__main__":
    main()
