"""The ways in which a stretch of text may hold a name.

In "patients given aspirin, ibuprofen or naproxen improved", nothing local says where the outer names end. So every
plausible span is kept as a reading, and a harvest chooses among those that overlap.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Mask, locate, max_by, offsets_of, pick, spread, sum_by, take_rows
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases, shifted
from harvester.text.prefixes import is_amount, is_title

LONGEST_NAME = 10  # tokens
_LONGEST_GUESS = 4

# How well a reading's boundaries are known. The values are stored in segments.
JOINED = 0  # "A and B" as one name, with nothing to suggest it
PARTIAL = 1  # part of a noun phrase
NATURAL = 2  # a whole noun phrase, or its capitalised end
EXACT = 3  # bounded by commas or markup
INNER_JOINED = 4  # "A and B" where the list goes on to another "and"


class Readings(NamedTuple):
    owners: Ints  # the list or slot that each belongs to
    starts: Ints
    lengths: Ints
    fits: Ints

    def where(self, rows: Ints) -> Readings:
        return Readings(*take_rows(self, rows))

    def owned_by(self, owners: Ints) -> Readings:
        return Readings(owners.take(self.owners), *self[1:])


def combine(parts: Iterable[Readings]) -> Readings:
    """One reading for each owner and span, the best fit winning, in order of owner and position."""
    joined = Readings(*map(np.concatenate, zip(*parts, strict=True)))
    packed = joined.owners.astype(np.int64) << 38 | joined.starts.astype(np.int64) << 7 | joined.lengths << 3
    packed = np.sort(packed | joined.fits)
    packed = packed[np.append(packed[1:] >> 3 != packed[:-1] >> 3, True)[: len(packed)]]
    return Readings(packed >> 38, packed >> 7 & (2**31 - 1), packed >> 3 & 15, packed & 7)


def spans(owners: Ints, starts: Ints, ends: Ints, fits: Ints | int) -> Readings:
    """Readings from spans, leaving out the empty and the overlong."""
    lengths = (ends - starts).astype(np.int64)
    readings = Readings(owners, starts, lengths, np.full(len(lengths), fits, np.int64))
    return readings.where((lengths > 0) & (lengths <= LONGEST_NAME))


def whole_phrases(bits: Ints, starts: Ints, ends: Ints, fits: Ints | int = NATURAL) -> Readings:
    readings = spans(np.arange(len(starts)), starts, ends, fits)
    return readings.where(~has(bits[readings.starts + readings.lengths - 1], t.WEAK))


def without_titles(bits: Ints, found: Readings) -> Readings:
    """Where a name follows a title or a description, it is the likely reading, and the whole only a possible one."""
    sure = np.flatnonzero((found.lengths > 1) & ((found.fits == NATURAL) | (found.fits == EXACT)))
    sure = sure[has(bits[found.starts[sure] + found.lengths[sure] - 1], t.CAPITAL)]
    tokens, owners = spread(found.starts[sure], found.lengths[sure])
    own = bits[tokens]
    is_common = own & (t.CAPITAL | t.INSIDE | t.LINKING | t.CONNECTOR | t.NUMBER | t.UNSPACED) == t.INSIDE
    opens_in_lower_case = ~has(bits[found.starts[sure]], t.CAPITAL)[owners]
    describes = is_title(own) | (is_common & opens_in_lower_case & ~has(bits[tokens + 1], t.UPPER | t.LETTER))
    cuts = max_by(owners, (tokens + 1) * describes, len(sure), 0)
    ends = found.starts[sure] + found.lengths[sure]
    not_in_name = (tokens >= cuts[owners]) & (~has(own, t.INSIDE) | is_common)
    chosen = (cuts > 0) & (cuts < ends) & (sum_by(owners, not_in_name, len(sure)) == 0) & has(bits[cuts], t.CAPITAL)
    rows, fits = sure[chosen], found.fits.copy()
    fits[rows] = PARTIAL
    names = spans(found.owners[rows], cuts[chosen], ends[chosen], found.fits[rows])
    # No part of the description is a reading, or nothing would compete with it.
    places = found.owners.astype(np.int64) << 36 | found.starts
    order = np.argsort(places[rows])
    description_ends = pick(cuts[chosen][order], locate(places[rows][order], places))
    return combine([found._replace(fits=fits).where(found.starts + found.lengths > description_ends), names])


def phrase_ends(bits: Ints, starts: Ints, ends: Ints, *, leading: bool, split_names: bool = False) -> Readings:
    """The beginnings (or endings) of noun phrases that could be names. Runs of capitals are cut only on request."""
    counts = np.clip(ends - starts - 1, 0, LONGEST_NAME)
    lengths, phrases = spread(np.ones(len(starts), np.int64), counts)
    cut = starts.take(phrases) + lengths if leading else ends.take(phrases) - lengths
    left, right = bits.take(cut - 1), bits.take(cut)
    kept, dropped = (left, right) if leading else (right, left)
    common = offsets_of(~has(kept, t.CAPITAL | t.LINKING | t.NUMBER))
    all_proper = common[1:] == common.take(np.arange(1, len(common)) - lengths)
    within_name = has(left & right, t.CAPITAL) & (leading | ~has(left, t.INITIAL))
    usable = ~has(kept, t.LINKING | (t.WEAK if leading else t.NUMBER | t.PUNCTUATION | t.POSSESSIVE | t.ARTICLE))
    usable &= right & (t.GLUED | t.WEAK) != t.GLUED | t.WEAK  # "Paris-based" is one word
    usable &= (all_proper | (lengths <= _LONGEST_GUESS)) & (split_names | ~within_name)
    natural = all_proper & ~has(dropped, t.CAPITAL | t.LINKING | t.NUMBER | t.POSSESSIVE) & ~has(kept, t.INITIAL)
    at_verb = has(dropped, t.VERB | t.WEAK) & ~has(dropped, t.CONNECTOR) & ~has(kept, t.VERB | t.WEAK)
    natural |= at_verb & (leading | has(dropped, t.VERB))
    return Readings(phrases, cut - lengths if leading else cut, lengths, np.where(natural, NATURAL, PARTIAL)).where(
        usable
    )


def any_part(bits: Ints, starts: Ints, ends: Ints) -> Readings:
    """Each noun phrase with its beginnings and endings, owned by the phrase."""
    cut = [phrase_ends(bits, starts, ends, leading=leading) for leading in (True, False)]
    return without_titles(bits, combine([whole_phrases(bits, starts, ends), *cut]))


def first_at_or_after(where: Mask, positions: Ints) -> Ints:
    """The text ends in a break, which callers include in `where`."""
    marked = np.flatnonzero(where)
    return np.asarray(marked[np.searchsorted(marked, positions)])


def in_passages(bits: Ints, starts: Ints, ends: Ints, read: Callable[[Ints, Ints, Ints], Readings]) -> Readings:
    """Apply `read` to a few passages or stretches of a long text, without its going over all the rest."""
    edges = offsets_of(ends - starts + 1)
    positions = spread(starts, ends - starts + 1)[0]
    own = bits.take(positions)
    own[edges[1:] - 1] = t.BREAK
    found = read(own, edges[:-1], edges[1:] - 1)
    return found._replace(starts=positions.take(found.starts))


def leading_names(bits: Ints, starts: Ints, ends: Ints) -> Readings:
    """What list items, cells or titles name: the words before any gloss, as in "Ada (1980) – a language"."""
    slots = np.arange(len(starts))
    amount = is_amount(bits)
    opening = ~has(bits, t.PUNCTUATION | t.NUMBER) & ~(has(bits, t.ARTICLE) & ~has(shifted(bits, 1), t.BREAK))
    opening &= ~amount
    first = np.minimum(first_at_or_after(opening, starts), ends)
    spaced_dash = has(bits, t.DASH) & ~(has(bits, t.GLUED) & has(shifted(bits, 1), t.GLUED))
    sentence_end = has(bits, t.FULL_STOP) & ~has(bits, t.LINKING | t.EXCLAMATION)
    separator = has(bits, t.SEPARATOR) & ~has(bits, t.LINKING)
    ends_name = has(bits, t.BREAK | t.OPENING | t.CLOSING) | separator | amount | spaced_dash | sentence_end
    last = first_at_or_after(ends_name, first)
    for _ in range(2):
        last -= (last > first) & has(bits[last - 1], t.PUNCTUATION) & ~has(bits[last - 1], t.EXCLAMATION)
    # "3 Doors Down" keeps its number, but "3. Doors" does not.
    numbered = (first == starts + 1) & (first < last) & has(bits[starts], t.NUMBER) & ~amount[starts]
    clauses = offsets_of(has(bits, t.STOP) & ~has(bits, t.CAPITAL | t.CONNECTOR | t.CONJUNCTION))
    fits = np.where(clauses[last] - clauses[first] > 1, PARTIAL, EXACT)
    parts = [spans(slots, first, last, np.where(numbered, NATURAL, fits))]
    parts.append(spans(slots[numbered], starts[numbered], last[numbered], PARTIAL))

    gaps = offsets_of(~has(bits, t.GLUED) | separator)
    symbolic = (gaps[ends] - gaps[starts] == 1) & (first > starts) & (first < ends)
    symbolic &= has(bits[starts], t.PUNCTUATION) & ~has(bits[starts], t.QUOTE | t.OPENING | t.DASH)
    parts[0] = parts[0].where(~symbolic[parts[0].owners])
    parts.append(spans(slots[symbolic], starts[symbolic], ends[symbolic], EXACT))

    phrased = np.flatnonzero(has(bits[first], t.INSIDE) & ~symbolic)
    phrase_end = first_at_or_after(~has(bits, t.INSIDE), first[phrased])
    parts.append(whole_phrases(bits, first[phrased], phrase_end).owned_by(phrased))
    parts.append(phrase_ends(bits, first[phrased], phrase_end, leading=True).owned_by(phrased))
    return combine(parts)


def line_ends(bits: Ints, starts: Ints, ends: Ints, *, leading: bool) -> Readings:
    """Names at one end of rows whose columns have run together."""
    phrase_starts, phrase_stops = noun_phrases(bits)
    nearest = np.searchsorted(phrase_starts, starts) if leading else np.searchsorted(phrase_starts, ends) - 1
    slots = np.flatnonzero((nearest >= 0) & (nearest < len(phrase_starts)))
    slots = slots[(phrase_starts[nearest[slots]] >= starts[slots]) & (phrase_starts[nearest[slots]] < ends[slots])]
    span = phrase_starts[nearest[slots]], phrase_stops[nearest[slots]]
    cut = phrase_ends(bits, *span, leading=leading, split_names=True)
    return combine([whole_phrases(bits, *span), cut.where(cut.lengths <= _LONGEST_GUESS)]).owned_by(slots)
