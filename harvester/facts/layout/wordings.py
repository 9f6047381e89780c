"""Which lines make up a label's value: its own, those that continue it, or those of its parts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from harvester.facts.layout.entries import Entry, Span
from harvester.facts.layout.lines import Line
from harvester.text import traits as t

MOST_LINES = 12  # of one value
_LONGEST_ITEM, _LONGEST_NAME = 6, 4  # tokens of one entry in a list: in a cell, and in plain text


class Wording(NamedTuple):
    """One or more lines that may be a value."""

    spans: list[Span]
    is_list: bool = False  # or else the lines run on


def wordings_of(entry: Entry, below: Sequence[Entry], totals: frozenset[int]) -> list[Wording]:
    """The likeliest first. `totals` are the words for the part of a group that gives the whole."""
    below = list(takewhile(lambda each: not each.line.opens_block and not each.line.is_heading, below))
    if total := _total(entry, below, totals):
        return _each(total + entry.values[:1])
    return _stated(entry, below) or _each(_aside(entry))


def _stated(entry: Entry, below: Sequence[Entry]) -> list[Wording]:
    if entry.line.is_row and entry.values:
        return _as_list(entry.values, entry.line) + _each(entry.values) if entry.line.cut else _each(entry.values[:1])
    rest = list(takewhile(lambda each: not (each.label or each.line.is_nested or each.line.is_row), below))
    if lines := [each for each in (entry, *rest) if each.values and not each.line.is_row]:
        values = [each.values[0] for each in lines]
        # Names one above another are a list, if another field shows where it ends.
        if len(rest) < len(below) and all(map(_is_name, lines)):
            return [Wording(values, is_list=True), *_each(values[1:])]
        length = 1 + len(list(takewhile(lambda pair: _runs_on(*pair), pairwise(lines))))
        return [Wording(values[:length]), *_each(values[length:])]
    if entry.line.is_nested or not below:
        return []
    line, label, values = below[0]
    if not rest and not label and not line.is_nested:
        return _each(values)  # the label's cell has two lines, as with "Capital" above "(and port)  Varne"
    if entry.label and entry.label.is_known and label and not (label.is_known or values or line.is_nested):
        return _each(below[0].unlabelled().values)  # so many records have this value that it passed for a label
    return _from_parts(below)


def _total(entry: Entry, below: Sequence[Entry], words: frozenset[int]) -> list[Span]:
    """The figure of the part called "Total". It may come later, if the parts' labels are stacked in one cell."""
    parts = list(takewhile(lambda each: each.line.is_nested or not each.label, below)) or below[:1]
    totals = [at for at, each in enumerate(parts[:2]) if each.line.words[0] in words]
    if not totals or entry.line.is_nested or (entry.values and not parts[0].line.is_nested):
        return []
    return next((each.values[:1] for each in parts[totals[0] :] if each.has_figure), [])


def _from_parts(below: Sequence[Entry]) -> list[Wording]:
    """A label that heads a group has the figure of its first part, or else lists its items."""
    parts = takewhile(lambda each: each.line.is_nested or not each.label, below)
    if not (filled := [each for each in parts if each.line.is_nested and each.values]):
        return []
    if filled[0].has_figure:
        return _each(filled[0].values[:1])
    items = [each.values[0] for each in takewhile(lambda each: not each.label, filled)]
    return [Wording(items, is_list=True)] if items else []


def _as_list(values: list[Span], row: Line) -> list[Wording]:
    """The lines of a cell as one value, as far as they are short and have no figures."""

    def is_item(span: Span) -> bool:
        bits = [each for each in row.bits[span[0] - row.start : span[1] - row.start] if not each & t.BRACKETED]
        return len(bits) <= _LONGEST_ITEM and not any(each & t.NUMBER for each in bits)

    items = list(takewhile(is_item, values[:MOST_LINES]))
    return [Wording(items, is_list=True)] if len(items) > 1 else []


def _aside(entry: Entry) -> list[Span]:
    """A value that is all in brackets, as in "Time zone (UTC-5)"."""
    line, first = entry.line, entry.label.length if entry.label else 0
    first = next((at for at in range(first, len(line.bits)) if not line.bits[at] & (t.DASH | t.BREAK)), 0)
    is_aside = line.bits[first] & (t.OPENING | t.GLUED) == t.OPENING and line.bits[-1] & t.CLOSING
    if not is_aside or len(line.bits) - first < 3 or line.bits[first + 1] & t.STOP or first < line.cut:
        return []
    last = next(at for at in range(first, len(line.bits)) if line.bits[at] & t.CLOSING)
    return [(line.start + first + 1, line.start + last)] if last > first + 1 else []


def _each(spans: list[Span]) -> list[Wording]:
    return [Wording([span]) for span in spans]


def _runs_on(above: Entry, below: Entry) -> bool:
    """Whether a comma, a small word or the width of the page carries a value on to the next line."""
    last, first = above.line.bits[-1], below.line.bits[0]
    is_wrapped = above.line.is_full and not last & t.CLOSING and not first & (t.NUMBER | t.PUNCTUATION)
    is_long = len(above.bits) > _LONGEST_ITEM and not first & (t.CAPITAL | t.NUMBER | t.PUNCTUATION)
    return bool(is_wrapped or is_long or last & t.SEPARATOR or _is_small(last) or _is_small(first))


def _is_name(entry: Entry) -> bool:
    words = [each for each in entry.bits if not each & (t.BRACKETED | t.OPENING | t.CLOSING)]
    is_heading = all(each & t.STOP for each in words)  # such as "Other"
    return (
        not is_heading
        and len(words) <= _LONGEST_NAME
        and all(each & (t.CAPITAL | t.CONNECTOR | t.FULL_STOP) for each in words)
    )


def _is_small(bits: int) -> bool:
    return bits & (t.STOP | t.CAPITAL) == t.STOP
