"""Whether two names that are nearly alike are one name mistyped, or two names.

One letter parts `nitrate` from `nitrite`, and `Daniel` from `Daniela`. So the kind of slip matters, and no slip is
enough alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from rapidfuzz.distance import OSA, Postfix, Prefix

from harvester.coref.lexicon import load_lexicon
from harvester.text.language import Language

# Scores, on the scale of the threshold. At its default a typing slip needs one piece of evidence, a lost last letter
# needs two, and a slip of the kind that makes another word is never enough.
TYPING_SLIP, _LAST_LETTER, _OTHER_WORD, _EVIDENCE = 0.45, 0.3, 0.22, 0.15
_SHORTEST_MISTYPED = 6  # letters; most slips in a shorter word make another word
_AGREEING_WORDS, _LONG_NAME = 2, 10  # in a long name so many words agree, and so many with the slipped word's letters
_ENDING = 3  # letters, in which -ate and -ite or -son and -sen differ
_COMMONER, _FAR_COMMONER = 3, 20  # times, than a spelling that occurs once and than one that recurs
_VOWELS = frozenset("aeiouy")


def own_words(one: Sequence[str], other: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words of each that the other lacks."""
    return [word for word in one if word not in other], [word for word in other if word not in one]


def slip_score(one: str, other: str, language: Language) -> float:
    """For two different words: how like a mistyping their difference is, or zero if it is more than one slip."""
    is_doubling = [letter for letter, _ in groupby(one)] == [letter for letter, _ in groupby(other)]
    if not is_doubling and OSA.distance(one, other, score_cutoff=1) > 1:
        return 0.0
    shortest, given_names = min(len(one), len(other)), load_lexicon(language.code).given_names
    if shortest < _SHORTEST_MISTYPED or {one, other} <= given_names:
        return _OTHER_WORD
    before, after = Prefix.similarity(one, other), Postfix.similarity(one, other)
    is_substitution = len(one) == len(other) == before + after + 1
    if before < 2 or (is_substitution and (after < _ENDING or {one[before], other[before]} <= _VOWELS)):
        return _OTHER_WORD
    return _LAST_LETTER if before == shortest else TYPING_SLIP


class Spellings:
    """How often a list uses each word, which tells a mistyped word from a rare one."""

    def __init__(self, names: Iterable[Sequence[str]], language: Language) -> None:
        self._counts, self._language = Counter(word for words in names for word in words), language

    def score(self, one: Sequence[str], other: Sequence[str]) -> float:
        """For names that each have words of their own: that of their least likely slip, with its evidence."""
        ones, others = own_words(one, other)
        if len(ones) != len(others):
            ones, others = ["".join(ones)], ["".join(others)]
        agreeing = len(one) - len(ones)
        return min(self._score_slip(a, b, agreeing) for a, b in zip(ones, others, strict=True))

    def _score_slip(self, one: str, other: str, agreeing: int) -> float:
        if not (score := slip_score(one, other, self._language)):
            return 0.0
        rare, common = sorted((self._counts[one], self._counts[other]))
        is_outnumbered = common >= (_COMMONER if rare <= 1 else _FAR_COMMONER * rare)
        is_in_long_name = agreeing >= _AGREEING_WORDS and agreeing + min(len(one), len(other)) >= _LONG_NAME
        return score + _EVIDENCE * (is_outnumbered + is_in_long_name)
