"""What the detector sees of a spelling besides its vector: the word, its affixes, its shape and its traits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, Keys, mix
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
    lowered = [spelling.lower() for spelling in spellings]
    heads, tails = _characters(lowered, _LONGEST), _characters([word[::-1] for word in lowered], max(_SUFFIXES))
    classes = _classes(_characters(spellings, _LONGEST))
    last_classes = _classes(_characters([spelling[::-1] for spelling in spellings], _SHAPED_TAIL))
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


def _characters(texts: Sequence[str], width: int) -> Ints:
    """Code points, cut or padded with zeros to one width."""
    return np.array(texts, f"U{width}").view(np.uint32).reshape(-1, width)


def _classes(characters: Ints) -> Ints:
    """Capital, small letter, digit, letter without case, each of a few marks, or other. Padding stays 0."""
    letters = np.arange(characters.max(initial=0) + 1, dtype=np.uint32).view("U1")
    tests = [test(letters) for test in (np.strings.isupper, np.strings.islower, np.strings.isdigit, np.strings.isalpha)]
    tests = [letters == "", *tests, *(letters == mark for mark in _MARKS)]
    return np.select(tests, range(len(tests)), len(tests)).astype(np.int16).take(characters)


def _hashed(rows: Ints) -> Keys:
    return mix(rows.astype(np.uint64) @ _PLACES[: rows.shape[1]])
