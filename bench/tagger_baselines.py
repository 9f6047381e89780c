"""What the taggers are compared with: look-up, two classifiers without a chain, and python-crfsuite."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from harvester.arrays import Floats, Ints, locate, spread
from harvester.sequence.crf import Training, find_features, fit, number_features
from harvester.sequence.observations import atoms_of
from harvester.sequence.states import Span
from harvester.taggers.features import Features
from harvester.taggers.spelling import ATTRIBUTES, spell, spelling_attributes
from harvester.taggers.text import Block, Text, join_blocks

_LONGEST = 6  # tokens in a window


def look_up(train: Sequence[Block], test: Sequence[Block]) -> Iterator[list[Span]]:
    """The longest training name at each place, with its commonest label."""
    labels: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for block in train:
        for span in block.spans:
            labels[tuple(block.tokens[span.start : span.end])][span.label] += 1
    for block in test:
        size = len(block.tokens)
        windows = ((start, end) for start in range(size) for end in range(min(start + _LONGEST, size), start, -1))
        named = ((*window, labels.get(tuple(block.tokens[slice(*window)]))) for window in windows)
        yield _first_come([Span(start, end, counts.most_common(1)[0][0]) for start, end, counts in named if counts])


class Classifiers:
    """Logistic regression on the CRF's features."""

    def __init__(self, train: Sequence[Block], test: Sequence[Block], features: Features) -> None:
        (self._train, spans), (self._test, _) = join_blocks(train), join_blocks(test)
        seen = features.observe(self._train)
        found = find_features(seen, features.templates(seen), least=2)
        self._size = sum(map(len, found.values()))
        self._known, self._new = number_features(seen, found), number_features(features.observe(self._test), found)
        self._labels = sorted({span.label for span in spans})
        self._gold = np.array([(span.start, span.end, self._labels.index(span.label) + 1) for span in spans]).T

    def sliding_window(self) -> list[list[Span]]:
        """Each window is classified from its first token, its last and its length."""
        windows, new = _windows(self._train), _windows(self._test)
        at = locate(self._gold[0] << 32 | self._gold[1], windows[0] << 32 | windows[1])
        truth = np.where(at < 0, 0, self._gold[2][at])
        chances = self._classify(self._pair(self._known, *windows), truth, self._pair(self._new, *new))
        return self._choose(*new, chances)

    def boundary(self) -> list[list[Span]]:
        """One classifier finds first tokens and another last ones; a span needs both."""
        starts, ends = _windows(self._test)
        edges = []
        for tokens in self._gold[0], self._gold[1] - 1:
            truth = np.zeros(len(self._known), np.int64)
            truth[tokens] = self._gold[2]
            edges.append(self._classify(self._known, truth, self._new))
        return self._choose(
            starts, ends, np.sqrt(edges[0][starts] * edges[1][ends - 1]) * 0.9 ** (ends - starts - 1)[:, None]
        )

    def _pair(self, numbers: Ints, starts: Ints, ends: Ints) -> Ints:
        lasts = np.where(numbers[ends - 1] < 0, -1, numbers[ends - 1] + self._size)
        return np.hstack([numbers[starts], lasts, (2 * self._size + ends - starts - 1)[:, None]], dtype=np.int32)

    def _classify(self, known: Ints, truth: Ints, new: Ints) -> Floats:
        """A chain of one token is a plain classifier."""
        classes, starts = len(self._labels) + 1, np.arange(len(known) + 1)
        allowed, permitted = truth[:, None] == np.arange(classes), np.ones((classes + 1,) * 2, bool)
        weights, moves = fit(known, 2 * self._size + _LONGEST + 1, starts, allowed, permitted, Training(epochs=6))
        odds = np.exp(sum(weights[column] for column in new.T) + moves[-1, :-1] + moves[:-1, -1], dtype=np.float64)
        return odds / odds.sum(axis=1, keepdims=True)

    def _choose(self, starts: Ints, ends: Ints, chances: Floats) -> list[list[Span]]:
        labels, best = chances[:, 1:].argmax(axis=1), chances[:, 1:].max(axis=1)
        sequences, bases = self._test.sequences, self._test.starts
        found: list[list[Span]] = [[] for _ in bases[1:]]
        for row in sorted(np.flatnonzero(best > 0.4), key=lambda row: -best[row]):
            owner = sequences[starts[row]]
            found[owner].append(Span(starts[row] - bases[owner], ends[row] - bases[owner], self._labels[labels[row]]))
        return list(map(_first_come, found))


def _windows(text: Text) -> tuple[Ints, Ints]:
    """Those that begin and end with a capital, as nearly every name does."""
    capital = np.array([form != form.lower() for form in text.spellings])[text.forms]
    firsts = np.flatnonzero(capital)
    lasts, owners = spread(firsts, np.minimum(text.starts[text.sequences[firsts] + 1] - firsts, _LONGEST))
    return firsts[owners][capital[lasts]], lasts[capital[lasts]] + 1


def _first_come(spans: Sequence[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in spans:
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return kept


class StringFeatures:
    """A tagger's features as python-crfsuite takes them: a list of strings for each token.

    It is given every help: what depends on one spelling is written once and cached, and the rest comes from our arrays.
    """

    def __init__(self, features: Features) -> None:
        self._features = features
        self._by_offset: dict[int, list[str]] = {}
        self._written = cache(self._write)

    def _write(self, form: str, offset: int) -> list[str]:
        values = dict(zip(ATTRIBUTES, spell(form), strict=True)) if form else {}
        return [f"{name}@{offset}={value}" for name in self._by_offset[offset] if (value := values.get(name, " "))]

    def __call__(self, text: Text) -> Iterator[list[list[str]]]:
        seen, others, self._by_offset = self._features.observe(text), [], defaultdict(list)
        for template in self._features.templates(seen):
            (attribute, offset), *rest = atoms_of(template)
            if rest or attribute not in spelling_attributes([]):
                others.append([f"{template}={value}" if value else "" for value in seen.values(template).tolist()])
            else:
                self._by_offset[offset].append(attribute)
        items = [list(filter(None, row)) for row in zip(*others, strict=True)]
        spellings = [*text.spellings, ""]
        for offset in self._by_offset:
            table = [self._written(form, offset) for form in spellings]
            for item, form in zip(items, seen.forms_at(offset).tolist(), strict=True):
                item += table[form]
        for start, end in zip(text.starts[:-1].tolist(), text.starts[1:].tolist(), strict=True):
            yield items[start:end]
