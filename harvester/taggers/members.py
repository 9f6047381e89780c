"""Finds a class's listed members in text, and sets them before what a model found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from harvester.arrays import locate
from harvester.sequence.states import Span
from harvester.taggers.lexicons import Lexicon, without_overlaps, word_keys
from harvester.taggers.text import Text
from harvester.text.language import Language
from harvester.text.tokens import name_phrase, phrase_keys, span_keys

_LEAST_NEW = 0.5


class MemberList:
    """A rejected name is a member of no confidence: it hides what lies within it, and is then dropped."""

    def __init__(self, label: str, members: Mapping[str, float], rejected: Sequence[str], language: Language) -> None:
        self._label, self._language = label, language
        self._lexicon = Lexicon.of([*members, *rejected], language)
        self._keys, rows = np.unique(phrase_keys([name_phrase(name, language) for name in members]), return_index=True)
        self._confidences = np.append(np.array(list(members.values()))[rows], 0.0)
        self._has_capital = np.append(np.array([name[:1].isupper() for name in members], bool)[rows], False)

    def with_new(self, text: Text, found: Sequence[Span]) -> list[Span]:
        spans = self._listed(text) + [span for span in found if span.confidence >= _LEAST_NEW]
        kept = without_overlaps(*np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T)
        return [spans[row] for row in kept.tolist() if spans[row].confidence]

    def _listed(self, text: Text) -> list[Span]:
        words = word_keys(text, self._language)
        starts, ends = self._lexicon.find(text, words)
        at = locate(self._keys, span_keys(words, starts, ends - starts))
        # As in the index, a name with a capital is found only with one, unless its document has none.
        capital = np.array([form != form.lower() for form in text.spellings], bool)[text.forms]
        fits = capital[starts] | ~self._has_capital[at] | ~np.isin(text.documents[starts], text.documents[capital])
        rows = zip(starts[fits].tolist(), ends[fits].tolist(), self._confidences[at[fits]].tolist(), strict=True)
        return [Span(start, end, self._label, confidence) for start, end, confidence in rows]
