"""Finds the names of a list in text."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from harvester.arrays import Floats, Keys, Mask, locate, pick
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.readings import Readings, Spans
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import name_forms
from harvester.text.tokens import name_phrase, phrase_keys

_OUTREAD = 5  # a longer name around a listed one hides it, if it is so many times likelier
_LEAST_LONGER = 0.5  # and at least this likely


class ListedNames:
    """Each name has a confidence. Of two spellings of one name, the first counts."""

    def __init__(self, names: Mapping[str, float], language: Language) -> None:
        self._lexicon = Lexicon.of(names, language)
        self._keys, rows = np.unique(phrase_keys([name_phrase(name, language) for name in names]), return_index=True)
        self._confidences = np.array(list(names.values()), float)[rows]
        self._has_capital = np.array(["".join(name_forms(name, language))[:1].isupper() for name in names], bool)[rows]

    def confidences(self, keys: Keys) -> Floats:
        """Zero for a name that is not listed."""
        return pick(self._confidences, locate(self._keys, keys))

    def find(self, readings: Readings) -> Spans:
        """The longest listed name at each token where one begins, unless it is only part of another name there."""
        spans = readings.at(*self._lexicon.find(readings.text, readings.words))
        documents, first = readings.text.documents, readings.traits[spans.starts]
        # As in the index, a name with a capital is found only with one, unless its document has none.
        fits = has(first, t.CAPITAL) | ~self._has_capital[locate(self._keys, readings.keys(spans))]
        fits |= ~np.isin(documents[spans.starts], documents[has(readings.traits, t.CAPITAL)])
        # "US" and "WHO" are names, and so is "Who" in mid-sentence. "It" at the start of one is a pronoun.
        is_marked = has(first, t.UPPER) | (has(first, t.CAPITAL) & ~has(first, t.INITIAL | t.LETTER))
        fits &= readings.has_word(spans) | is_marked | has(first, t.NUMBER)
        return spans.where(fits)


def is_part(readings: Readings, spans: Spans) -> Mask:
    """Whether each span is only part of a longer name, as `York` is in `New York Times`."""
    return np.asarray(readings.within_longer(spans) > np.maximum(_OUTREAD * spans.probabilities, _LEAST_LONGER))
