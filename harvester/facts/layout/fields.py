"""Reads the value of each label in the subjects' records."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby, pairwise, takewhile
from operator import itemgetter
from statistics import median
from typing import NamedTuple

import numpy as np

from harvester.facts.layout.labels import Label, Labeller
from harvester.facts.layout.lines import Line
from harvester.facts.layout.records import Record, find_records
from harvester.facts.subjects import Subjects
from harvester.facts.wording import word_set, words_of
from harvester.index.corpus import Corpus
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

Span = tuple[int, int]

_MOST_LINES = 12  # of one value
_LONGEST_ITEM, _LONGEST_NAME = 6, 4  # tokens of one entry in a list: in a cell, and in plain text
_LONGEST_CAPTION = 7  # lines
_DATED_NOTE = 5  # tokens, as in "1 July 2005 estimate"
_FEWEST_PAGES = 3  # from which the labels of a class are known
_MANY_LABELS, _LEAST_SHARED = 8, 0.25  # of one page, and the share of them that other pages must have
_COMMON_LABEL = 0.3  # of the pages that have any


class Wording(NamedTuple):
    """One or more lines that may be a value."""

    spans: list[Span]
    is_list: bool = False  # or else the lines run on


class Field(NamedTuple):
    owner: int
    label: Phrase
    spelled: tuple[Span, ...]  # the label's words in the text
    readings: list[Wording]  # of the value, the likeliest first. The attribute's type decides among them
    start: int  # of the line that holds the label
    is_page: bool  # it is on the subject's main page
    is_known: bool  # its label is marked somewhere, and not only guessed
    is_hidden: bool = False  # it can be asked for, but its label is not discovered


Fields = dict[Phrase, list[Field]]


def read_fields(subjects: Subjects, asked: Collection[Phrase] = ()) -> Fields:
    """By label. A record gives the first value of each. Labels that are `asked` for are known to be labels."""
    records = find_records(subjects)
    reader = _Reader(Labeller(records, asked, subjects), subjects.language)
    read = [{field.label: field for field in reversed(list(reader.fields(record)))} for record in records]
    on_pages = _without_namesakes([own for record, own in zip(records, read, strict=True) if record.is_page and own])
    usual = {label for own in on_pages for label in own} if len(on_pages) >= _FEWEST_PAGES else None
    sizes = Counter(record.document for record in records)
    fields: Fields = defaultdict(list)
    seen = set[int]()
    for own in on_pages:  # two pages with one title may be about two things, and the first speaks for the subject
        owner = next(iter(own.values())).owner
        for label, field in own.items():
            fields[label].append(field._replace(is_page=owner not in seen))
        seen.add(owner)
    for record, own in zip(records, read, strict=True):
        # Under the heading "Varne" may stand a match against Varne. A directory, though, has most of the class.
        is_directory = 2 * sizes[record.document] >= len(subjects)
        for label, field in own.items() if not record.is_page else ():
            is_usual = usual is None or label in usual or is_directory
            fields[label].append(field if is_usual else field._replace(is_hidden=True))
    return dict(fields) | dict(_with_second_lines(subjects.corpus, fields))


def _with_second_lines(corpus: Corpus, fields: Fields) -> Iterator[tuple[Phrase, list[Field]]]:
    """A label may be wrapped, as "Highest" above "winds 80 mph". Its values then all begin with the same small word."""
    for label, own in fields.items():
        if len(own) > _FEWEST_PAGES:
            words, bits = corpus.tokens(np.array([field.readings[0].spans[0][0] for field in own]))
            if (words == words[0]).all() and not has(bits, t.CAPITAL | t.NOT_A_WORD).any():
                longer = [each for field in own if (each := _lengthened(field, int(words[0]))).readings]
                if 2 * len(longer) > len(own) and longer[0].label not in fields:
                    yield from ((label, []), (longer[0].label, longer))


def _lengthened(field: Field, word: int) -> Field:
    """With the first word of its value moved to its label."""
    first, *others = field.readings
    (start, end), *lines = first.spans
    spans = [(start + 1, end)] * (end > start + 1) + lines
    readings = [first._replace(spans=spans)] * bool(spans) + others
    return field._replace(label=(*field.label, word), spelled=(*field.spelled, (start, start + 1)), readings=readings)


def _without_namesakes(pages: list[dict[Phrase, Field]]) -> list[dict[Phrase, Field]]:
    """A page titled "Mercury" that has few of the labels of the class's other pages is about something else."""
    owners = [next(iter(own.values())).owner for own in pages]
    holders = Counter(label for label, _ in {(label, field.owner) for own in pages for label, field in own.items()})
    common = max(2, _COMMON_LABEL * len(set(owners)))
    fits = [sum(holders[label] >= common for label in own) for own in pages]
    shares = [sum(holders[label] > 1 for label in own) / len(own) for own in pages]
    best = Counter[int]()
    for owner, fit in zip(owners, fits, strict=True):
        best[owner] = max(best[owner], fit)
    are_alike = len(pages) > _FEWEST_PAGES and median(shares) >= 2 * _LEAST_SHARED
    return [
        own
        for own, owner, fit, share in zip(pages, owners, fits, shares, strict=True)
        if 2 * fit >= best[owner] and not (are_alike and len(own) >= _MANY_LABELS and share < _LEAST_SHARED)
    ]


