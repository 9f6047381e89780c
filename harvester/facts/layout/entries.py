"""Each line of a record, read by itself as a label and what follows it."""

from __future__ import annotations

from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from harvester.facts.layout.labels import Label, Labeller
from harvester.facts.layout.lines import Line
from harvester.facts.layout.records import Record
from harvester.facts.wording import word_set, words_of
from harvester.text import traits as t
from harvester.text.language import Language

Span = tuple[int, int]

_LONGEST_CAPTION = 7  # lines
_DATED_NOTE = 5  # tokens, as in "1 July 2005 estimate"


class Entry(NamedTuple):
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

    @property
    def has_figure(self) -> bool:
        """Whether its value opens with one, which a currency's sign may precede."""
        return any(each & t.NUMBER for each in self.bits[:2])

    def unlabelled(self) -> Entry:
        return Entry(self.line, None, [(self.line.start, self.line.start + len(self.line.words))])


class EntryReader:
    def __init__(self, labeller: Labeller, language: Language) -> None:
        self._labeller, self._dated = labeller, word_set(language, "attributes", "dated_notes")
        self._raised, self._square, self._slash = words_of("^ [ /", language)
        self._separators = frozenset(words_of(": = . - – — | † ‡ *", language))

    def read(self, record: Record) -> list[Entry]:
        entries = []
        for line in record.lines:
            label = self._labeller.label_of(line, is_page=record.is_page)
            entries.append(Entry(line, label, self._values(line, label.end if label else 0)))
        return _among_fields(entries)

    def _values(self, line: Line, start: int) -> list[Span]:
        """What follows `start`, without the asides and marks that precede it. Only a cell has several lines."""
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


def _among_fields(entries: list[Entry]) -> list[Entry]:
    """A label without a mark needs other fields round it.

    Alone, "President Lorne at sea" is a caption, and in a list of names "John Lorne" gives no value to "John".
    """
    kept: list[Entry] = []
    blocks = zip(accumulate(entry.line.opens_block for entry in entries), entries, strict=True)
    for _, numbered in groupby(blocks, key=itemgetter(0)):
        block = [entry for _, entry in numbered]
        labels = {line.words[0] for line, label, values in block if label and (values or line.is_nested)}
        for is_nested, lines in groupby(block, key=lambda entry: entry.line.is_nested):
            run = list(lines)
            is_list = is_nested and 2 * sum(bool(each.label) or each.has_figure for each in run) < len(run)
            is_sure = not is_list and (len(labels) > 1 or len(block) > _LONGEST_CAPTION)
            kept += (each if is_sure or _is_evident(each) else each.unlabelled() for each in run)
    return kept


def _is_evident(entry: Entry) -> bool:
    return not entry.label or entry.label.is_marked or (entry.label.is_known and not entry.values)
