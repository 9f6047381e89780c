"""Which rows to ask the user about, and which marks are answers to that.

Asking writes nothing. The queue follows from the stored list, so it can be worked out again and set against the marks.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count, islice
from math import ceil
from typing import NamedTuple, TypeVar
from zlib import crc32

from harvester.kb.records import Standings
from harvester.model.errors import UsageError
from harvester.model.feedback import Questions

_REACH, _FEWEST_ROWS = 1.6, 20  # the sample goes this many times as deep as the cut, and at least this deep
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fill an interval evenly, however few of them are taken
FEWEST_ANSWERS, _FEWEST_ALIKE = 4, 9
_MOST, _NEARLY_ALL, _ALL_BUT_ONE = 0.5, 0.75, 0.9  # shares of the questions
_RARER_VERDICT = 0.2  # a share of the answers
_LONGEST_GAP = 12  # unanswered questions, after which the user is taken to have stopped

Item = TypeVar("Item")


class Question(NamedTuple):
    name: str
    is_sampled: bool


def next_questions(standings: Standings, count: int, *, sample: bool) -> list[str]:
    if count < 0:
        raise UsageError("The number of rows cannot be negative.")
    questions = _sample(standings, standings.cuts[-1]) if sample else _mixed(standings, standings.cuts[-1])
    names = _once(each.name for each in questions if each.name not in standings.verdicts)
    return list(islice(names, count))


def with_answers(standings: Standings) -> Questions:
    """The list's questions, with what the user has answered since it was made, and without marks since cleared."""
    earlier, verdicts = standings.questions, standings.verdicts
    asked = [
        question
        for cut in dict.fromkeys(standings.cuts)
        for questions in (_mixed(standings, cut), _sample(standings, cut))
        for question in _worked_through(questions, verdicts)
    ]
    drawn = {name: standings.confidence[name] for name, is_sampled in asked if is_sampled}
    names = [name for name, _ in asked]
    return replace(
        earlier,
        answered=tuple(name for name in dict.fromkeys([*earlier.answered, *names]) if name in verdicts),
        sampled={name: confidence for name, confidence in {**earlier.sampled, **drawn}.items() if name in verdicts},
        skipped=tuple(name for name in dict.fromkeys([*earlier.skipped, *names]) if name not in verdicts),
    )


def _worked_through(questions: Iterable[Question], verdicts: Mapping[str, bool]) -> list[Question]:
    """The longest start of a queue that was answered fairly. Whoever only rejects the wrong rows has picked them."""
    seen: list[Question] = []
    names: set[str] = set()
    said = {True: 0, False: 0}
    fair = gap = 0
    for question in questions:
        seen.append(question)
        is_answered, is_new = question.name in verdicts, question.name not in names
        names.add(question.name)
        if is_answered and is_new:
            said[verdicts[question.name]] += 1
        gap = 0 if is_answered else gap + is_new
        if gap > _LONGEST_GAP:
            break
        if is_answered and _is_fair(len(names), said[True], said[False]):
            fair = len(seen)
    return seen[:fair]


def _is_fair(asked: int, accepted: int, rejected: int) -> bool:
    """The more one-sided the answers are, the fewer questions may have been left out."""
    answers, rarer = accepted + rejected, min(accepted, rejected)
    if not rarer:
        return answers >= max(_FEWEST_ALIKE, _ALL_BUT_ONE * asked)
    return answers >= max(FEWEST_ANSWERS, (_MOST if rarer >= _RARER_VERDICT * answers else _NEARLY_ALL) * asked)


def _mixed(standings: Standings, cut: float | None) -> Iterator[Question]:
    """Rows that teach and rows of the sample, by turns."""
    sample = _sample(standings, cut)
    for name in _teaching(standings):
        yield Question(name, is_sampled=False)
        yield from islice(sample, 1)


def _teaching(standings: Standings) -> Iterator[str]:
    """Those that the harvest chose, then any others from the cut outwards, and last those that were passed over."""
    open_rows, skipped = standings.open_rows, standings.questions.skipped
    yield from (name for name in standings.questions.teaching if name in standings.confidence)
    cut = standings.threshold(None)
    nearest = sorted(open_rows, key=lambda name: abs(standings.confidence[name] - cut))
    yield from chain(nearest, (name for name in skipped if name in standings.confidence))


def _sample(standings: Standings, cut: float | None) -> Iterator[Question]:
    """Stratified by rank: wherever it is broken off, it has covered the top, the middle and the cut alike."""
    open_rows, threshold = standings.open_rows, standings.threshold(cut)
    above = sum(standings.confidence[name] >= threshold for name in open_rows)
    depth = min(max(ceil(_REACH * above), _FEWEST_ROWS), len(open_rows))
    start = crc32("\n".join([*open_rows[:_FEWEST_ROWS], str(len(open_rows))]).encode()) / 2**32
    ranks = _once(int((start + step * _GOLDEN) % 1 * depth) for step in count())
    return (Question(open_rows[rank], is_sampled=True) for rank in islice(ranks, depth))


def _once(items: Iterable[Item]) -> Iterator[Item]:
    seen: set[Item] = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
