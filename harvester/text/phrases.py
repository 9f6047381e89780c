"""Noun phrases, found from word lists and capitals alone, for all tokens at once."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Mask
from harvester.text import traits as t

_LONGEST_ASIDE = 40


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

    connector = has(bits, t.CONNECTOR) & ~proper
    before_name = shifted(proper, 1)
    # One common word between two names, as in "Ann met Bob", belongs to neither.
    content &= capital | ~(word & after_name & ~shifted(initial, -1) & before_name & ~has(after, t.LETTER | t.UPPER))
    two_connectors = connector & shifted(connector, 1) & after_name & shifted(proper, 2)
    linking = (connector & after_name & before_name) | two_connectors | shifted(two_connectors, -1) | initials_dot
    closes_name = has(bits, t.POSSESSIVE) & has(after, t.SEPARATOR | t.CONJUNCTION | t.BREAK | t.FULL_STOP | t.CLOSING)
    closes_name |= has(bits, t.EXCLAMATION) & has(bits, t.GLUED) & ~has(after, t.CAPITAL | t.BREAK | t.QUOTE)
    inside = content | linking | (closes_name & after_name)

    marks = initial * t.INITIAL | inside * t.INSIDE | linking * t.LINKING
    return np.asarray(bits | marks.astype(np.int32) | _bracketed(bits))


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
