"""Which rows to ask the user about."""

from __future__ import annotations

from collections.abc import Container, Sequence

from harvester.model.harvest import Candidate

_CONSIDERED = 300


def most_informative(candidates: Sequence[Candidate], marked: Container[str], count: int) -> list[Candidate]:
    """The rows that the ranker is least sure of, spread over the different reasons for which rows were found."""
    open_rows = [row for row in candidates if not row.seed and row.name not in marked]
    open_rows.sort(key=lambda row: abs(row.confidence - 0.45))
    open_rows = open_rows[: max(_CONSIDERED, count)]
    worth = [row.confidence * (1 - row.confidence) for row in open_rows]
    chosen: list[Candidate] = []
    while open_rows and len(chosen) < count:
        best = max(range(len(worth)), key=worth.__getitem__)
        chosen.append(open_rows.pop(best))
        del worth[best]
        worth = [value * (1 - 0.3 * _likeness(row, chosen[-1])) for value, row in zip(worth, open_rows, strict=True)]
    return chosen


def _likeness(one: Candidate, other: Candidate) -> float:
    first, second = set(one.extractors), set(other.extractors)
    return (len(first & second) / max(len(first | second), 1)) ** 2
