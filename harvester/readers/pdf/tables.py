"""Finds tables in an untagged page: by their rules, or else by cells that line up."""

from __future__ import annotations

import statistics
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from harvester.readers.pdf.bands import split_band
from harvester.readers.pdf.drawings import Drawings, Rule
from harvester.readers.pdf.lines import Paragraph, find_lines, find_paragraphs
from harvester.readers.pdf.words import Word

_SNAP = 3.0  # rules nearer than this are one
_MOST_RULES = 600
_LONGEST_CELL = 150  # words; a box with more frames running text

Cell = list[Paragraph]


@dataclass(slots=True)
class PageTable:
    rows: list[list[Cell]]  # a spanning cell stands in the first of its slots
    columns: list[tuple[float, float]]  # from left to right edge

    def absorb(self, rest: PageTable) -> bool:
        """Add the rows of a table on the next page, less a repeated header, if its columns stand under ours."""
        places = [_best_column(self.columns, column) for column in rest.columns]
        matched = len(set(places) - {None})
        if matched < max(2, 0.7 * len(rest.columns), 0.5 * len(self.columns)):
            return False
        repeats_header = _texts(rest.rows[0]) == _texts(self.rows[0])
        for row in rest.rows[1:] if repeats_header else rest.rows:
            cells: list[Cell] = [[] for _ in self.columns]
            for place, cell in zip(places, row, strict=True):
                if place is None:  # a column that was empty until now
                    cells.append(cell)
                else:
                    cells[place] += cell
            self.rows.append(cells)
        return True


def _texts(row: list[Cell]) -> list[str]:
    return [word.text for cell in row for paragraph in cell for word in paragraph.words]


def _best_column(columns: list[tuple[float, float]], extent: tuple[float, float]) -> int | None:
    return max(range(*_overlapped(columns, *extent)), key=lambda at: _overlap(columns[at], extent), default=None)


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    return min(one[1], other[1]) - max(one[0], other[0])


def take_ruled_tables(words: list[Word], drawings: Drawings) -> list[Word | PageTable]:
    """Replace the words of each ruled table by the table, at the place of its first word."""
    level, upright = _joined(_without_underlines(drawings.level, words)), _joined(drawings.upright)
    items: list[Word | PageTable] = list(words)
    if max(len(level), len(upright)) > _MOST_RULES:
        return items
    for grid in sorted((_Grid(*rules) for rules in _connected(level, upright)), key=lambda grid: grid.area):
        inside = {at: item for at, item in enumerate(items) if isinstance(item, Word) and grid.holds(item)}
        if table := grid.fill(inside.values(), drawings):
            items[min(inside)] = table
            items = [item for at, item in enumerate(items) if item is table or at not in inside]
    return items


