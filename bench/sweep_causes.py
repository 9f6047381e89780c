"""Sorts the errors on open classes by cause, for `python -m bench.sweep open --causes`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from bench.sweep_cases import LABELS, span_labels
from bench.sweep_train import held_out_lexicon
from bench.tables import print_table
from harvester.text.folding import fold_name
from harvester.training.gold import GoldClass

Row = dict[str, Any]
_OF_ROWS = ("a member", "labelled as another type", "a member with other edges", "not labelled")
_OF_MEMBERS = ("accepted", "listed below the cut", "in the lexicon, but not listed", "not in the lexicon")


def print_causes(
    results: Sequence[Row], classes: Mapping[str, Sequence[tuple[Row, GoldClass, int]]], detectors: Path
) -> None:
    by_id, shares = {result["id"]: result for result in results}, []
    for corpus in classes.keys() & LABELS.keys():
        lexicon, labelled = held_out_lexicon(corpus, detectors), span_labels(corpus)[0]
        known = set(map(fold_name, lexicon.texts(np.arange(len(lexicon)))))
        for row, gold, _ in classes[corpus]:
            ranked, cut = by_id[row["id"]]["ranked"], by_id[row["id"]]["accepted"]
            members = [member[0] for member in gold.members]
            of_rows = Counter(_causes_of_rows(ranked[:cut], members, labelled))
            places = [set(map(fold_name, ranked[:cut])), set(map(fold_name, ranked)), known]
            of_members = Counter(_first_holder(fold_name(member), places) for member in members)
            shares.append([each[cause] / max(each.total(), 1) for each in (of_rows, of_members) for cause in range(4)])
    means = [f"{fmean(column):.0%}" for column in zip(*shares, strict=True)]
    rows = zip(_OF_ROWS, means, _OF_MEMBERS, means[len(_OF_ROWS) :], strict=False)
    print_table(("an accepted row is", "share", "a member is", "share"), list(rows))


def _causes_of_rows(names: Sequence[str], members: Sequence[str], labelled: Container[str]) -> Iterator[int]:
    whole = set(map(fold_name, members))
    pieces = {piece for member in members for piece in _trimmed(member)}
    for name in names:
        has_other_edges = fold_name(name) in pieces or not whole.isdisjoint(_trimmed(name))
        yield _first_holder(fold_name(name), [whole, labelled, [fold_name(name)] * has_other_edges])


def _trimmed(name: str) -> list[str]:
    """Without one or two words at either end."""
    words = name.split()
    return [fold_name(" ".join(kept)) for lost in (1, 2) for kept in (words[lost:], words[:-lost]) if kept]


def _first_holder(name: str, places: Sequence[Container[str]]) -> int:
    return next((number for number, place in enumerate(places) if name in place), len(places))
