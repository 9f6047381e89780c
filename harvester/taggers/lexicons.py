"""Lists of names, found in text as the index finds them: whatever their case, accents or number."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Keys, locate, spread
from harvester.taggers.text import Text
from harvester.text.language import Language
from harvester.text.spelling import describe
from harvester.text.tokens import name_phrase, phrase_keys, span_keys


@dataclass(frozen=True, slots=True)
class Lexicon:
    prefixes: Keys  # ascending: the key of each name, and of each beginning of one
    whole: Ints  # 1 where the prefix is a name

    @classmethod
    def of(cls, names: Iterable[str], language: Language) -> Lexicon:
        phrases = [phrase for name in names if (phrase := name_phrase(name, language))]
        prefixes = np.unique(phrase_keys([phrase[:size] for phrase in phrases for size in range(1, len(phrase) + 1)]))
        return cls(prefixes, np.isin(prefixes, phrase_keys(phrases)).astype(np.uint8))

    def find(self, text: Text, words: Keys) -> tuple[Ints, Ints]:
        """The start and end of the longest name at each token where one begins. Matches may overlap."""
        limits, longest = text.starts[text.sequences + 1], np.zeros(len(words), np.int64)
        alive, size = np.arange(len(words)), 1
        while len(alive):
            at = locate(self.prefixes, span_keys(words, alive, np.full(len(alive), size)))
            alive, at = alive[at >= 0], at[at >= 0]
            longest[alive[self.whole[at] > 0]] = size
            alive, size = alive[alive + size < limits[alive]], size + 1
        starts = np.flatnonzero(longest)
        return starts, starts + longest[starts]

    def places(self, text: Text, words: Keys) -> Ints:
        """For each token: -1 outside the names, and else whether it is in the middle, first, last or alone."""
        starts, ends = self.find(text, words)
        kept = without_overlaps(starts, ends)
        starts, ends = starts[kept], ends[kept]
        tokens, owners = spread(starts, ends - starts)
        places = np.full(len(words), -1)
        places[tokens] = (tokens == starts[owners]) + 2 * (tokens == ends[owners] - 1)
        return places


def word_keys(text: Text, language: Language) -> Keys:
    return np.fromiter((describe(form, language)[0] for form in text.spellings), np.uint64)[text.forms]


def without_overlaps(starts: Ints, ends: Ints) -> Ints:
    """The rows of the spans to keep: the earlier of two that overlap, or the longer if they start together."""
    kept, reached = [], 0
    order = np.lexsort((-ends, starts))
    for row, start, end in zip(order.tolist(), starts[order].tolist(), ends[order].tolist(), strict=True):
        if start >= reached:
            kept.append(row)
            reached = end
    return np.array(kept, np.int64)
