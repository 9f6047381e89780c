"""The fields of the subjects' records, by label."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

import numpy as np

from harvester.facts.layout.entries import Entry, EntryReader, Span
from harvester.facts.layout.labels import Labeller
from harvester.facts.layout.lines import Line
from harvester.facts.layout.records import Record, find_records
from harvester.facts.layout.wordings import MOST_LINES, Wording, wordings_of
from harvester.facts.subjects import Subjects
from harvester.facts.wording import word_set, words_of
from harvester.index.corpus import Corpus
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

_FEWEST_PAGES = 3  # from which the labels of a class are known
_MANY_LABELS, _LEAST_SHARED = 8, 0.25  # of one page, and the share of them that other pages must have
_COMMON_LABEL = 0.3  # of the pages that have any


class Field(NamedTuple):
    owner: int
    label: Phrase
    spelled: tuple[Span, ...]  # the label's words in the text
    readings: list[Wording]  # of the value, the likeliest first. The attribute's type decides among them
    start: int  # of the line that holds the label
    is_page: bool  # it is on the subject's main page
    is_marked: bool  # by a colon or the like, and not only guessed to be a field
    is_hidden: bool = False  # it can be asked for, but its label is not discovered


Fields = dict[Phrase, list[Field]]


def read_fields(subjects: Subjects, asked: Collection[Phrase] = ()) -> Fields:
    """By label. A record gives the first value of each. Labels that are `asked` for are known to be labels."""
    records = find_records(subjects)
    reader = EntryReader(Labeller(records, asked, subjects), subjects.language)
    found = (list(_fields(record, reader.read(record), subjects.language)) for record in records)
    read = [{field.label: field for field in reversed(own)} for own in found]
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


def _fields(record: Record, entries: list[Entry], language: Language) -> Iterator[Field]:
    totals, [comma] = word_set(language, "attributes", "totals"), words_of(",", language)
    parent: Field | None = None
    for at, (line, label, _) in enumerate(entries):
        if not label:
            continue
        readings = wordings_of(entries[at], entries[at + 1 : at + 1 + MOST_LINES], totals)
        phrase, spelled = tuple(line.words[: label.length]), ((line.start, line.start + label.length),)
        field = Field(record.owner, phrase, spelled, readings, line.start, record.is_page, label.is_marked)
        if not line.is_nested:
            parent = field
        elif parent and readings:
            # "Per capita" says nothing without the "GDP" above it, while "Density" does.
            is_whole = not line.bits[0] & t.STOP
            joined = field._replace(label=parent.label + phrase, spelled=parent.spelled + spelled)
            yield joined._replace(is_hidden=is_whole)
            field = field._replace(is_hidden=word_set(language, "attributes", "vague").issuperset(phrase))
        if readings:
            yield from _shared(field, line, comma) or [field]
            yield from _in_aside(field, [entry.line for entry in entries[at : at + 2]])


def _shared(field: Field, line: Line, comma: int) -> list[Field]:
    """Labels that share a line, each with its own value."""
    start, end = field.readings[0].spans[0]
    labels = _parted(line, line.start, line.start + len(field.label), comma)
    values = _parted(line, start, end, comma)
    if not 1 < len(labels) == len(values):
        return []
    return [
        field._replace(label=_words(line, label), spelled=(label,), readings=[Wording([value])])
        for label, value in zip(labels, values, strict=True)
    ]


def _in_aside(field: Field, lines: list[Line]) -> Iterator[Field]:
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


def _words(line: Line, span: Span) -> Phrase:
    return tuple(line.words[span[0] - line.start : span[1] - line.start])


def _parted(line: Line, start: int, end: int, comma: int) -> list[Span]:
    commas = [at for at, word in enumerate(line.words, line.start) if start <= at < end and word == comma]
    return [(first + 1, last) for first, last in pairwise([start - 1, *commas, end]) if first + 1 < last]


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
        if 2 * fit >= best[owner]
        and not (are_alike and len(own) >= _MANY_LABELS and share < _LEAST_SHARED and 2 * fit < median(fits))
    ]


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
