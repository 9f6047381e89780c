"""Cuts text into the longest known word pieces, for many texts at once."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harvester.arrays import HashTable, Ints, Keys, Mask

CONTINUATION = "##"  # opens a piece that cannot begin a word
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = (0x3040, 0x9FFF)  # kana and Han, where any character may begin a word
_BEGINS_WORD, _CONTINUES_WORD = 1, 2  # the keys of the empty prefix
_MULTIPLIER = 0x9E3779B97F4A7C15
_NOT_A_PIECE = -1


@dataclass(frozen=True)
class PieceTrie:
    """Every prefix of every piece, as sorted hashes."""

    keys: Keys
    pieces: Ints  # the piece that each prefix spells, if any

    @classmethod
    def of(cls, pieces: Sequence[str]) -> PieceTrie:
        prefixes: dict[int, int] = {}
        for number, piece in enumerate(pieces):
            key = _CONTINUES_WORD if piece.startswith(CONTINUATION) else _BEGINS_WORD
            for character in piece.removeprefix(CONTINUATION):
                key = (key * _MULTIPLIER + ord(character)) % 2**64
                prefixes.setdefault(key, _NOT_A_PIECE)
            prefixes[key] = number
        keys = sorted(prefixes)
        return cls(np.array(keys, np.uint64), np.array([prefixes[key] for key in keys], np.int32))

    def split(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The text that each piece is in, and the piece. Unknown characters are passed over."""
        joined = "\n" + "\n".join([normalise(text).replace("\n", " ") for text in texts]) + "\n"
        characters = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        spaces = np.strings.isspace(characters.view("<U1"))
        roots = np.where(_continues_word(characters), _CONTINUES_WORD, _BEGINS_WORD).astype(np.uint8)
        piece_at = np.full(len(characters), _NOT_A_PIECE, np.int32)
        cursors = np.flatnonzero(spaces[:-1] & ~spaces[1:]) + 1
        while len(cursors):
            piece_at[cursors], lengths = self._longest(characters, cursors, roots[cursors].astype(np.uint64))
            cursors = cursors + lengths
            cursors = cursors[~spaces[cursors]]
        starts = np.flatnonzero(piece_at != _NOT_A_PIECE)
        return np.searchsorted(np.flatnonzero(characters == ord("\n")), starts) - 1, piece_at[starts]

    @cached_property
    def _table(self) -> HashTable:
        # One more multiplication spreads the prefixes that differ only in their last character.
        return HashTable(self.keys * np.uint64(_MULTIPLIER))

    def _longest(self, characters: Ints, starts: Ints, keys: Keys) -> tuple[Ints, Ints]:
        pieces, lengths = np.full(len(starts), _NOT_A_PIECE, np.int32), np.ones(len(starts), np.int64)
        matching, length = np.arange(len(starts)), 0
        while len(matching):
            keys = keys * np.uint64(_MULTIPLIER) + characters[starts[matching] + length]
            length += 1
            prefixes = self._table.rows_of(keys * np.uint64(_MULTIPLIER))
            known = prefixes >= 0
            matching, keys, spelled = matching[known], keys[known], self.pieces[prefixes[known]]
            whole = spelled != _NOT_A_PIECE
            pieces[matching[whole]], lengths[matching[whole]] = spelled[whole], length
        return pieces, lengths


def normalise(text: str) -> str:
    """As the pieces are spelled: in lower case, and without accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).lower()))


def _continues_word(characters: Ints) -> Mask:
    unspaced = (characters >= _UNSPACED[0]) & (characters <= _UNSPACED[1])
    letters = np.strings.isalnum(characters.view("<U1")) & ~unspaced
    return np.append(False, letters[:-1] & letters[1:])
