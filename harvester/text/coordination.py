"""Lists in running text: "A, B and C"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Mask, mask_of, max_by, offsets_of, spread
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases, shifted
from harvester.text.prefixes import is_amount
from harvester.text.readings import (
    EXACT,
    INNER_JOINED,
    JOINED,
    NATURAL,
    PARTIAL,
    Readings,
    combine,
    phrase_ends,
    spans,
    whole_phrases,
    without_titles,
)

_LONGEST_BETWEEN_CLAUSE_COMMAS = 4  # tokens
_UNSPACED_SLACK = 1  # tokens by which an outer item may be longer than its siblings, and still be taken whole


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
        parts.append(self._halves(starts, ends))
        alone = first & last
        open_right = np.flatnonzero((~first | (alone & bounded_left)) & ~(last & bounded_right))
        open_left = np.flatnonzero((~last | (alone & bounded_right)) & ~(first & bounded_left))
        for leading, cut in ((True, open_right), (False, open_left)):
            parts.append(phrase_ends(self.bits, starts[cut], ends[cut], leading=leading).owned_by(cut))
        parts.append(self._possessors(starts, ends, np.flatnonzero(last & ~first)))

        right = np.flatnonzero(conjoined & ~separated & ~first)
        right = right[has(self.bits[starts[right]] & self.bits[starts[right - 1]], t.CAPITAL)]
        conjunctions = offsets_of(conjoined)
        list_end = right + self.firsts[lists[right] + 1] - rows[right]
        goes_on = conjunctions[list_end] > conjunctions[right + 1]
        is_subject = has(self.bits[starts[right - 1]], t.INITIAL) & has(self.bits[ends[right]], t.SINGULAR_VERB)
        fits = np.select([is_subject, goes_on], [EXACT, INNER_JOINED], JOINED)
        parts.append(spans(right, starts[right - 1], ends[right], fits))
        slashed = np.flatnonzero(~first & (starts == shifted(ends, -1) + 1) & has(self.bits[starts - 1], t.CONNECTOR))
        parts.append(spans(slashed, starts[slashed - 1], ends[slashed], JOINED))
        found = without_titles(self.bits, combine(parts))
        if has(self.bits[starts], t.UNSPACED).any():
            found = self._cut_to_siblings(found, starts, ends, lists, open_left[first[open_left]], leading=False)
            found = self._cut_to_siblings(found, starts, ends, lists, open_right[last[open_right]], leading=True)
        return combine([found.owned_by(lists)])

    def _halves(self, starts: Ints, ends: Ints) -> Readings:
        """Each side of a slash, since "HTML/CSS" is written like "CI/CD"."""
        slashes = np.flatnonzero(self.bits & (t.SEPARATOR | t.INSIDE) == t.SEPARATOR | t.INSIDE)
        firsts, lasts = slashes.searchsorted(starts), slashes.searchsorted(ends)
        rows = np.flatnonzero(lasts > firsts)
        at = slashes[firsts[rows]]
        return combine([spans(rows, starts[rows], at, PARTIAL), spans(rows, at + 1, ends[rows], PARTIAL)])

    def _possessors(self, starts: Ints, ends: Ints, rows: Ints) -> Readings:
        """After proper names, the last item of "Peru and Chile's exports" ends before its possessive."""
        rows = rows[has(self.bits[ends[rows - 1] - 1], t.CAPITAL) & ~has(self.bits[ends[rows] - 1], t.CAPITAL)]
        tokens, owners = spread(starts[rows], ends[rows] - starts[rows] - 1)
        found = has(self.bits[tokens], t.POSSESSIVE)
        return spans(rows[owners[found]], starts[rows[owners[found]]], tokens[found], NATURAL)

    def _cut_to_siblings(
        self, found: Readings, starts: Ints, ends: Ints, lists: Ints, outer: Ints, *, leading: bool
    ) -> Readings:
        """Without spaces, an outer item runs on into the sentence. It is likely as long as the items beside it."""
        outer = outer[(self.sizes[lists[outer]] > 1) & has(self.bits[starts[outer] + 1], t.UNSPACED)]
        links = offsets_of(has(self.bits, t.LINKING))
        outer = outer[links[starts[outer]] == links[ends[outer]]]
        lengths = ends - starts
        beside = outer + (-1 if leading else 1)
        longest = np.maximum(
            lengths[beside], max_by(lists, lengths * ~mask_of(outer, len(lists)), lists[-1] + 1)[lists[outer]]
        )
        runs_on = lengths[outer] > longest + _UNSPACED_SLACK
        likely = np.zeros(len(starts), np.int64)
        likely[outer[runs_on]] = lengths[beside[runs_on]]
        wanted = likely[found.owners]
        return found._replace(fits=np.select([wanted == 0, wanted == found.lengths], [found.fits, NATURAL], PARTIAL))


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

    separators, conjunctions = in_gap(has(bits, t.SEPARATOR) & ~is_amount(bits)), in_gap(has(bits, t.CONJUNCTION))
    others = in_gap(~has(bits, t.SEPARATOR | t.CONJUNCTION | t.ARTICLE | t.QUOTE | t.LINKING))
    linked = (others == 0) & (separators <= 1) & (separators + conjunctions > 0)
    linked &= (starts > gap_starts) & (aside == shifted(aside, -1))
    conjoined = linked & (conjunctions > 0)
    # The Chinese comma parts clauses, unless it goes on to part several short phrases.
    weak = linked & ~conjoined & (bits[starts - 1] & (t.SEPARATOR | t.WEAK) == t.SEPARATOR | t.WEAK)
    inner = weak & shifted(weak | conjoined, 1) & (ends - starts <= _LONGEST_BETWEEN_CLAUSE_COMMAS)
    linked &= ~weak | inner | shifted(inner, -1)
    # A last comma is the sentence going on, both after "A and B" and after a single phrase.
    follower = ends + has(bits[ends], t.SEPARATOR)
    last_comma = linked & ~conjoined & ~shifted(linked, 1) & ~has(bits[starts], t.UNSPACED)
    last_comma &= shifted(conjoined, -1) | ~has(bits[follower], t.CONJUNCTION)  # as in "A, B and other"
    linked &= ~(last_comma & (shifted(conjoined, -1) | ~shifted(linked, -1)))
    firsts = np.append(np.flatnonzero(~linked), len(starts))
    return Coordinations(bits, starts, ends, np.cumsum(~linked) - 1, firsts, conjoined, linked & (separators > 0))
