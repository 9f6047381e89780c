"""KnowItAll's assessor: PMI with discriminator phrases, combined by naive Bayes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, distinct, sum_by, take_rows, top
from harvester.assessors.base import Assessor
from harvester.index import Index
from harvester.index.search import Matches
from harvester.state import Kind, State, Support
from harvester.state.labels import Label
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import to_phrase

_SIGNALS = ("pmi", "pmi.best", "pmi.hits", "pmi.discriminators")
_HITS = 1500  # of one discriminator; beyond this, counts are scaled up from a sample
_LONGEST = 5
_CHOSEN = 6
_PRIOR = 0.1
_WORDINGS = 4  # of one rule
_THRESHOLD_SLACK = 20  # how many times lower than the members' usual PMI a name's may be, and pass


def pmi(joint_hits: Floats, hits: Floats) -> Floats:
    """hits(candidate with discriminator) / hits(candidate), with a row for each discriminator."""
    return np.asarray(np.minimum(joint_hits / np.maximum(hits, 1), 1))


def naive_bayes(passes: Mask, if_member: Floats, if_other: Floats, prior: float) -> Floats:
    """The probability of membership, given which discriminators' thresholds each candidate passes."""
    ratios = np.where(passes, (if_member / if_other)[..., None], ((1 - if_member) / (1 - if_other))[..., None])
    odds = prior / (1 - prior) * ratios.prod(axis=0)
    return np.asarray(odds / (1 + odds))


class Discriminators(NamedTuple):
    """One row for each short phrase that was seen beside a discriminator."""

    numbers: Ints  # which of the discriminators that occur
    keys: Keys  # of the phrase
    counts: Floats  # how many occurrences it stands for


class Pmi(Assessor):
    name = "pmi"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._labels: tuple[Label, ...] = ()
        self._seen = Discriminators(np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0))

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> Sequence[str]:
        return _SIGNALS

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        if state.labels != self._labels:
            self._labels, self._seen = state.labels, count_discriminators(state)
        hits = state.pool.hits if self.index.main is self.index.documents else state.pool.log_hits
        return pmi_signals(self._seen, state.pool.rows_of(self._seen.keys), hits, state.beliefs.members)


def pmi_signals(seen: Discriminators, rows: Ints, hits: Floats, members: Floats) -> dict[str, Floats]:
    """For names with these hits and weights as members. `rows` are those of the phrases that were seen, or -1."""
    if not len(rows):
        return {signal: np.zeros(len(hits)) for signal in _SIGNALS}
    shape = int(seen.numbers.max()) + 1, len(hits)
    numbers, rows, counts = take_rows((seen.numbers, rows, seen.counts), rows >= 0)
    joint = sum_by(numbers * len(hits) + rows, counts, shape[0] * shape[1]).reshape(shape)
    scores = pmi(joint, hits)

    # Choose the discriminators that best tell the members from the rest, each with a threshold below theirs.
    fired = (scores > 0) * members
    typical = np.exp((np.log(scores + 1e-9) * fired).sum(axis=1) / (fired.sum(axis=1) + 1e-9))
    passes = scores > np.where(fired.any(axis=1), typical / _THRESHOLD_SLACK, 0)[:, None]
    if_other = ((passes * (1 - members)).sum(axis=1) + 0.5) / ((1 - members).sum() + 5)
    if_member = ((passes * members).sum(axis=1) + 2 * np.minimum(3 * if_other, 0.5)) / (members.sum() + 2.5)
    chosen = top(if_member * np.log(if_member / if_other), _CHOSEN)
    return {
        "pmi": naive_bayes(passes[chosen], if_member[chosen], if_other[chosen], _PRIOR),
        "pmi.best": np.sqrt(pmi(joint[chosen], hits + 3).max(axis=0, initial=0)),
        "pmi.hits": np.log1p(joint[chosen].sum(axis=0)),
        "pmi.discriminators": np.log1p((joint > 0).sum(axis=0)),
    }


def count_discriminators(state: State) -> Discriminators:
    """In the documents, or in the log if there are none."""
    corpus = state.index.main
    language = state.index.language
    bare = [head for label in state.labels if (head := label.bare(language))]
    phrases: dict[tuple[tuple[int, ...], bool], None] = {}
    for label in (*state.labels, *bare):
        phrases |= dict.fromkeys([(label.core, True), (label.core, False)])
        for template in state.rules:
            for text in template.discriminators(label.singular, label.plural)[:_WORDINGS]:
                phrases[to_phrase(text, language), template.class_first] = None
    matches = Matches(corpus, [phrase for phrase, _ in phrases])
    owners, starts = matches.sample(_HITS)
    precedes = np.array([first for _, first in phrases], bool)[owners]
    first, last = corpus.bounds(corpus.passage_at(starts))
    after = starts + matches.lengths[owners]
    after += has(corpus.traits(after), t.ARTICLE)
    sides, keys = [], []
    for length in range(1, _LONGEST + 1):
        begins = np.where(precedes, after, starts - length)
        inside = (begins >= first) & (begins + length <= last)
        sides.append(owners[inside])
        keys.append(corpus.span_keys(begins[inside], begins[inside] + length))
    side, key = np.concatenate(sides), np.concatenate(keys)
    scales = matches.counts.sum(axis=1) / np.maximum(np.bincount(owners, minlength=len(phrases)), 1)
    return Discriminators(distinct(side).numbers, key, scales[side])
