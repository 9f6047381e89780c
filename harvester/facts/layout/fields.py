"""Reads the value of each label in the subjects' records."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from harvester.facts.layout.labels import Label, Labeller
from harvester.facts.layout.lines import Line
from harvester.facts.layout.records import Record, find_records
from harvester.facts.subjects import Subjects
from harvester.facts.wording import word_set, words_of
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.tokens import Phrase

Span = tuple[int, int]

_MOST_LINES = 12  # of one value
_LONGEST_ITEM = 6  # tokens of one name in a list
_LONGEST_CAPTION = 7  # lines
_DATED_NOTE = 5  # tokens, as in "1 July 2005 estimate"
_COMMON_LABEL = 0.3  # of the pages that have any


class Field(NamedTuple):
    owner: int
    label: Phrase
    spelled: tuple[Span, ...]  # the label's words in the text
    readings: list[Span]  # of the value, the likeliest first. The attribute's type decides among them
    start: int  # of the line that holds the label
    is_page: bool
    is_alias: bool = False  # a second label for a field, which can be asked for but is not discovered


Fields = dict[Phrase, list[Field]]


def read_fields(subjects: Subjects, asked: Collection[Phrase] = ()) -> Fields:
    """By label. A record gives the first value of each. Labels that are `asked` for are known to be labels."""
    records = find_records(subjects)
    reader = _Reader(Labeller(records, asked, subjects.language), subjects.language)
    read = [{field.label: field for field in reversed(list(reader.fields(record)))} for record in records]
    fields: Fields = defaultdict(list)
    for own in _without_namesakes(records, read):
        for label, field in own.items():
            fields[label].append(field)
    return dict(fields)


def _without_namesakes(records: Sequence[Record], read: Sequence[dict[Phrase, Field]]) -> list[dict[Phrase, Field]]:
    """Of two pages titled "Mercury", the one with few of the class's usual labels is about something else."""
    pages = [own for record, own in zip(records, read, strict=True) if record.is_page and own]
    counts = Counter(label for own in pages for label in own)
    common = {label for label, count in counts.items() if count >= max(2, _COMMON_LABEL * len(pages))}
    fits, best = [len(common & own.keys()) for own in read], Counter[int]()
    for record, fit in zip(records, fits, strict=True):
        best[record.owner] = max(best[record.owner], fit)
    judged = zip(records, read, fits, strict=True)
    return [own for record, own, fit in judged if not record.is_page or 2 * fit >= best[record.owner]]


class _Entry(NamedTuple):
    """A line, read by itself."""

    line: Line
    label: Label | None
    values: list[Span]  # one for each line of a cell


