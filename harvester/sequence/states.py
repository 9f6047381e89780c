"""Labelled spans as one state for each token, and back."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Mask, spread

OUTSIDE = 0
UNKNOWN = "?"  # the label of tokens that may be anything


class Span(NamedTuple):
    """Tokens `start` to `end`, the latter excluded."""

    start: int
    end: int
    label: str
    confidence: float = 1.0


class Scheme(StrEnum):
    """The states that each label has. More states learn edges better; fewer are faster."""

    IO = "I"  # neighbours with one label are one span
    IOB = "BI"
    BILOU = "BILU"


# The state of a token that is in the middle of its span, first, last, and alone.
_BY_PLACE = {Scheme.IO: "IIII", Scheme.IOB: "IBIB", Scheme.BILOU: "IBLU"}


class States:
    def __init__(self, labels: Sequence[str], scheme: Scheme) -> None:
        self.labels, self.scheme = list(labels), scheme
        self.names = ["O", *(f"{role}-{label}" for label in labels for role in scheme)]
        self.label_of = np.repeat(np.arange(-1, len(labels)), [1] + [len(scheme)] * len(labels))
        roles = np.array([name[0] for name in self.names] + ["O"])
        label_of = np.append(self.label_of, -1)
        may_go_on, may_follow = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "L"])
        joins = may_go_on[:, None] & may_follow & (label_of[:, None] == label_of)
        may_end, may_begin = ~may_go_on | (scheme != Scheme.BILOU), ~may_follow | (scheme == Scheme.IO)
        self.joins: Mask = joins[:-1, :-1]  # whether the second state continues the first one's span
        self.permitted: Mask = joins | (may_end[:, None] & may_begin)

    def __len__(self) -> int:
        return len(self.names)

    def of_spans(self, starts: Ints, ends: Ints, labels: Ints) -> Ints:
        """The states of the tokens in some spans, end to end."""
        tokens, owners = spread(starts, ends - starts)
        roles = np.array([self.scheme.index(role) for role in _BY_PLACE[self.scheme]])
        places = (tokens == starts[owners]) + 2 * (tokens == ends[owners] - 1)
        return np.asarray(1 + labels[owners] * len(self.scheme) + roles[places])

    def allowed(self, spans: Sequence[Span], tokens: int) -> Mask:
        """The states that each token may have: one where it is labelled or outside every span, all where unknown."""
        numbers = {label: number for number, label in enumerate(self.labels)} | {UNKNOWN: -1}
        starts, ends, labels = np.array([(s.start, s.end, numbers[s.label]) for s in spans], np.int64).reshape(-1, 3).T
        path, known = np.full(tokens, OUTSIDE), labels >= 0
        path[spread(starts[known], (ends - starts)[known])[0]] = self.of_spans(
            starts[known], ends[known], labels[known]
        )
        allowed = path[:, None] == np.arange(len(self))
        allowed[spread(starts[~known], (ends - starts)[~known])[0]] = True
        return np.asarray(allowed)

    def spans_in(self, path: Ints, firsts: Ints) -> tuple[Ints, Ints, Ints]:
        """The start, end and label number of each span on a path, whose sequences begin at `firsts`."""
        continues = self.joins[np.roll(path, 1), path]
        continues[firsts] = False
        starts = np.flatnonzero((path != OUTSIDE) & ~continues)
        ends = np.flatnonzero((path != OUTSIDE) & ~np.roll(continues, -1)) + 1
        return starts, ends, self.label_of[path[starts]]
