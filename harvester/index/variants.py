"""The four variants of a word or phrase: with or without a capital, singular or plural."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Mask
from harvester.text import traits as t
from harvester.text.spelling import VARIANTS

# Sets of variants, as bit masks. A phrase has the capital of its first word and the number of its last.
ANY_VARIANT, LOWER_CASE, CAPITALISED = 0b1111, 0b0101, 0b1010
SINGULAR, PLURAL = 0b0011, 0b1100


def variant_of(bits: Ints) -> Ints:
    """0 to 3: whether a token has a capital, and whether it is plural."""
    return np.asarray((bits & (t.CAPITAL | t.PLURAL)) // t.CAPITAL)


def count_variants(counts: Ints, variants: Ints | int) -> Ints:
    """From each phrase's count for each variant: the sum over a set of them."""
    return np.asarray((counts * (np.reshape(variants, (-1, 1)) >> np.arange(VARIANTS) & 1)).sum(axis=1))


def variants_that_occur(counts: Ints, proper: Mask, plural: Mask) -> Ints:
    """The wanted variants of each phrase, or the nearest that the text has. Only proper names differ by number."""
    proper = np.where(proper, count_variants(counts, CAPITALISED) > 0, count_variants(counts, LOWER_CASE) == 0)
    singulars, plurals = (count_variants(counts, CAPITALISED & number) for number in (SINGULAR, PLURAL))
    number = np.where(np.where(plural, plurals > 0, singulars == 0), PLURAL, SINGULAR)
    return np.where(counts.any(axis=1), np.where(proper, CAPITALISED & number, LOWER_CASE), ANY_VARIANT)