class _Entry(NamedTuple):
    """A line, read by itself."""

    line: Line
    label: Label | None
    values: list[Span]  # one for each line of a cell

    @property
    def bits(self) -> list[int]:
        """The traits of its first value."""
        return [
            each
            for start, end in self.values[:1]
            for each in self.line.bits[start - self.line.start : end - self.line.start]
        ]


class _Reader:
    def __init__(self, labeller: Labeller, language: Language) -> None:
        self._labeller = labeller
        self._dated, self._totals = (word_set(language, "attributes", key) for key in ("dated_notes", "totals"))
        self._raised, self._comma, self._square, self._slash = words_of("^ , [ /", language)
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
            readings = self._readings(entries[at], entries[at + 1 : at + 1 + _MOST_LINES]) or _each(_aside(entries[at]))
            phrase, spelled = tuple(line.words[: label.length]), ((line.start, line.start + label.length),)
            field = Field(record.owner, phrase, spelled, readings, line.start, record.is_page, label.is_known)
            if not line.is_nested:
                parent = field
            elif parent and readings:
                # "Per capita" says nothing without the "GDP" above it, while "Density" does.
                is_whole = not line.bits[0] & t.STOP
                joined = field._replace(label=parent.label + phrase, spelled=parent.spelled + spelled)
                yield joined._replace(is_hidden=is_whole)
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
        if words[start : start + 1] == [self._slash] and bits[start] & t.GLUED:  # as in the label "Wife/wives"
            start += 2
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

    def _readings(self, entry: _Entry, below: Sequence[_Entry]) -> list[Wording]:
        below = list(takewhile(lambda each: not each.line.opens_block and not each.line.is_heading, below))
        if total := self._total(entry, below):
            return _each(total + entry.values[:1])
        if entry.line.is_row and entry.values:
            return (
                _as_list(entry.values, entry.line) + _each(entry.values) if entry.line.cut else _each(entry.values[:1])
            )
        rest = list(takewhile(lambda each: not (each.label or each.line.is_nested or each.line.cut), below))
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
            return _each(self._values(line, 0))  # so many records have this value that it passed for a label
        return self._from_parts(below)

    def _total(self, entry: _Entry, below: Sequence[_Entry]) -> list[Span]:
        """The figure of the part called "Total". It may come later, if the parts' labels are stacked in one cell."""
        parts = list(takewhile(lambda each: each.line.is_nested or not each.label, below)) or below[:1]
        totals = [at for at, each in enumerate(parts[:2]) if each.line.words[0] in self._totals]
        if not totals or entry.line.is_nested or (entry.values and not parts[0].line.is_nested):
            return []
        return next((each.values[:1] for each in parts[totals[0] :] if _has_figure(each)), [])

    def _from_parts(self, below: Sequence[_Entry]) -> list[Wording]:
        """A label that heads a group has the figure of its first part, or else lists its items."""
        parts = takewhile(lambda each: each.line.is_nested or not each.label, below)
        if not (filled := [each for each in parts if each.line.is_nested and each.values]):
            return []
        if _has_figure(filled[0]):
            return _each(filled[0].values[:1])
        items = [each.values[0] for each in takewhile(lambda each: not each.label, filled)]
        return [Wording(items, is_list=True)] if items else []

    def _shared(self, field: Field, line: Line) -> list[Field]:
        """Labels that share a line, each with its own value."""
        start, end = field.readings[0].spans[0]
        labels = _parted(line, line.start, line.start + len(field.label), self._comma)
        values = _parted(line, start, end, self._comma)
        if not 1 < len(labels) == len(values):
            return []
        return [
            field._replace(label=_words(line, label), spelled=(label,), readings=_each([value]))
            for label, value in zip(labels, values, strict=True)
        ]

    def _in_aside(self, field: Field, lines: list[Line]) -> Iterator[Field]:
        """A second label, as in "Capital (and largest city)"."""
        for line in lines:
            before = range(
                max(field.spelled[0][1] - line.start, 1),
                min(field.readings[0].spans[0][0] - line.start, len(line.bits)),
            )
            for at in before:
                if line.bits[at] & t.CONJUNCTION and line.bits[at - 1] & (t.OPENING | t.BREAK):
                    length = len(list(takewhile(lambda bits: not bits & t.NOT_A_WORD, line.bits[at + 1 :])))
                    label = (line.start + at + 1, line.start + at + 1 + length)
                    yield field._replace(label=_words(line, label), spelled=(label,))


