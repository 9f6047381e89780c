"""The words and the numbers of a name or a cell, as they are compared."""

from __future__ import annotations

import re
from functools import lru_cache

from harvester.text.folding import fold_word
from harvester.text.language import Language
from harvester.text.spelling import split_piece

_JOINERS = str.maketrans({"-": " ", "_": " ", "&": " & "})
_PUNCTUATION = frozenset(".,'\"!?:;/()[]–—")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(?:(?<!\S)[-−])?(?:(?<![\w.])\.)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)*")


def words_of(text: str, language: Language) -> list[str]:
    """Its folded tokens, without punctuation. Compounds are taken apart, since people hyphenate as they please."""
    return [word for piece in text.split() for word in _words_of_piece(piece, language)]


@lru_cache(maxsize=200_000)
def _words_of_piece(piece: str, language: Language) -> tuple[str, ...]:
    if piece.isascii() and piece.isalpha():
        return (piece.lower(),)
    words = []
    for part in fold_word(piece).translate(_JOINERS).split():
        for token in split_piece(part, language):
            if token.endswith("."):  # U.S.
                words.append(token.replace(".", ""))
            else:
                words += [token] if token[0].isdigit() else token.split(".")
    return tuple(word for word in words if word and word not in _PUNCTUATION)


def numbers_of(text: str) -> list[str]:
    """Those written in digits, in order, each with its sign and its decimals."""
    if not _DIGIT.search(text := fold_word(text)):  # most have none, and this is far quicker to find out
        return []
    return [number.replace(",", "").replace("−", "-") for number in _NUMBER.findall(text)]