def _without_underlines(rules: list[Rule], words: list[Word]) -> Iterator[Rule]:
    starts = defaultdict(list)
    for word in words:
        starts[word.baseline // _SNAP].append(word)
    for rule in rules:
        above = (word for band in (0, 1) for word in starts.get(rule.at // _SNAP - band, ()))
        if not any(
            abs(word.left - rule.start) < 0.5 and rule.at - word.baseline < word.style.size / 5 for word in above
        ):
            yield rule


def _joined(rules: Iterable[Rule]) -> list[Rule]:
    """Snap rules onto shared lines, and join those that meet end to end."""
    snapped, at = [], float("-inf")
    for rule in sorted(rules):
        at = at if rule.at - at <= _SNAP else rule.at
        snapped.append(rule._replace(at=at))
    joined: list[Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + _SNAP:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined


def _connected(level: list[Rule], upright: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Group the rules that touch one another."""
    groups: list[tuple[list[Rule], set[Rule]]] = []
    for rule in level:
        if crossed := {other for other in upright if _reaches(rule, other.at) and _reaches(other, rule.at)}:
            met = [group for group in groups if group[1] & crossed]
            groups = [group for group in groups if not group[1] & crossed]
            groups.append(([rule, *(r for rules, _ in met for r in rules)], crossed.union(*(s for _, s in met))))
    return ((rules, sorted(crossing)) for rules, crossing in groups)


def _reaches(rule: Rule, place: float) -> bool:
    return rule.start - _SNAP <= place <= rule.end + _SNAP


class _Axis:
    """The lines that divide a grid one way. Its outer ones may be undrawn, as where a page cuts a table."""

    def __init__(self, rules: list[Rule], crossing: list[Rule]) -> None:
        self._rules: dict[float, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._rules[rule.at].append(rule)
        drawn = sorted(self._rules)
        start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
        self.lines = [start] * (start < drawn[0] - 2 * _SNAP) + drawn + [end] * (end > drawn[-1] + 2 * _SNAP)

    def span(self, place: float, across: float) -> tuple[int, int]:
        """The lines that are drawn on either side of a point."""
        first = last = bisect_right(self.lines, place)
        first -= 1
        while first > 0 and not self._is_drawn(first, across):
            first -= 1
        while last < len(self.lines) - 1 and not self._is_drawn(last, across):
            last += 1
        return first, last

    def _is_drawn(self, line: int, across: float) -> bool:
        return any(rule.start <= across <= rule.end for rule in self._rules.get(self.lines[line], ()))


class _Grid:
    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self._rows, self._columns = _Axis(level, upright), _Axis(upright, level)
        xs, ys = self._columns.lines, self._rows.lines
        self.area = (xs[-1] - xs[0]) * (ys[-1] - ys[0])

    def holds(self, word: Word) -> bool:
        (x, y), xs, ys = _centre(word), self._columns.lines, self._rows.lines
        return xs[0] < x < xs[-1] and ys[0] < y < ys[-1]

    def fill(self, words: Iterable[Word], drawings: Drawings) -> PageTable | None:
        cells: dict[tuple[int, int], list[Word]] = defaultdict(list)
        edges = {}
        for word in words:
            x, y = _centre(word)
            column, end = self._columns.span(x, y)
            slot = self._rows.span(y, x)[0], column
            cells[slot].append(word)
            edges[slot] = self._columns.lines[end]
        if len({column for _, column in cells}) < 2 or statistics.median(map(len, cells.values())) > _LONGEST_CELL:
            return None
        columns = list(pairwise(self._columns.lines))
        rows = []
        for _, slots in groupby(sorted(cells), key=lambda slot: slot[0]):
            band = {slot[1]: slot for slot in slots}
            right = {column: edges[slot] - cells[slot][0].style.size / 2 for column, slot in band.items()}
            for row in split_band({column: cells[slot] for column, slot in band.items()}, right):
                rows.append(
                    [
                        find_paragraphs(find_lines(row[at], drawings.dots), right[at]) if at in row else []
                        for at in range(len(columns))
                    ]
                )
        return PageTable(rows, columns)


def _centre(word: Word) -> tuple[float, float]:
    return (word.left + word.right) / 2, word.baseline - word.style.size / 3


def take_aligned_tables(paragraphs: Sequence[Paragraph]) -> Iterator[Paragraph | PageTable]:
    """Replace each run of paragraphs that stand side by side, row after row, by a table."""
    run: list[list[Cell]] = []
    for row in _rows(paragraphs):
        if run and not _goes_on(run, row):
            yield from _table_or_paragraphs(run)
            run = []
        run.append(row)
    yield from _table_or_paragraphs(run)


def _rows(paragraphs: Sequence[Paragraph]) -> Iterator[list[Cell]]:
    """Tables are drawn row by row, so a row goes on while each paragraph is beside, or within, the last cell."""
    row: list[Cell] = []
    top = bottom = right = 0.0
    for paragraph in paragraphs:
        box = paragraph.box
        if row and box[0] >= right - 1 and box[1] < bottom and box[3] > top - 3 * paragraph.size:
            row.append([paragraph])
        elif (
            len(row) > 1
            and box[0] >= max(part.box[2] for part in row[-2])
            and 0 < box[3] - row[-1][-1].box[3] < 2 * (box[3] - box[1])
        ):
            row[-1].append(paragraph)
        else:
            if row:
                yield row
            row, top, bottom, right = [[paragraph]], box[1], box[3], box[2]
        top, bottom, right = min(top, box[1]), max(bottom, box[3]), max(right, box[2])
    if row:
        yield row


def _goes_on(run: list[list[Cell]], row: list[Cell]) -> bool:
    """A table may have a lone cell between its rows, but not two, nor a heading."""
    first = row[0][0]
    if len(run[-1]) == 1 and (len(row) == 1 or len(run) == 1):
        return False
    step = min(cell[0].box[1] for cell in row) - max(cell[-1].box[3] for cell in run[-1])
    return -30 * first.size < step < 3 * first.size and first.size < 1.1 * run[0][0][0].size


def _table_or_paragraphs(run: list[list[Cell]]) -> Iterator[Paragraph | PageTable]:
    rows = run[:-1] if run and len(run[-1]) == 1 else run
    full = [row for row in rows if len(row) > 1]
    is_text = sum(all(cell[0].is_prose for cell in row) for row in full) > len(full) / 2
    if len(full) > 1 and not is_text:
        yield _lay_out(rows)
        run = run[len(rows) :]
    yield from (paragraph for row in run for cell in row for paragraph in cell)


def _lay_out(rows: list[list[Cell]]) -> PageTable:
    """Let the fullest rows set the columns, and put each cell in the one that it overlaps most."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            left, right = _extent(cell)
            first, end = _overlapped(columns, left, right)
            if first == end:
                columns.insert(first, (left, right))
            elif first + 1 == end and len(row) > 1:
                columns[first] = min(left, columns[first][0]), max(right, columns[first][1])
    table = PageTable([], columns)
    for row in rows:
        table.rows.append([[] for _ in columns])
        for cell in row:
            table.rows[-1][_best_column(columns, _extent(cell)) or 0] += cell
    return table


def _extent(cell: Cell) -> tuple[float, float]:
    left, _, right, _ = cell[0].box
    return left, max(right, left + 0.1)


def _overlapped(columns: list[tuple[float, float]], left: float, right: float) -> tuple[int, int]:
    first = bisect_right(columns, left, key=lambda column: column[1])
    return first, bisect_left(columns, right, key=lambda column: column[0])
