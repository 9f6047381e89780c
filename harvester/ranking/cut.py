"""Which rows of a ranked list are accepted."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats
from harvester.model.harvest import Candidate

_FEWEST_ROWS, _ROWS_PER_MEMBER, _MOST_GUESSES = 1200, 10, 10_000
_LEAST_ACCEPTED, _ALWAYS_ACCEPTED = 0.45, 2 / 3
_RECALL_WEIGHT = 0.2  # beta squared: a wrong row in an export costs more than a missing one


def listed_rows(confidence: Floats) -> int:
    """How many rows to return, accepted or not."""
    members = float(confidence.sum())
    return int(max(_FEWEST_ROWS, min(_ROWS_PER_MEMBER * members, 2 * members + _MOST_GUESSES)))


def cut(confidence: Floats, down_to: float = 1.0) -> int:
    """How many leading rows to accept: as many as give the best expected F score, within plain bounds.

    A row is always accepted if it is twice as likely right as wrong, or has the confidence `down_to` at which a sweep
    found that the class ends. Otherwise none is, unless the first is likelier than not.
    """
    if not len(confidence) or confidence[0] < min(0.5, down_to):
        return 0
    right, counts = np.cumsum(confidence), np.arange(1, len(confidence) + 1)
    best = np.argmax(right / (counts + _RECALL_WEIGHT * right[-1]) * (confidence >= _LEAST_ACCEPTED)) + 1
    return int(max(best, np.count_nonzero(confidence >= min(down_to, _ALWAYS_ACCEPTED))))


def accept(
    rows: Iterable[Candidate], given: Container[str], *, keep: bool = False, down_to: float = 1.0
) -> list[Candidate]:
    """The rows in order of confidence, accepted down to the cut. Equals stay in the order in which they came.

    The names `given` by the user lead and have no say in the cut. With `keep`, no accepted row loses its place.
    """
    ranked = sorted(rows, key=lambda row: (row.name not in given, -row.confidence))
    confidence = np.array([row.confidence for row in ranked if row.name not in given])
    accepted = len(ranked) - len(confidence) + cut(confidence, down_to)
    if keep:
        accepted = max([accepted, *(rank for rank, row in enumerate(ranked, 1) if row.accepted)])
    return [
        row if row.accepted == (rank < accepted) else replace(row, accepted=not row.accepted)
        for rank, row in enumerate(ranked)
    ]
