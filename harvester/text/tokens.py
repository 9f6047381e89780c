"""Names as phrases of words, and phrases as stable keys."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from harvester.arrays import Ints, Keys, mix, offsets_of, spread
from harvester.text import traits
from harvester.text.language import Language
from harvester.text.spelling import BREAK_FORM, VARIANTS, describe, name_forms, split_piece

Phrase = tuple[int, ...]  # the hashes of its words
_PLACES = mix(np.arange(1, 257, dtype=np.uint64)) | np.uint64(1)


def sum_words(words: Keys, lengths: Ints) -> Keys:
    """The key of each phrase, given all their words end to end; 0 for an empty one."""
    offsets = offsets_of(lengths)
    places = np.arange(len(words)) - offsets[:-1].repeat(lengths)
    sums = np.zeros(len(words) + 1, np.uint64)  # they wrap round, and their differences wrap back
    (words * _PLACES.take(places & 255)).cumsum(out=sums[1:])
    return np.diff(sums.take(offsets))


def span_keys(words: Keys, starts: Ints, lengths: Ints) -> Keys:
    return sum_words(words.take(spread(starts, lengths)[0]), lengths)


def row_keys(words: Keys) -> Keys:
    """Of phrases of one length, which are the rows of a matrix."""
    return np.asarray(words @ _PLACES[: words.shape[1]])


def phrase_keys(phrases: Sequence[Phrase]) -> Keys:
    lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
    return sum_words(np.fromiter(chain.from_iterable(phrases), np.uint64), lengths)


def name_keys(keys: Keys, last_traits: Ints) -> Keys:
    """From phrases' keys and the traits of their last tokens: the keys of the names, as `identity` defines them.

    A phrase ignores number, so one look-up finds both "William" and "Williams". Their names differ in the last bit.
    """
    return np.asarray(keys | (last_traits & traits.PROPER_PLURAL == traits.PROPER_PLURAL))


def phrase_keys_of(names: Keys) -> Keys:
    """The reverse of `name_keys`."""
    return np.asarray(names & ~np.uint64(VARIANTS - 1))


def split_name(name: str, language: Language) -> list[str]:
    return [token for piece in name.replace(BREAK_FORM, " ").split() for token in split_piece(piece, language)]


def to_phrase(text: str, language: Language) -> Phrase:
    return tuple(describe(form, language)[0] for form in split_name(text, language))


def name_phrase(name: str, language: Language) -> Phrase:
    return tuple(describe(form, language)[0] for form in name_forms(name, language))
