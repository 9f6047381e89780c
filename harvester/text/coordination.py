"""Lists in running text: "A, B and C"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Mask, offsets_of
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases, shifted
from harvester.text.readings import (
    EXACT,
    INNER_JOINED,
    JOINED,
    NATURAL,
    Readings,
    combine,
    phrase_ends,
    spans,
    whole_phrases,
)


@dataclass(frozen=True, slots=True)
class Coordinations:
    """Every noun phrase of a text, with those of one list side by side. A phrase on its own is a list of one."""

    bits: Ints
    starts: Ints
    ends: Ints
    lists: Ints  # the list that each phrase is in
    firsts: Ints  # each list's first phrase, and one more for the end
    after_conjunction: Mask
    after_separator: Mask

    @property
    def sizes(self) -> Ints:
        return np.diff(self.firsts)

    @property
    def list_starts(self) -> Ints:
        return np.asarray(self.starts[self.firsts[:-1]])

    def readings(self, chosen: Mask, *, bounded_left: bool = False, bounded_right: bool = False) -> Readings:
        """The names in the chosen lists. An outer edge is open unless the caller knows that it is bounded."""
        rows = np.flatnonzero(chosen[self.lists])
        starts, ends, lists = self.starts[rows], self.ends[rows], self.lists[rows]
        first, last = rows == self.firsts[lists], rows == self.firsts[lists + 1] - 1
        conjoined, separated = self.after_conjunction[rows], self.after_separator[rows]
        between_commas = ~first & ~last & separated & shifted(separated, 1)
        parts = [whole_phrases(self.bits, starts, ends, np.where(between_commas, EXACT, NATURAL))]
        alone = first & last
        open_right = np.flatnonzero((~first | (alone & bounded_left)) & ~(last & bounded_right))
        open_left = np.flatnonzero((~last | (alone & bounded_right)) & ~(first & bounded_left))
        for leading, cut in ((True, open_right), (False, open_left)):
            parts.append(phrase_ends(self.bits, starts[cut], ends[cut], leading=leading).owned_by(cut))

        right = np.flatnonzero(conjoined & ~separated & ~first)
        right = right[has(self.bits[starts[right]] & self.bits[starts[right - 1]], t.CAPITAL)]
        conjunctions = offsets_of(conjoined)
        list_end = right + self.firsts[lists[right] + 1] - rows[right]
        goes_on = conjunctions[list_end] > conjunctions[right + 1]
        is_subject = has(self.bits[starts[right - 1]], t.INITIAL) & has(self.bits[ends[right]], t.SINGULAR_VERB)
        fits = np.select([is_subject, goes_on], [EXACT, INNER_JOINED], JOINED)
        parts.append(spans(right, starts[right - 1], ends[right], fits))
        return combine(part.owned_by(lists) for part in parts)


def find_coordinations(bits: Ints) -> Coordinations:
    starts, ends = noun_phrases(bits)
    # A list passes over an aside in brackets, so the phrases inside asides are set after all the others.
    order = np.argsort(has(bits[starts], t.BRACKETED), kind="stable")
    starts, ends = starts[order], ends[order]
    aside, gap_starts = has(bits[starts], t.BRACKETED), shifted(ends, -1)
    outer = ~has(bits, t.BRACKETED)

    def in_gap(where: Mask) -> Ints:
        everywhere, outside = offsets_of(where), offsets_of(where & outer)
        return np.where(aside, everywhere[starts] - everywhere[gap_starts], outside[starts] - outside[gap_starts])

    separators, conjunctions = in_gap(has(bits, t.SEPARATOR)), in_gap(has(bits, t.CONJUNCTION))
    others = in_gap(~has(bits, t.SEPARATOR | t.CONJUNCTION | t.ARTICLE | t.QUOTE))
    linked = (others == 0) & (separators <= 1) & (separators + conjunctions > 0)
    linked &= (starts > gap_starts) & (aside == shifted(aside, -1))
    conjoined = linked & (conjunctions > 0)
    # A last comma is the sentence going on, both after "A and B" and after a single phrase.
    follower = ends + has(bits[ends], t.SEPARATOR)
    last_comma = linked & ~conjoined & ~shifted(linked, 1)
    last_comma &= shifted(conjoined, -1) | ~has(bits[follower], t.CONJUNCTION)  # as in "A, B and other"
    linked &= ~(last_comma & (shifted(conjoined, -1) | ~shifted(linked, -1)))
    firsts = np.append(np.flatnonzero(~linked), len(starts))
    return Coordinations(bits, starts, ends, np.cumsum(~linked) - 1, firsts, conjoined, linked & (separators > 0))
