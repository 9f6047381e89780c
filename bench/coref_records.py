"""Measures `harvester dedupe`: python -m bench.coref_records [dev | test | million]

Tables are always resolved whole. A third of the true entities are for development, and the rest for testing.
"""

from __future__ import annotations

import random
import resource
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bench.coref_data import folder
from harvester.coref.clustering import connected_clusters
from harvester.coref.records import resolve_records
from harvester.coref.scoring import Score, score_documents
from harvester.coref.similarity import number_values

PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "dev": lambda entities: entities % 3 == 0,
    "test": lambda entities: entities % 3 != 0,
    "all": lambda entities: entities >= 0,
}


class Table(NamedTuple):
    columns: list[list[str]]
    entities: np.ndarray
    venue: int | None = None
    sources: list[str] | None = None


def rows_of(name: str, file: str, delimiter: str) -> list[list[str]]:
    return [line.split(delimiter) for line in (folder(name) / file).read_text("utf-8", "replace").splitlines() if line]


def transposed(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*rows, strict=True)]


def tables() -> dict[str, Table]:
    citations = [row[1:-1] for row in rows_of("cora-matching", "cora.csv", "|")[1:]]
    matches = np.array(rows_of("cora-matching", "cora_gt.csv", "|"), int)
    found = {"Cora": Table(transposed(citations), connected_clusters(len(citations), *matches.T), venue=9)}

    dblp, acm, matches = (rows_of("dblp-acm", f"{name}.csv", "%")[1:] for name in ("dblp", "acm", "gt"))
    papers = [["%".join(row[1:-3]), *row[-3:]] for row in dblp + acm]  # some titles hold the separator
    entities = connected_clusters(len(papers), *(np.array(matches, int) + np.array([0, len(dblp)])).T)
    found["DBLP-ACM, --source"] = Table(transposed(papers), entities, 2, ["dblp"] * len(dblp) + ["acm"] * len(acm))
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
    draw = random.Random(0)
    syllables = [a + b + c for a in "bdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "s")]
    firsts, lasts = (
        ["".join(draw.choices(syllables, k=k)).title() for _ in range(n)] for k, n in ((2, 5000), (3, 200_000))
    )
    listed, entities = [], []
    while len(listed) < 1_000_000:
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
    print(
        f"{len(listed):,} names: {seconds:.1f} s, {peak} MB, pairwise F1 {2 * counts[0] / (counts[1] + counts[2]):.3f}"
    )


def main() -> None:
    split = sys.argv[1] if sys.argv[1:] else "test"
    if split == "million":
        return measure_million()
    for name, table in tables().items():
        for linked in [()] if table.venue is None else [(), (table.venue,)]:
            clusters = resolve_records(table.columns, linked=linked, sources=table.sources).clusters
            for part in ["dev"] if split == "dev" else ["test", "all"]:
                score = pairwise(clusters, table.entities, part)
                label = f"{name}{', joint' * len(linked)} ({part})"
                print(f"{label}: P {score.precision:.3f} R {score.recall:.3f} F1 {score.f1:.3f}")
    return None


if __name__ == "__main__":
    main()
