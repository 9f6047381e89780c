"""Learns patterns from the places where known pairs stand together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, spread
from harvester.facts.providers import PATTERN, Provider, Slots, fill_from_pages, fill_slots
from harvester.facts.spans import traits_at, window
from harvester.facts.subjects import Places, Subjects
from harvester.index.search import Matches
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.spelling import BREAK_FORM
from harvester.text.tokens import Phrase

IN_ONE_SECTION = " (in one section)"
_LONGEST_GAP = 6  # tokens between a subject and its value
_OUTER = 2  # tokens of context outside the two
_LEAD_IN = 3  # tokens before a value on its subject's page
_HITS = 2_000  # of one value
_KEPT = 60  # new patterns in a round
_ANYWHERE, _OWN_PAGE = -1, -2


class _Shape(NamedTuple):
    slots: Slots
    scope: int  # or the one section of a page in which it holds, as a wrapper does


class PatternLearner:
    def __init__(self, subjects: Subjects) -> None:
        self._subjects, self._corpus = subjects, subjects.corpus
        self._tried: set[_Shape] = set()

    def learn(self, known: list[tuple[int, Phrase]]) -> list[Provider]:
        """The untried patterns that most of these subjects and values share. Their precision is yet to be judged."""
        matches = Matches(self._corpus, [value for _, value in known])
        rows, starts = matches.sample(_HITS)
        values = Places(np.array([subject for subject, _ in known])[rows], starts, starts + matches.lengths[rows])
        holders: dict[_Shape, set[int]] = defaultdict(set)
        spelled: dict[_Shape, tuple[int, int, int, int]] = {}
        for shape, subject, spans in (*self._beside_subjects(values), *self._on_pages(values)):
            if shape not in self._tried:
                holders[shape].add(subject)
                spelled.setdefault(shape, spans)
        shared = [shape for shape in holders if len(holders[shape]) > 1]
        best = sorted(shared, key=lambda shape: -len(holders[shape]))[:_KEPT]
        self._tried.update(best)
        return [Provider(PATTERN, self._describe(shape, *spelled[shape]), 0.0, self._fill(shape)) for shape in best]

    def _fill(self, shape: _Shape) -> Places:
        if shape.scope == _OWN_PAGE:
            return fill_from_pages(self._subjects, shape.slots.between)
        return fill_slots(self._subjects, shape.slots, None if shape.scope == _ANYWHERE else shape.scope)

    def _beside_subjects(self, values: Places) -> Iterator[tuple[_Shape, int, tuple[int, int, int, int]]]:
        """Each with where the first of the two slots starts and ends, and likewise the second."""
        corpus, mentions = self._corpus, self._subjects.mentions
        firsts = np.searchsorted(mentions.ends, values.starts - _LONGEST_GAP)
        at, rows = spread(firsts, np.searchsorted(mentions.starts, values.ends + _LONGEST_GAP, "right") - firsts)
        near = (mentions.owners[at] == values.owners[rows]) & (
            (mentions.ends[at] <= values.starts[rows]) | (mentions.starts[at] >= values.ends[rows])
        )
        subject, value, sections = mentions.where(at[near]), values.where(rows[near]), self._subjects.sections[at[near]]
        follows = subject.starts < value.starts
        spans = np.where(follows, [*subject[1:], *value[1:]], [*value[1:], *subject[1:]])
        gap_bits = window(corpus, spans[1], _LONGEST_GAP)[1]
        gap_bits = np.where(np.arange(_LONGEST_GAP) < (spans[2] - spans[1])[:, None], gap_bits, t.PUNCTUATION)
        worded = np.asarray((~has(gap_bits, t.PUNCTUATION | t.BREAK)).any(axis=1))
        outer = window(corpus, spans[0] - _OUTER, _OUTER)[0].tolist(), window(corpus, spans[3], 1)[0].tolist()
        for row, between in enumerate(corpus.phrases(spans[1], spans[2])):
            before, after, first = tuple(outer[0][row]), tuple(outer[1][row]), bool(follows[row])
            shapes = [
                _Shape(Slots((), between, (), first), int(sections[row])),
                _Shape(Slots(before, between, (), first), _ANYWHERE),
            ]
            if between:
                shapes.append(_Shape(Slots((), between, () if worded[row] else after, first), _ANYWHERE))
            for shape in shapes:
                yield shape, int(subject.owners[row]), tuple(spans[:, row].tolist())

    def _on_pages(self, values: Places) -> Iterator[tuple[_Shape, int, tuple[int, int, int, int]]]:
        pages = self._subjects.pages
        for owner, first, last in zip(*(column.tolist() for column in pages), strict=True):
            starts = values.starts[
                (values.owners == owner) & (values.starts >= first + _LEAD_IN) & (values.ends < last)
            ]
            for width in range(2, _LEAD_IN + 1):
                worded = np.any([~has(traits_at(self._corpus, starts - n - 1), t.NOT_A_WORD) for n in range(width)], 0)
                at: Ints = starts[worded]
                for start, lead_in in zip(at.tolist(), self._corpus.phrases(at - width, at), strict=True):
                    yield _Shape(Slots((), lead_in, (), True), _OWN_PAGE), owner, (start - width,) * 2 + (start,) * 2

    def _describe(self, shape: _Shape, start: int, gap: int, second: int, end: int) -> str:
        slots = shape.slots
        before, between, after = self._corpus.texts(
            np.array([max(start - len(slots.before), 0), gap, end]), np.array([start, second, end + len(slots.after)])
        )
        one, other = ("" if shape.scope == _OWN_PAGE else "X", "Y") if slots.subject_first else ("Y", "X")
        text = " ".join(f"{before} {one} {between} {other} {after}".replace(BREAK_FORM, " ¶ ").split())
        return text + {_ANYWHERE: "", _OWN_PAGE: " (on X's page)"}.get(shape.scope, IN_ONE_SECTION)
