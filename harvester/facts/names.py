"""What the lexicon knows of the names among values: where they end, and what kind of thing each names."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, Keys, best_by, spread
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.names.detector import KINDS
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.spelling import describe, name_forms
from harvester.text.tokens import name_keys, phrase_keys

__all__ = ["KINDS", "Names"]

_LEAST_CONFIDENCE = 0.35


class Names:
    """A kind is a number in `KINDS`, or -1 for what is no name."""

    def __init__(self, index: Index, corpus: Corpus | None = None) -> None:
        """Spans are of `corpus`, if that is a view of the documents."""
        self._corpus, self._language = corpus or index.documents, index.language
        self._lexicon = index.lexicon_of(index.documents)

    def within(self, starts: Ints, ends: Ints, direction: int) -> tuple[Ints, Ints, Ints]:
        """The name that begins each span, or that ends it if `direction` is -1, and its kind.

        That is the longest which the lexicon knows. A run of capitals is not cut after one word, since "Sir" and
        "Ada" are names too. It then has the kind of the longest name at its other end.
        """
        firsts, lasts, kinds = self._longest(starts, ends, direction)
        beyond = self._corpus.traits(
            np.where(lasts - firsts < ends - starts, lasts if direction > 0 else firsts - 1, firsts)
        )
        rows = np.flatnonzero(
            (lasts - firsts < ends - starts) & (lasts - firsts == 1) & has(beyond, t.CAPITAL) | (kinds < 0)
        )
        other_kinds = self._longest(starts[rows], ends[rows], -direction)[2]
        firsts[rows], lasts[rows], kinds[rows] = starts[rows], ends[rows], other_kinds
        return firsts, lasts, kinds

    def _longest(self, starts: Ints, ends: Ints, direction: int) -> tuple[Ints, Ints, Ints]:
        if not len(starts):
            return starts, ends, starts
        lengths, spans = spread(np.ones(len(starts), np.int64), ends - starts)
        firsts = starts[spans] if direction > 0 else ends[spans] - lengths
        keys = self._corpus.span_keys(firsts, firsts + lengths)
        kinds = self._kinds(name_keys(keys, self._corpus.traits(firsts + lengths - 1)))
        best = best_by(spans, lengths + (kinds >= 0) * lengths.max())
        return firsts[best], (firsts + lengths)[best], kinds[best]

    def kinds_of(self, texts: Sequence[str], least_confidence: float = _LEAST_CONFIDENCE) -> Ints:
        described = [[describe(form, self._language) for form in name_forms(text, self._language)] for text in texts]
        keys = phrase_keys([tuple(word for word, _ in tokens) for tokens in described])
        last_traits = np.array([tokens[-1][1] if tokens else 0 for tokens in described], int)
        return self._kinds(name_keys(keys, last_traits), least_confidence)

    def _kinds(self, keys: Keys, least_confidence: float = _LEAST_CONFIDENCE) -> Ints:
        rows, kinds = self._lexicon.rows_of(keys), np.full(len(keys), -1)
        known = np.flatnonzero(rows >= 0)
        known = known[self._lexicon.confidence[rows[known]] >= least_confidence]
        kinds[known] = self._lexicon.kinds[rows[known]].argmax(axis=1)
        return kinds
