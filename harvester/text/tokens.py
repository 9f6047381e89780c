"""Passages to arrays of tokens, and names to stable keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from harvester.arrays import Ints, Keys, mix, offsets_of, spread
from harvester.text import traits
from harvester.text.language import Language
from harvester.text.phrases import mark_phrases
from harvester.text.spelling import BREAK_FORM, describe, split_piece

Phrase = tuple[int, ...]  # the hashes of its words
_PLACES = mix(np.arange(1, 257, dtype=np.uint64)) | np.uint64(1)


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


def tokenise(passages: Iterable[str], language: Language) -> Tokens:
    """Split on spaces first, so that the costly rules run once for each distinct piece."""
    piece_ids: dict[str, int] = defaultdict(count().__next__)
    split = (f"{text.replace(BREAK_FORM, ' ')} {BREAK_FORM}".split() for text in passages)
    pieces = np.fromiter(map(piece_ids.__getitem__, chain.from_iterable(split)), np.int32)

    form_ids: dict[str, int] = defaultdict(count().__next__)
    parts = [(piece,) if piece.isascii() and piece.isalnum() else split_piece(piece, language) for piece in piece_ids]
    part_forms = np.fromiter(map(form_ids.__getitem__, chain.from_iterable(parts)), np.int32)
    part_counts = np.fromiter(map(len, parts), np.int64, len(parts))
    part_starts = offsets_of(part_counts)[:-1]
    glued = np.full(len(part_forms), traits.GLUED, np.int32)
    glued[part_starts] = 0

    described = np.array([describe(form, language) for form in form_ids], np.uint64).reshape(-1, 2)
    words, spelling_traits = described[:, 0].copy(), described[:, 1].astype(np.int32)
    at, _ = spread(part_starts[pieces], part_counts[pieces])
    forms = part_forms[at]
    bits = mark_phrases(spelling_traits[forms] | glued[at])
    starts = np.concatenate([[0], np.flatnonzero(bits & traits.BREAK) + 1])
    return Tokens(list(form_ids), words, spelling_traits, forms, words[forms], bits, starts)


def join_tokens(spellings: Iterable[str], bits: Iterable[int]) -> str:
    """The text that these tokens came from, with white space collapsed."""
    return "".join(
        form if bit & traits.GLUED else f" {form}" for form, bit in zip(spellings, bits, strict=True)
    ).strip()


def sum_words(words: Keys, lengths: Ints) -> Keys:
    """The key of each phrase, given all their words end to end. No phrase may be empty."""
    offsets = offsets_of(lengths)[:-1]
    places = np.arange(len(words)) - np.repeat(offsets, lengths)
    return np.add.reduceat(words * _PLACES[places % len(_PLACES)], offsets) if len(words) else words


def span_keys(words: Keys, starts: Ints, lengths: Ints) -> Keys:
    return sum_words(words[spread(starts, lengths)[0]], lengths)


def phrase_keys(phrases: Sequence[Phrase]) -> Keys:
    lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
    return sum_words(np.fromiter(chain.from_iterable(phrases), np.uint64), lengths)


def split_name(name: str, language: Language) -> list[str]:
    return [token for piece in name.replace(BREAK_FORM, " ").split() for token in split_piece(piece, language)]


def to_phrase(text: str, language: Language) -> Phrase:
    return tuple(describe(form, language)[0] for form in split_name(text, language))


def name_phrase(name: str, language: Language) -> Phrase:
    """The words of a name as a user might type it: underscores are spaces, and a leading article is dropped."""
    described = [describe(form, language) for form in split_name(name.replace("_", " "), language)]
    if len(described) > 1 and described[0][1] & traits.ARTICLE:
        del described[0]
    return tuple(word for word, _ in described)