class _Reader:
    def __init__(self, labeller: Labeller, language: Language) -> None:
        self._labeller = labeller
        self._dated, self._totals = (word_set(language, "attributes", key) for key in ("dated_notes", "totals"))
        self._raised, self._dot, self._comma, self._square = words_of("^ . , [", language)
        self._separators = frozenset(words_of(": = . - – — | † ‡ *", language))

    def fields(self, record: Record) -> Iterator[Field]:
        entries = []
        for line in record.lines:
            label = self._labeller.label_of(line, is_page=record.is_page)
            entries.append(_Entry(line, label, self._values(line, label.end if label else 0)))
        entries = _among_fields(entries)
        parent: Field | None = None
        for at, (line, label, _) in enumerate(entries):
            if not label:
                continue
            readings = self._readings(entries[at], entries[at + 1 : at + 1 + _MOST_LINES]) or _aside(entries[at])
            phrase, spelled = tuple(line.words[: label.length]), ((line.start, line.start + label.length),)
            field = Field(record.owner, phrase, spelled, readings, line.start, record.is_page)
            if not line.is_nested:
                parent = field
            elif parent and readings:
                # "Per capita" says nothing without the "GDP" above it, while "Density" does.
                is_whole = not line.bits[0] & t.STOP
                joined = field._replace(label=parent.label + phrase, spelled=parent.spelled + spelled)
                yield joined._replace(is_alias=is_whole)
            if readings:
                yield from self._shared(field, line) or [field]
                yield from self._in_aside(field, [entry.line for entry in entries[at : at + 2]])

    def _values(self, line: Line, start: int) -> list[Span]:
        """What follows `start`, without the asides and marks at either end. Only a cell has several lines."""
        breaks = [at for at in range(start, len(line.bits)) if line.bits[at] & t.BREAK and line.is_row]
        spans = (self._trimmed(line, first + 1, last) for first, last in pairwise([start - 1, *breaks, len(line.bits)]))
        return [(line.start + first, line.start + last) for first, last in spans if first < last]

    def _trimmed(self, line: Line, start: int, end: int) -> Span:
        words, bits = line.words, line.bits
        notes = range(start + 1, min(start + _DATED_NOTE, end))
        start = next((at + 1 for at in notes if words[at] in self._dated and bits[at - 1] & t.NUMBER), start)
        depth = 0
        while start < end:
            word, is_joined = words[start], start + 1 < end and bits[start + 1] & t.GLUED
            is_sign = is_joined and not bits[start + 1] & t.PUNCTUATION and not bits[start] & t.GLUED  # "-4", ".ke"
            if word == self._square and not bits[start] & t.GLUED and is_joined and bits[start + 1] & t.CAPITAL:
                break
            depth += bool(bits[start] & t.OPENING)
            if not (
                depth or word == self._raised or bits[start] & t.BREAK or (word in self._separators and not is_sign)
            ):
                break
            depth -= bool(depth and bits[start] & t.CLOSING)
            start += 1 + bool(word == self._raised and is_joined and not bits[start + 1] & t.OPENING)
        return start, end

    def _readings(self, entry: _Entry, below: Sequence[_Entry]) -> list[Span]:
        below = list(takewhile(lambda each: not each.line.opens_block and not each.line.is_heading, below))
        if entry.line.is_row and entry.values:
            return _as_list(entry.values, entry.line) + entry.values if entry.line.cut else entry.values[:1]
        rest = list(takewhile(lambda each: not (each.label or each.line.is_nested or each.line.cut), below))
        if values := [span for each in (entry, *rest) if not each.line.is_row for span in each.values]:
            return self._wrapped(values, [entry.line, *(each.line for each in rest)]) + values[1:]
        if entry.line.is_nested or not below:
            return []
        if not rest and not below[0].label and not below[0].line.is_nested:
            return below[0].values  # the label's cell has two lines, as with "Capital" above "(and port)  Varne"
        return self._from_parts(below)

    def _wrapped(self, values: list[Span], lines: list[Line]) -> list[Span]:
        """The first value, with the lines on to which a comma or a small word carries it."""
        bits = {line.start + at: each for line in lines for at, each in enumerate(line.bits)}
        start, end = values[0]
        for first, last in values[1:]:
            is_long = end - start > _LONGEST_ITEM and not bits[first] & (t.CAPITAL | t.NUMBER)
            if not (is_long or bits[end - 1] & t.SEPARATOR or _is_small(bits[end - 1]) or _is_small(bits[first])):
                break
            end = last
        return [(start, end)]

    def _from_parts(self, below: Sequence[_Entry]) -> list[Span]:
        """A label that heads a group has the figure of its total or first part, or else lists its items."""
        parts = list(takewhile(lambda each: each.line.is_nested or not each.label, below))
        parts = [each for each in parts if each.line.is_nested and each.values]
        totals = [each for each in parts or below[:1] if each.line.words[0] in self._totals and each.values]
        if not (chosen := totals or parts):
            return []
        line, (start, _) = chosen[0].line, chosen[0].values[0]
        if any(bits & t.NUMBER for bits in line.bits[start - line.start :][:2]):
            return chosen[0].values[:1]
        items = [each.values[0] for each in takewhile(lambda each: not each.label, chosen)]
        return [(items[0][0], items[-1][1])] if items else []

    def _shared(self, field: Field, line: Line) -> list[Field]:
        """Labels that share a line, each with its own value."""
        start, end = field.readings[0]
        labels = _parted(line, line.start, line.start + len(field.label), self._comma)
        values = _parted(line, start, end, self._comma)
        if not 1 < len(labels) == len(values):
            return []
        return [
            field._replace(label=_words(line, label), spelled=(label,), readings=[value])
            for label, value in zip(labels, values, strict=True)
        ]

    def _in_aside(self, field: Field, lines: list[Line]) -> Iterator[Field]:
        """A second label, as in "Capital (and largest city)"."""
        for line in lines:
            before = range(
                max(field.spelled[0][1] - line.start, 1), min(field.readings[0][0] - line.start, len(line.bits))
            )
            for at in before:
                if line.bits[at] & t.CONJUNCTION and line.bits[at - 1] & (t.OPENING | t.BREAK):
                    length = len(list(takewhile(lambda bits: not bits & t.NOT_A_WORD, line.bits[at + 1 :])))
                    label = (line.start + at + 1, line.start + at + 1 + length)
                    yield field._replace(label=_words(line, label), spelled=(label,))


def _is_small(bits: int) -> bool:
    return bits & (t.STOP | t.CAPITAL) == t.STOP


def _aside(entry: _Entry) -> list[Span]:
    """A value that is all in brackets, as in "Time zone (UTC-5)"."""
    line, first = entry.line, entry.label.length if entry.label else 0
    first = next((at for at in range(first, len(line.bits)) if not line.bits[at] & (t.DASH | t.BREAK)), 0)
    is_aside = line.bits[first] & (t.OPENING | t.GLUED) == t.OPENING and line.bits[-1] & t.CLOSING
    if not is_aside or len(line.bits) - first < 3 or line.bits[first + 1] & t.STOP or first < line.cut:
        return []
    return [(line.start + first + 1, line.start + len(line.bits) - 1)]


def _among_fields(entries: list[_Entry]) -> list[_Entry]:
    """Without a mark, a label needs another, or many lines, in its block. Alone, "President Lorne at sea" is a caption."""
    blocks = list(accumulate(entry.line.opens_block for entry in entries))
    labels, sizes = defaultdict(set), Counter(blocks)
    for block, (line, label, values) in zip(blocks, entries, strict=True):
        if label and (values or line.is_nested):
            labels[block].add(line.words[0])
    return [
        entry
        if not entry.label or entry.label.is_marked or len(labels[block]) > 1 or sizes[block] > _LONGEST_CAPTION
        else entry._replace(label=None)
        for block, entry in zip(blocks, entries, strict=True)
    ]


def _words(line: Line, span: Span) -> Phrase:
    return tuple(line.words[span[0] - line.start : span[1] - line.start])


def _parted(line: Line, start: int, end: int, comma: int) -> list[Span]:
    commas = [at for at, word in enumerate(line.words, line.start) if start <= at < end and word == comma]
    return [(first + 1, last) for first, last in pairwise([start - 1, *commas, end]) if first + 1 < last]


def _as_list(values: list[Span], row: Line) -> list[Span]:
    """The lines of a cell as one value, as far as they are short and have no figures."""

    def is_item(span: Span) -> bool:
        bits = [each for each in row.bits[span[0] - row.start : span[1] - row.start] if not each & t.BRACKETED]
        return len(bits) <= _LONGEST_ITEM and not any(each & t.NUMBER for each in bits)

    items = list(takewhile(is_item, values[:_MOST_LINES]))
    return [(items[0][0], items[-1][1])] if len(items) > 1 else []
