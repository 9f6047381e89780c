"""What the detector sees of a spelling besides its vector: the word, its affixes, its shape and its traits."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache

import numpy as np

from harvester.arrays import Ints, Keys, mix, offsets_of
from harvester.text import traits as t

_LONGEST = 16  # characters that are looked at, from the start of a spelling
_PREFIX, _SUFFIXES = 3, (2, 3, 4)
_SHAPED_HEAD, _SHAPED_TAIL = 3, 2
_SIZE_STEPS = (2, 3, 4, 5, 7, 10, 14)
_PLACES = mix(np.arange(1, _LONGEST + 1, dtype=np.uint64))
_MARKS = "-._"
_WORD_TRAITS = t.STOP | t.ARTICLE | t.CONJUNCTION | t.PREPOSITION | t.CONNECTOR | t.POSSESSIVE
_MARK_TRAITS = t.PUNCTUATION | t.NUMBER | t.BREAK | t.SEPARATOR | t.QUOTE | t.OPENING | t.CLOSING | t.FULL_STOP | t.DASH

WORD = 0  # the column of the word itself
AFFIXES = slice(1, 2 + len(_SUFFIXES))


def feature_keys(spellings: Sequence[str], traits: Ints) -> Keys:
    """A row of hashes for each spelling. A word that is too short for an affix has 0 there."""
    sizes = np.fromiter(map(len, spellings), np.int64, len(spellings))
    lowered = list(map(str.lower, spellings))
    heads, tails = _ends(lowered, _LONGEST, max(_SUFFIXES))
    classes, last_classes = map(_classes, _ends(spellings, _LONGEST, _SHAPED_TAIL))
    columns = [
        _hashed(heads),
        _hashed(heads[:, :_PREFIX]) * (sizes > _PREFIX),
        *(_hashed(tails[:, :size]) * (sizes > size) for size in _SUFFIXES),
        _hashed(np.hstack([classes[:, :_SHAPED_HEAD], last_classes])),
        _hashed(np.column_stack([np.bitwise_or.reduce(1 << classes[:, 1:], axis=1) >> 1, classes[:, 0]])),
        _hashed(np.column_stack([np.searchsorted(_SIZE_STEPS, sizes, "right"), classes[:, 0]])),
        (traits & (_WORD_TRAITS | _MARK_TRAITS)).astype(np.uint64) + np.uint64(1),
    ]
    return mix(np.column_stack(columns) * _PLACES[: len(columns)])


def _ends(texts: Sequence[str], head: int, tail: int) -> tuple[Ints, Ints]:
    """The first code points of each text, and its last ones backwards, padded with zeros."""
    characters = np.frombuffer("".join([*texts, "\0"]).encode("utf-32-le", "surrogatepass"), np.uint32)
    edges = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))[:, None]
    starts, ends = edges[:-1], edges[1:]
    heads, tails = starts + np.arange(head), ends - 1 - np.arange(tail)
    return characters.take(np.where(heads < ends, heads, -1)), characters.take(np.where(tails >= starts, tails, -1))


def _classes(characters: Ints) -> Ints:
    """Capital, small letter, digit, letter without case, each of a few marks, or other. Padding stays 0."""
    return _class_table(int(characters.max(initial=0)).bit_length()).take(characters)


@cache
def _class_table(bits: int) -> Ints:
    letters = np.arange(min(1 << bits, sys.maxunicode + 1), dtype=np.uint32).view("U1")
    tests = [test(letters) for test in (np.strings.isupper, np.strings.islower, np.strings.isdigit, np.strings.isalpha)]
    tests = [letters == "", *tests, *(letters == mark for mark in _MARKS)]
    return np.select(tests, range(len(tests)), len(tests)).astype(np.int16)


def _hashed(rows: Ints) -> Keys:
    return mix(rows.astype(np.uint64) @ _PLACES[: rows.shape[1]])
