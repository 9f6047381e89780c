"""The same harvests in workspaces of several sizes: what they cost, and how good their lists are. It needs Linux."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import psutil

from bench.cases import score, yardstick
from bench.figures import marked, note
from bench.sweep_cases import labelled_classes, open_index
from bench.tables import print_table
from harvester import Workspace
from harvester.index import Index
from harvester.index.search import Matches
from harvester.text.tokens import name_phrase

Row = dict[str, Any]
PLANTS = ("encyclopedia", "politics", "drug-abstracts")
_FEWEST_MEMBERS, _CLASSES_OF_A_PLANT = 700, 4
_MOST_SLOWER = {"closed": 4, "open": 10}
_MOST_FOR_THE_FIRST = 3  # times the median


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    memory: tuple[int, int]  # the process's own afterwards, and the pages that it has mapped
    rows: list[tuple[tuple[str, ...], bool]]  # each one's spellings, and whether it was accepted


def closed_classes() -> list[Row]:
    return [gold | {"kind": "closed"} for gold in yardstick() if gold["corpus"] == "general"][::2]


def planted_classes() -> list[Row]:
    """The first large classes of each labelled corpus."""
    return [
        {field: getattr(gold, field) for field in gold.__struct_fields__} | {"kind": "open"}
        for corpus in PLANTS
        for gold in [each for each in labelled_classes(corpus) if len(each.members) >= _FEWEST_MEMBERS][
            :_CLASSES_OF_A_PLANT
        ]
    ]


def harvest_all(folder: Path, requests: Sequence[tuple[str, list[str]]]) -> list[Run]:
    workspace, runs = Workspace(folder), []
    for name, seeds in requests:
        started, used = time.perf_counter(), time.process_time()
        rows = workspace.harvest(name, seeds, save=False).candidates
        costs = time.perf_counter() - started, time.process_time() - used
        held = psutil.Process().memory_info()
        listed = [((row.name, *row.aliases), row.accepted) for row in rows]
        runs.append(Run(*costs, (held.rss - held.shared, held.shared), listed))
    return runs


def scores_of(run: Run, gold: Row, judged_in: Index) -> Row:
    """Only names that occur in the text that was labelled can be judged. Open classes are labelled by spelling."""
    spellings = [(name, taken) for names, taken in run.rows for name in names[: None if gold["kind"] == "open" else 1]]
    phrases = [name_phrase(name, judged_in.language) or (0,) for name, _ in spellings]
    occurs = Matches(judged_in.main, phrases).counts.any(axis=1)
    judged: dict[str, tuple[str, bool]] = {}
    for (name, taken), known in zip(spellings, occurs, strict=True):
        if known:
            judged.setdefault(score.fold(name), (name, taken))
    listed = {"ranked": [name for name, _ in judged.values()], "accepted": sum(taken for _, taken in judged.values())}
    return dict(score.score(listed | {"mode": "both", "seed_set": 0}, gold), rows=sum(taken for _, taken in run.rows))


def compare(folders: Mapping[str, Path], classes: Sequence[Row]) -> None:
    """The first workspace is the measure of the others. Each is harvested by a fresh process."""
    requests, cold, measured = [(gold["name"], gold["seed_sets"][0]) for gold in classes], {}, {}
    for name, folder in folders.items():
        _drop_from_memory(folder)
        cold[name] = _in_fresh_process(folder, requests[:1])
        measured[name] = _in_fresh_process(folder, requests)
    for clock, title in (("seconds", "by the clock"), ("processor_seconds", "processor time")):
        times = {name: [getattr(run, clock) for run in runs] for name, runs in measured.items()}
        usual = next(iter(times.values()))
        table = [
            (name, f"{getattr(cold[name][0], clock):.2f} s", *_costs(times[name], usual, classes)) for name in times
        ]
        medians = (f"median {kind}" for kind in _kinds(classes))
        print_table((title, "first, read from the disk", "first, from the system's cache", *medians), table)
    print_table(
        ("most memory after a harvest", "its own", "mapped from the index"),
        [(name, *_memory(runs)) for name, runs in measured.items()],
    )
    _print_quality(measured, classes, next(iter(folders.values())))


def _in_fresh_process(folder: Path, requests: Sequence[tuple[str, list[str]]]) -> list[Run]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(harvest_all, folder, requests).result()


def _drop_from_memory(folder: Path) -> None:
    for path in (folder / "index").iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _memory(runs: Sequence[Run]) -> list[str]:
    return [f"{max(figures) / 1e9:.1f} GB" for figures in zip(*(run.memory for run in runs), strict=True)]


def _kinds(classes: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(gold["kind"] for gold in classes))


def _costs(times: Sequence[float], usual: Sequence[float], classes: Sequence[Row]) -> list[str]:
    def middle(figures: Sequence[float], kind: str) -> float:
        return median(each for each, gold in zip(figures, classes, strict=True) if gold["kind"] == kind)

    def beside(own: float, other: float, most: float) -> str:
        return marked(f"{own:.2f} s, {own / other:.1f}×", met=own <= most * other)

    first = beside(times[0], middle(times, classes[0]["kind"]), _MOST_FOR_THE_FIRST)
    return [first, *(beside(middle(times, kind), middle(usual, kind), _MOST_SLOWER[kind]) for kind in _kinds(classes))]


def _print_quality(runs: Mapping[str, Sequence[Run]], classes: Sequence[Row], smallest: Path) -> None:
    columns, table, original = ("map", "best_f1", "f1", "precision", "recall"), [], Index(smallest / "index")
    for kind in _kinds(classes):
        for name, own in runs.items():
            scores = []
            for run, gold in zip(own, classes, strict=True):
                if gold["kind"] == kind:
                    scores.append(
                        each := scores_of(run, gold, open_index(gold["corpus"]) if kind == "open" else original)
                    )
                    figures = f"{run.processor_seconds:.2f} s", each["rows"], *(f"{each[c]:.2f}" for c in columns)
                    note(name, gold["corpus"], gold["name"], *figures)
            means = [f"{fmean(each[column] for each in scores):.3f}" for column in columns]
            table.append((f"{len(scores)} {kind}", name, *means, f"{median(each['rows'] for each in scores):,.0f}"))
    print_table(("classes", "workspace", *columns, "median accepted"), table)
