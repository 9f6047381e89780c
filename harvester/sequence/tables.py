"""Finds the tables in a plain-text report, by labelling each of its lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from harvester.arrays import Ints
from harvester.model.document import NO_PASSAGE, Document, Role, Table
from harvester.sequence.chain import Chain
from harvester.sequence.layout import CELL_GAP, RULE, WIDEST, observe_lines
from harvester.sequence.storage import load_model, required_chain

REPORT_MODEL = Path(__file__).with_name("report-lines.npz")
_FEWEST_ROWS = 3
_WIDE_GAP = re.compile(r"   (?<=\S   ) *+\S")
_BETWEEN_BARS, _HEADING = re.compile(r"[^:|│║]+"), re.compile(r"\S+(?: \S+)*")
_FOOTNOTE_MARKS = re.compile(r"(?:\s\d{1,2}/)+$")


class Line(StrEnum):
    TITLE = "title"
    HEADER = "header"
    SUBHEADER = "subheader"  # a unit, year or the like that spans the columns
    SECTION = "section"  # names the rows that follow
    DATA = "data"
    FOOTNOTE = "footnote"
    RULE = "rule"
    BLANK = "blank"
    OTHER = "other"  # no part of a table


@dataclass
class TextTable:
    """A table that was drawn with spaces."""

    title: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    body: list[tuple[str, str]] = field(default_factory=list)  # each line, with its label

    def add_to(self, document: Document) -> None:
        """Section rows and subheaders stay as lines of text, so that a column holds only like things."""
        caption = document.add(" ".join(map(str.strip, self.title)), Role.HEADING) if self.title else NO_PASSAGE
        data = [line for line, label in self.body if label == Line.DATA]
        columns = _columns(data)
        rows = [_header_cells(self.headers, columns)] if self.headers else []
        rows += [[_tidy(line[start:end]) for start, end in columns.tolist()] for line in data]
        cells = [[[document.add(text, Role.CELL)] if text else [] for text in row] for row in rows]
        document.tables.append(Table(cells, int(bool(self.headers)), caption))
        for line, label in self.body:
            if label != Line.DATA and (text := _tidy(line)):
                document.add(text, Role.LINE)


def looks_tabular(text: str) -> bool:
    """Whether it has a drawn rule, and several lines in a row with wide gaps. Far cheaper than labelling."""
    if not any(mark * 10 in text for mark in "-=_─═"):
        return False
    run = 0
    for line in text.split("\n"):
        run = run + 1 if _WIDE_GAP.search(line) else 0
        if run == _FEWEST_ROWS:
            return True
    return False


def split_tables(text: str) -> Iterator[str | TextTable]:
    """The text in order, as stretches of ordinary text and tables. Ordinary documents come back whole, and quickly."""
    if not looks_tabular(text):
        yield text
        return
    lines, done = text.split("\n"), 0
    labels = label_lines(lines)
    for start, end in _extents(labels):
        table = TextTable()
        for line, label in zip(map(str.expandtabs, lines[start:end]), labels[start:end], strict=True):
            if label == Line.TITLE:
                table.title.append(line)
            elif label == Line.HEADER:
                table.headers.append(line)
            elif line.strip():
                table.body.append((line, label))
        data = [line for line, label in table.body if label == Line.DATA]
        if len(data) > 1 and max(map(len, lines[start:end])) <= WIDEST and len(_columns(data)) > 1:
            yield "\n".join(lines[done:start])
            yield table
            done = end
    yield "\n".join(lines[done:])


def label_lines(lines: Sequence[str]) -> list[str]:
    chain = _chain()
    path = chain.best_path(observe_lines(lines, np.arange(len(lines)), np.array([0, len(lines)])))
    names = [*chain.states.labels, Line.OTHER]
    return [names[label] for label in chain.states.label_of[path].tolist()]


@cache
def _chain() -> Chain:
    return required_chain(load_model(REPORT_MODEL).chain)


def _extents(labels: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A table runs from its title down to its last row, and ends where a new title or header begins."""
    start, has_rows = 0, False
    for number, label in enumerate([*labels, Line.OTHER]):
        is_outside = label in (Line.OTHER, Line.FOOTNOTE)
        if is_outside or (has_rows and label in (Line.TITLE, Line.HEADER)):
            if has_rows:
                yield start, number
            start, has_rows = number + is_outside, False
        has_rows |= label == Line.DATA


def _columns(lines: Sequence[str]) -> Ints:
    """Where each column's text starts and ends. Columns part where no row has text and most have a gap."""
    width = max(map(len, lines)) + 2
    inked, parted = np.zeros(width, np.int64), np.zeros(width, np.int64)
    for line in lines:
        gaps = np.zeros(width, bool)
        for gap in CELL_GAP.finditer(line.ljust(width)):
            gaps[gap.start() : gap.end()] = True
        inked += ~gaps & (np.array(list(line.ljust(width))) != " ")
        parted += gaps
    is_open = (inked == 0) & (2 * parted >= len(lines))
    return np.flatnonzero(np.diff(is_open, prepend=True, append=True)).reshape(-1, 2)


def _header_cells(lines: Sequence[str], columns: Ints) -> list[str]:
    """A heading belongs to the columns between its bars, or else to the nearest. A column's are read downwards."""
    parts: list[list[str]] = [[] for _ in columns]
    middles = columns.mean(axis=1)
    for line in lines:
        for cell in _BETWEEN_BARS.finditer(RULE.sub(lambda rule: " " * len(rule[0]), line)):
            headings = list(_HEADING.finditer(cell[0]))
            below = np.flatnonzero((middles >= cell.start()) & (middles <= cell.end()))
            for heading in headings:
                middle = cell.start() + sum(heading.span()) / 2
                nearest = np.maximum(columns[:, 0] - middle, middle - columns[:, 1]).argmin()
                for column in below if len(headings) == 1 and len(below) and cell[0] != line else [nearest]:
                    parts[column].append(_tidy(heading[0]))
    return [" ".join(filter(None, part)) for part in parts]


def _tidy(cell: str) -> str:
    text = " ".join(CELL_GAP.sub(" ", RULE.sub("  ", cell)).split()).removesuffix(" .").strip(":+")
    return _FOOTNOTE_MARKS.sub("", text.strip())
