"""Passages to arrays of tokens. Text is cut at its spaces first, so that the costly rules run once for each piece."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
from xxhash import xxh3_64_intdigest

from harvester.arrays import Ints, Keys, distinct, locate, mix, offsets_of, sort_stably, spread, take_rows
from harvester.text import traits
from harvester.text.language import Language
from harvester.text.phrases import mark_phrases
from harvester.text.prefixes import mark_prefixes, prefix_of
from harvester.text.spelling import BREAK_FORM, describe_anew, split_piece

_MOST_PIECES = 2_000_000  # that a process remembers between batches; about 150 MB
_IS_VISIBLE = bytes(byte > 127 or not chr(byte).isspace() for byte in range(256))
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_idle: dict[Language, Vocabulary] = {}


@dataclass(frozen=True, slots=True)
class Tokens:
    """Passages laid end to end, each followed by a break token."""

    spellings: list[str]
    spelling_words: Keys
    spelling_traits: Ints
    forms: Ints  # for each token, an index into `spellings`
    words: Keys
    traits: Ints
    starts: Ints  # of each passage, and one more for the end

    def of_passages(self, passages: Ints) -> Tokens:
        sizes = np.diff(self.starts).take(passages)
        forms, words, bits = take_rows((self.forms, self.words, self.traits), spread(self.starts[passages], sizes)[0])
        return replace(self, forms=forms, words=words, traits=bits, starts=offsets_of(sizes))


class Vocabulary:
    """Remembers how each piece splits, and what each spelling is. What it remembers changes no result."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._keys: Keys = np.empty(0, np.uint64)  # of the pieces, sorted
        self._firsts: Ints = np.empty(0, np.int64)  # with the next: where each one's parts are
        self._counts: Ints = np.empty(0, np.int32)
        self._parts: Ints = np.empty(0, np.int32)  # a spelling's number, doubled, plus 1 if it is glued
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._spellings: list[str] = []
        self._described: Keys = np.empty((0, 2), np.uint64)  # each spelling's word and traits
        self._prefixes: Ints = np.empty(0, np.uint8)

    def __len__(self) -> int:
        return len(self._keys)

    def tokenise(self, passages: Iterable[str]) -> Tokens:
        encoded = [text.replace(BREAK_FORM, " ").encode("utf-8", "surrogatepass") for text in passages]
        text = b" " + f" {BREAK_FORM} ".encode().join([*encoded, b" " * 8])
        visible = np.frombuffer(text.translate(_IS_VISIBLE), bool)
        edges = np.flatnonzero(visible[1:] != visible[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        keys, examples, pieces = seen = distinct(_hash_pieces(text, starts, ends))
        new = np.flatnonzero(locate(self._keys, keys) < 0)
        new = new[sort_stably(-seen.counts[new])[1]]  # common spellings then lie together, in the processor's cache
        self._learn(keys[new], _cut(text, starts[examples[new]], ends[examples[new]]))

        # Number this text's own spellings, then lay out each piece's parts wherever it stands.
        known = np.searchsorted(self._keys, keys)
        counts = self._counts[known]
        parts = self._parts[spread(self._firsts[known], counts)[0]]
        used, _, part_forms = distinct(parts >> 1)
        words, bits = self._described[used, 0], self._described[used, 1].astype(np.int32)
        at = spread(offsets_of(counts).take(pieces), counts.take(pieces))[0]
        forms = part_forms.astype(np.int32).take(at)
        marked = mark_phrases((bits[part_forms] | (parts & 1) * traits.GLUED).take(at))
        mark_prefixes(marked, self._prefixes[used].take(forms))
        starts = np.concatenate([[0], np.flatnonzero(marked & traits.BREAK != 0) + 1])
        spellings = list(map(self._spellings.__getitem__, used.tolist()))
        return Tokens(spellings, words, bits, forms, words.take(forms), marked, starts)

    def _learn(self, keys: Keys, pieces: list[str]) -> None:
        language = self.language
        # Spaces outside ASCII, such as the unbreakable one, are still inside the pieces.
        spaced = [piece.split() for piece in pieces]
        split = [split_piece(run, language) for run in chain.from_iterable(spaced)]
        forms = list(chain.from_iterable(split))
        parts = np.fromiter(map(self._numbers.__getitem__, forms), np.int32, len(forms)) << 1 | 1
        run_starts = offsets_of(np.fromiter(map(len, split), np.int64, len(split)))
        parts[run_starts[:-1]] -= 1
        piece_starts = run_starts[offsets_of(np.fromiter(map(len, spaced), np.int64, len(spaced)))]

        numbers, examples, _ = distinct(parts >> 1)
        fresh = list(map(forms.__getitem__, examples[numbers >= len(self._spellings)].tolist()))
        described = np.fromiter(chain.from_iterable([describe_anew(form, language) for form in fresh]), np.uint64)
        self._spellings += fresh
        self._described = np.concatenate([self._described, described.reshape(-1, 2)])
        prefixes = np.array([prefix_of(form, language) for form in fresh], np.uint8)
        self._prefixes = np.concatenate([self._prefixes, prefixes])
        keys, order = sort_stably(keys)
        places = np.searchsorted(self._keys, keys)
        self._keys = np.insert(self._keys, places, keys)
        self._firsts = np.insert(self._firsts, places, piece_starts[order] + len(self._parts))
        self._counts = np.insert(self._counts, places, np.diff(piece_starts)[order])
        self._parts = np.concatenate([self._parts, parts])


def tokenise(passages: Iterable[str], language: Language) -> Tokens:
    return Vocabulary(language).tokenise(passages)


@contextmanager
def borrowed_vocabulary(language: Language) -> Iterator[Vocabulary]:
    """The process's own vocabulary, for one batch of a long job. While one thread has it, others get a new one."""
    vocabulary = _idle.pop(language, None) or Vocabulary(language)
    yield vocabulary
    if len(vocabulary) < _MOST_PIECES:
        _idle[language] = vocabulary


def _hash_pieces(text: bytes, starts: Ints, ends: Ints) -> Keys:
    """Most pieces fit in one or two 64-bit numbers, which can be read straight from the text."""
    octets = np.ndarray(len(text) - 7, "<u8", text, strides=1)
    sizes = ends - starts
    keys = mix(octets[starts] & _FIRST_BYTES.take(sizes, mode="clip"))
    longer = np.flatnonzero(sizes > 8)
    rest = octets[starts[longer] + 8] & _FIRST_BYTES.take(sizes[longer] - 8, mode="clip")
    keys[longer] = mix(keys[longer] ^ rest)
    longest = longer[sizes[longer] > 16]
    spans = zip(starts[longest].tolist(), ends[longest].tolist(), strict=True)
    keys[longest] = np.array([xxh3_64_intdigest(text[start:end]) for start, end in spans], np.uint64)
    return keys


def _cut(text: bytes, starts: Ints, ends: Ints) -> list[str]:
    """The pieces at these places, each of which a space follows. They are decoded together, for speed."""
    gathered = np.frombuffer(text, np.uint8).take(spread(starts, ends - starts + 1)[0])
    gathered[offsets_of(ends - starts + 1)[1:] - 1] = ord(" ")
    return gathered.tobytes().decode("utf-8", "surrogatepass").split(" ")[:-1]
