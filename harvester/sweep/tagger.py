"""A hidden Markov model of the class, which reads the mentions of each name word by word.

The views compare a name with other names. This model also knows the corpus's ordinary words, and it weighs the name
against the other ways of reading the same place: longer, shorter, of another class, or as no name at all.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, distinct, mix, offsets_of, spread, sum_by
from harvester.index.corpus import Corpus
from harvester.sequence.hmm import train_hmm
from harvester.sequence.observations import Observations
from harvester.sequence.states import OUTSIDE, Scheme, States
from harvester.sweep.profiles import Profiles
from harvester.text import traits as t
from harvester.text.spelling import hash_text

_STATES = States(["member", "other name", "before", "after"], Scheme.BILOU)
_MEMBER, _OTHER = 0, 1
_BEFORE, _AFTER = _STATES.names.index("U-before"), _STATES.names.index("U-after")  # the words next to a member
_LEVELS = ("shape", "ending", "word")
_SHAPE = t.CAPITAL | t.UPPER | t.NUMBER | t.PUNCTUATION | t.STOP
_ENDING = 2  # letters
_MENTIONS, _REACH = 2, 2  # of each name; tokens on each side
_FOLDS = 2
_LIKELY, _UNLIKELY, _RIVALLED, _READ_AS_NAME = 0.3, 0.05, 0.1, 0.3
_LEAST_CHANCE = 1e-5


def tagger_signals(profiles: Profiles, beliefs: Floats, rows: Ints) -> dict[str, Floats]:
    """Each of the rows is read by a model that was trained without it and its rival readings."""
    names = profiles.names
    mentions, owners = spread(names.firsts[rows], np.minimum(names.counts[rows], _MENTIONS))
    is_member = beliefs[rows][owners] > _LIKELY
    is_other = (beliefs[rows] < _UNLIKELY) & (profiles.links["rivals"][rows] @ beliefs < _RIVALLED)
    is_example = is_member | (is_other[owners] & (names.probabilities[mentions] > _READ_AS_NAME))
    folds = profiles.groups[rows][owners] % _FOLDS
    text = _Mentions(profiles.corpus, names.starts[mentions], names.ends[mentions])

    chances = np.zeros((3, len(mentions)))
    for fold in range(_FOLDS):
        examples, judged = np.flatnonzero(is_example & (folds != fold)), np.flatnonzero(folds == fold)
        if len(judged) and is_member[examples].any():
            chances[:, judged] = text.read(judged, examples, is_member[examples])
    member, other, inside = (sum_by(owners, each, len(rows)) / np.bincount(owners) for each in chances)
    return {
        "tagger": member,
        "tagger.member": np.log(member + _LEAST_CHANCE),
        "tagger.other": np.log(other + _LEAST_CHANCE),
        "tagger.inside": np.log(inside + _LEAST_CHANCE),
        "tagger.edges": member / (inside + _LEAST_CHANCE),
    }


class _Mentions:
    """Each is a short sequence: a name, and the words round it."""

    def __init__(self, corpus: Corpus, starts: Ints, ends: Ints) -> None:
        first, last = corpus.bounds(corpus.passage_at(starts))
        first, last = np.maximum(starts - _REACH, first), np.minimum(ends + _REACH, last)
        self._sizes, self._leads, self._lengths = last - first, starts - first, ends - starts
        self._firsts, positions = offsets_of(self._sizes), spread(first, self._sizes)[0]
        _, examples, self._forms = distinct(corpus.forms(positions))
        self._by_form = _levels(corpus, positions[examples])

    def read(self, judged: Ints, examples: Ints, is_member: Mask) -> list[Floats]:
        """For each judged mention: that it is a member, that it is another name, and that its words lie in members."""
        seen, starts, ends = self._observe(examples)
        path = np.full(len(seen), OUTSIDE)
        path[spread(starts, ends - starts)[0]] = _STATES.of_spans(starts, ends, np.where(is_member, _MEMBER, _OTHER))
        path[starts[is_member & (starts > seen.starts[:-1])] - 1] = _BEFORE
        path[ends[is_member & (ends < seen.starts[1:])]] = _AFTER
        chain = train_hmm(seen, _LEVELS, _STATES, path[:, None] == np.arange(len(_STATES)))

        seen, starts, ends = self._observe(judged)
        posterior = chain.posterior(seen)
        paths = (_STATES.of_spans(starts, ends, np.full(len(starts), label)) for label in (_MEMBER, _OTHER))
        exactly = [posterior.span_probabilities(starts, ends, each, _STATES.joins) for each in paths]
        tokens, owners = spread(starts, ends - starts)
        within = posterior.marginals()[tokens] @ (_STATES.label_of == _MEMBER)
        return [*exactly, sum_by(owners, within, len(starts)) / (ends - starts)]

    def _observe(self, mentions: Ints) -> tuple[Observations, Ints, Ints]:
        """With where each name starts and ends."""
        sizes = self._sizes[mentions]
        seen = Observations(offsets_of(sizes), self._forms[spread(self._firsts[mentions], sizes)[0]], self._by_form)
        starts = seen.starts[:-1] + self._leads[mentions]
        return seen, starts, starts + self._lengths[mentions]


def _levels(corpus: Corpus, positions: Ints) -> dict[str, Keys]:
    """Each includes the one before."""
    words, traits = corpus.tokens(positions)
    shapes = mix((traits & _SHAPE).astype(np.uint64) + np.uint64(1))
    endings = np.array([hash_text(spelling[-_ENDING:].lower()) for spelling in corpus.spellings(positions)], np.uint64)
    return dict(zip(_LEVELS, (shapes, mix(shapes + endings), mix(mix(shapes + endings) + words)), strict=True))
