"""Noun phrases, found from word lists and capitals alone, for all tokens at once."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Mask, spread
from harvester.text import traits as t

_LONGEST_ASIDE = 40
_LONGEST_UNSPACED_ITEM = 6  # tokens between two enumeration commas
_APOSTROPHE = t.QUOTE | t.CONNECTOR | t.GLUED
_COMPOUNDING = t.PREPOSITION | t.CONNECTOR | t.WEAK
_ENDS_ITEM = t.SEPARATOR | t.CONJUNCTION | t.BREAK | t.FULL_STOP | t.CLOSING


def has(bits: Ints, wanted: int) -> Mask:
    return (bits & wanted).astype(bool)


def shifted(values: Ints, by: int) -> Ints:
    """For each token, the value of the one `by` places on. Text ends in a break, so wrapping round is harmless."""
    cut = by % max(len(values), 1)
    return np.concatenate([values[cut:], values[:cut]])


def mark_phrases(bits: Ints) -> Ints:
    """Add the bits that depend on a token's neighbours."""
    before, after = shifted(bits, -1), shifted(bits, 1)
    capital, stop = has(bits, t.CAPITAL), has(bits, t.STOP)
    word = ~has(bits, t.NOT_A_WORD)

    initials_dot = has(bits, t.FULL_STOP) & has(bits, t.GLUED) & has(before, t.LETTER)
    initials_dot &= shifted(word | has(bits, t.LETTER), 1)
    initials_dot[_after_last_item(bits, np.flatnonzero(initials_dot))] = False
    opens = has(bits, t.BREAK | t.FULL_STOP | t.DASH) & ~initials_dot
    opens |= has(bits, t.QUOTE | t.OPENING | t.CLOSING) & shifted(opens, -1)
    initial = shifted(opens, -1) | (has(before, t.DOTTED) & stop)

    # A capitalised function word in mid-sentence is part of a name, but a leading article never is.
    content = word | (stop & (has(bits, t.UPPER) | (capital & ~initial)) & ~has(bits, t.POSSESSIVE))
    content &= ~has(bits, t.ARTICLE) | (shifted(content, -1) & capital)
    content |= has(bits, t.LETTER) & has(after, t.FULL_STOP) & has(after, t.GLUED)
    proper = content & capital
    after_name = shifted(proper, -1)
    content |= has(bits, t.NUMBER) & after_name & ~has(bits, t.GLUED)

    connector = has(bits, t.CONNECTOR) & ~proper & ~has(bits, t.QUOTE | t.SEPARATOR)
    before_name = shifted(proper, 1)
    # One common word between two names, as in "Ann met Bob", belongs to neither.
    between_names = word & after_name & ~shifted(initial, -1) & before_name & ~has(after, t.LETTER | t.UPPER)
    content &= capital | has(bits, t.GLUED) | ~between_names
    content[_unspaced_items(bits)] = True
    two_connectors = connector & shifted(connector, 1) & after_name & shifted(proper, 2)
    linking = (connector & after_name & before_name) | two_connectors | shifted(two_connectors, -1) | initials_dot
    joints = _joining_marks(bits)
    linking[joints] = content[joints - 1] = True
    linking[_possessives_in_names(bits, content)] = True
    linking[_prepositions_in_names(bits, content)] = True
    closes_name = has(bits, t.POSSESSIVE) & has(after, _ENDS_ITEM)
    closes_name |= has(bits, t.EXCLAMATION) & has(bits, t.GLUED) & ~has(after, t.CAPITAL | t.BREAK | t.QUOTE)
    inside = content | linking | (closes_name & after_name)

    marks = initial * t.INITIAL | inside * t.INSIDE | linking * t.LINKING
    return np.asarray(bits | marks.astype(np.int32) | _bracketed(bits))


def near(values: Ints, positions: Ints, by: int) -> Ints:
    """As `shifted`, for a few tokens."""
    return values.take(positions + by, mode="wrap")


def _after_last_item(bits: Ints, dots: Ints) -> Ints:
    """Of the dots after single letters, those that end a list of single words, as in "Python and R. Analysts…"."""
    ends_list = has(near(bits, dots, -2), t.CONJUNCTION)
    previous = dots - 3 - has(near(bits, dots, -3), t.SEPARATOR)
    one_word = ~has(near(bits, previous, 0), t.NOT_A_WORD) & has(near(bits, previous, -1), t.SEPARATOR | t.STOP)
    following = near(bits, dots, 1)
    return np.asarray(dots[ends_list & one_word & has(following, t.CAPITAL) & ~has(following, t.LETTER)])


