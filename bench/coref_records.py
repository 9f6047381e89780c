"""Measures `harvester dedupe`: python -m bench.coref_records [--dev | --million]

Tables are always resolved whole. A third of the true entities are for development, and the rest are held out.
"""

from __future__ import annotations

import argparse
import random
import resource
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bench.data import labelled_set
from bench.figures import at_least, in_floors, note
from bench.tables import print_table
from harvester.coref.clustering import connected_clusters
from harvester.coref.records import resolve_records
from harvester.coref.scoring import Score, score_documents
from harvester.coref.similarity import number_values

PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "dev": lambda entities: entities % 3 == 0,
    "test": lambda entities: entities % 3 != 0,
    "all": lambda entities: entities >= 0,
}
_TARGETS = {"Cora": 0.88, "DBLP-ACM, sources given": 0.97}
_MILLION = 1_000_000


class Table(NamedTuple):
    columns: list[list[str]]
    entities: np.ndarray
    venue: int | None = None
    sources: list[str] | None = None


def rows_of(name: str, file: str, delimiter: str) -> list[list[str]]:
    lines = (labelled_set(name) / file).read_text("utf-8", "replace").splitlines()
    return [line.split(delimiter) for line in lines if line]


def transposed(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*rows, strict=True)]


def tables() -> dict[str, Table]:
    citations = [row[1:-1] for row in rows_of("cora-matching", "cora.csv", "|")[1:]]
    matches = np.array(rows_of("cora-matching", "cora_gt.csv", "|"), int)
    found = {"Cora": Table(transposed(citations), connected_clusters(len(citations), *matches.T), venue=9)}

    dblp, acm, matches = (rows_of("dblp-acm", f"{name}.csv", "%")[1:] for name in ("dblp", "acm", "gt"))
    papers = [["%".join(row[1:-3]), *row[-3:]] for row in dblp + acm]  # some titles hold the separator
    entities = connected_clusters(len(papers), *(np.array(matches, int) + np.array([0, len(dblp)])).T)
    found["DBLP-ACM, sources given"] = Table(transposed(papers), entities, 2, ["dblp"] * len(dblp) + ["acm"] * len(acm))
    found["DBLP-ACM, as one table"] = Table(transposed(papers), entities, 2)

    _, keys, listed = transposed([row for row in rows_of("org-names", "vaUniv.txt", "\t") if len(row) == 3])
    found["Virginia institutions"] = Table([listed], number_values(keys)[0])
    return found


def pairwise(clusters: np.ndarray, entities: np.ndarray, part: str) -> Score:
    """A wrong pair with one row in the part counts half."""
    rows = np.flatnonzero(PARTS[part](entities))
    within = score_documents([(dict(enumerate(entities[rows])), dict(enumerate(clusters[rows])))])["pairwise"]
    return Score(within.recalled, within.in_key, within.correct, (np.bincount(clusters)[clusters[rows]] - 1).sum() / 2)


def measure_million() -> None:
    """Made-up people and firms, a fifth of them written twice."""
    from bench.timing import one_floor  # it needs the yardstick, which the other figures do not

    draw = random.Random(0)
    syllables = [a + b + c for a in "bdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "s")]
    firsts, lasts = (
        ["".join(draw.choices(syllables, k=k)).title() for _ in range(n)] for k, n in ((2, 5000), (3, 200_000))
    )
    listed, entities = [], []
    while len(listed) < _MILLION:
        first, last, entity = draw.choice(firsts), draw.choice(lasts), len(listed)
        at = draw.randrange(2, len(last) - 2)
        variants = [
            f"{last}, {first}",
            f"{first} {last} Inc.",
            f"{first[0]}. {last}",
            f"{first} {last[:at]}{last[at + 1 :]}",
        ]
        listed += [f"{first} {last}", *([draw.choice(variants)] if draw.random() < 0.2 else [])]
        entities += [entity] * (len(listed) - entity)
    start = time.process_time()
    clusters = resolve_records([listed]).clusters
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    counts = [
        (n * (n - 1)).sum() / 2
        for n in (np.unique(c, return_counts=True)[1] for c in (clusters * len(listed) + entities, entities, clusters))
    ]
    note(f"{seconds:.1f} s", f"{peak} MB", f"pairwise F1 {2 * counts[0] / (counts[1] + counts[2]):.3f}")
    print(f"A million made-up names take {in_floors(seconds, one_floor(), 10)} floors (target 10).")


def measure_tables(parts: dict[str, str]) -> None:
    """Each table alone and jointly with its venues, on these parts. The target is for the first part."""

    def f1(table: Table, *linked: int) -> list[float]:
        clusters = resolve_records(table.columns, linked=linked, sources=table.sources).clusters
        return [pairwise(clusters, table.entities, part).f1 for part in parts]

    rows = []
    for name, table in tables().items():
        (first, *others), target = f1(table), _TARGETS.get(name)
        joint = [""] * len(parts) if table.venue is None else f1(table, table.venue)
        rows.append((name, at_least(first, target), str(target or ""), *others, *joint))
    first_name, *other_names = parts.values()
    print_table(("pairwise F1", first_name, "target", *other_names, *(f"joint, {n}" for n in parts.values())), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="score the development entities: tune with this")
    parser.add_argument("--million", action="store_true", help="time a million made-up names")
    arguments = parser.parse_args()
    if arguments.million:
        measure_million()
    else:
        measure_tables({"dev": "development"} if arguments.dev else {"all": "all", "test": "held out"})


if __name__ == "__main__":
    main()