def _each(spans: list[Span]) -> list[Wording]:
    return [Wording([span]) for span in spans]


def _runs_on(above: _Entry, below: _Entry) -> bool:
    """Whether a comma, a small word or the width of the page carries a value on to the next line."""
    last, first = above.line.bits[-1], below.line.bits[0]
    is_wrapped = above.line.is_full and not last & t.CLOSING and not first & (t.NUMBER | t.PUNCTUATION)
    is_long = len(above.bits) > _LONGEST_ITEM and not first & (t.CAPITAL | t.NUMBER | t.PUNCTUATION)
    return bool(is_wrapped or is_long or last & t.SEPARATOR or _is_small(last) or _is_small(first))


def _is_name(entry: _Entry) -> bool:
    words = [each for each in entry.bits if not each & (t.BRACKETED | t.OPENING | t.CLOSING)]
    return len(words) <= _LONGEST_NAME and all(each & (t.CAPITAL | t.CONNECTOR | t.FULL_STOP) for each in words)


def _has_figure(entry: _Entry) -> bool:
    """Whether its value opens with one, which a currency's sign may precede."""
    return any(each & t.NUMBER for each in entry.bits[:2])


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
    """A label without a mark needs other fields round it.

    Alone, "President Lorne at sea" is a caption, and in a list of names "John Lorne" gives no value to "John".
    """
    kept: list[_Entry] = []
    blocks = zip(accumulate(entry.line.opens_block for entry in entries), entries, strict=True)
    for _, numbered in groupby(blocks, key=itemgetter(0)):
        block = [entry for _, entry in numbered]
        labels = {line.words[0] for line, label, values in block if label and (values or line.is_nested)}
        for is_nested, lines in groupby(block, key=lambda entry: entry.line.is_nested):
            run = list(lines)
            is_list = is_nested and 2 * sum(bool(each.label) or _has_figure(each) for each in run) < len(run)
            is_sure = not is_list and (len(labels) > 1 or len(block) > _LONGEST_CAPTION)
            kept += (each if is_sure or not each.label or each.label.is_marked else _unlabelled(each) for each in run)
    return kept


def _unlabelled(entry: _Entry) -> _Entry:
    return _Entry(entry.line, None, [(entry.line.start, entry.line.start + len(entry.line.words))])


def _words(line: Line, span: Span) -> Phrase:
    return tuple(line.words[span[0] - line.start : span[1] - line.start])


def _parted(line: Line, start: int, end: int, comma: int) -> list[Span]:
    commas = [at for at, word in enumerate(line.words, line.start) if start <= at < end and word == comma]
    return [(first + 1, last) for first, last in pairwise([start - 1, *commas, end]) if first + 1 < last]


def _as_list(values: list[Span], row: Line) -> list[Wording]:
    """The lines of a cell as one value, as far as they are short and have no figures."""

    def is_item(span: Span) -> bool:
        bits = [each for each in row.bits[span[0] - row.start : span[1] - row.start] if not each & t.BRACKETED]
        return len(bits) <= _LONGEST_ITEM and not any(each & t.NUMBER for each in bits)

    items = list(takewhile(is_item, values[:_MOST_LINES]))
    return [Wording(items, is_list=True)] if len(items) > 1 else []