def _joining_marks(bits: Ints) -> Ints:
    """The marks inside "Dunkin' Donuts", "CI/CD" and "迈克尔·乔丹". In "GIF/PNG/SVG" they part a list."""
    mark = t.CONNECTOR | t.PUNCTUATION | t.GLUED
    marks = np.flatnonzero(bits & mark == mark)
    own, left, right = (near(bits, marks, by) for by in (0, -1, 1))
    apostrophe = has(own, t.QUOTE) & has(left & right, t.CAPITAL) & ~has(right, t.GLUED | t.STOP)
    apostrophe &= ~_closes_quotation(bits, marks)
    slash = has(own, t.SEPARATOR) & has(right, t.GLUED)
    chained = np.isin(marks - 2, marks[slash]) | np.isin(marks + 2, marks[slash])
    initials = has(left, t.UPPER | t.LETTER) & has(right, t.UPPER | t.LETTER | t.NUMBER)
    return np.asarray(marks[apostrophe | (slash & ~chained & (initials | has(left & right, t.UNSPACED)))])


def _closes_quotation(bits: Ints, marks: Ints) -> Mask:
    return has(near(bits, marks, -2) | near(bits, marks, -3), t.QUOTE)


def _possessives_in_names(bits: Ints, content: Mask) -> Ints:
    """The 's of "Crohn's disease", where the whole is an item of a list or what a sentence defines."""
    marks = np.flatnonzero(has(bits, t.POSSESSIVE) | (bits & _APOSTROPHE == _APOSTROPHE))
    after_plural = has(near(bits, marks, -1), t.PLURAL) & ~has(near(bits, marks, 1), t.GLUED)
    marks = marks[has(bits[marks], t.POSSESSIVE) | (after_plural & ~_closes_quotation(bits, marks))]
    marks = marks[near(content, marks, -1) & near(content, marks, 1)]
    opener = near(bits, marks - near(content, marks, -2), -2)
    closer = near(bits, marks + near(content, marks, 2), 2)
    goes_on = has(closer, t.SEPARATOR | t.CONJUNCTION) & has(opener, t.NOT_A_WORD) & ~has(opener, t.ARTICLE)
    is_last = has(opener, t.SEPARATOR | t.CONJUNCTION | t.BREAK) & has(closer, _ENDS_ITEM | t.OPENING | t.DASH)
    is_last |= has(opener, t.CONJUNCTION) & has(closer, t.STOP) & ~has(near(bits, marks, 1), t.CAPITAL)
    is_subject = has(opener, t.BREAK | t.FULL_STOP) & has(closer, t.SINGULAR_VERB)
    return np.asarray(marks[goes_on | is_last | is_subject])


def _prepositions_in_names(bits: Ints, content: Mask) -> Ints:
    """The "de" of "la carotte, la pomme de terre et le navet", where the whole is an item of a list."""
    marks = np.flatnonzero(bits & _COMPOUNDING == _COMPOUNDING)
    marks = marks[near(content, marks, -1) & near(content, marks, 1)]
    opener = near(bits, marks - has(near(bits, marks, -2), t.ARTICLE), -2)
    closer = near(bits, marks, 2)
    is_later = has(opener, t.SEPARATOR | t.CONJUNCTION) & has(closer, _ENDS_ITEM)
    is_first = has(closer, t.SEPARATOR | t.CONJUNCTION) & has(near(bits, marks, -2) & near(bits, marks, 3), t.ARTICLE)
    return np.asarray(marks[is_later | is_first])


def _unspaced_items(bits: Ints) -> Ints:
    """The tokens of short items between enumeration commas. What looks like a particle there is part of a name."""
    if not has(bits, t.UNSPACED).any():
        return np.empty(0, np.int64)
    edges = np.flatnonzero(~has(bits, t.UNSPACED))
    commas = bits[edges] & (t.SEPARATOR | t.WEAK) == t.SEPARATOR
    lengths = np.diff(edges) - 1
    items = commas[:-1] & commas[1:] & (lengths <= _LONGEST_UNSPACED_ITEM)
    tokens, _ = spread(edges[:-1][items] + 1, lengths[items])
    return np.asarray(tokens[~has(bits[tokens], t.CONJUNCTION)])


def _bracketed(bits: Ints) -> Ints:
    """Mark each short aside, its brackets included."""
    edges = np.flatnonzero(has(bits, t.OPENING | t.CLOSING | t.BREAK))
    left, right = edges[:-1], edges[1:]
    paired = has(bits[left], t.OPENING) & has(bits[right], t.CLOSING) & (right - left < _LONGEST_ASIDE)
    steps = np.zeros(len(bits) + 1, np.int8)
    steps[left[paired]] += 1
    steps[right[paired] + 1] -= 1
    return np.cumsum(steps[:-1], dtype=np.int32) * t.BRACKETED


def noun_phrases(bits: Ints) -> tuple[Ints, Ints]:
    """Where each run of noun-phrase tokens starts and ends."""
    edges = np.flatnonzero(np.diff(has(bits, t.INSIDE), prepend=False, append=False))
    return edges[::2], edges[1::2]
