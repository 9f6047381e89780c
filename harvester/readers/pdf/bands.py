"""Finds the rows between two rules of a table, since many tables are ruled only every few rows, or under the header."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from harvester.readers.pdf.lines import Line, find_lines, had_room, is_figure
from harvester.readers.pdf.words import Word

_LEAST_WORDED_ROWS = 3  # two short lines beside two others are as likely to be one row


def split_band(cells: dict[int, list[Word]], edges: dict[int, float]) -> list[dict[int, list[Word]]]:
    """Divide the words of each column among rows. `edges` are the columns' right edges."""
    lines = {column: _whole_lines(words) for column, words in cells.items()}
    first, *others = (lines[column] for column in sorted(lines))
    keys = [own for column, own in lines.items() if _are_entries(own, edges[column])]
    starts = next(
        (key for key in sorted(keys, key=len, reverse=True) if _starts_rows(key, first, others)),
        None,
    )
    if starts is None:
        return [cells]
    tops = [line.baseline - 0.7 * line.size for line in starts[1:]]
    rows: list[dict[int, list[Word]]] = [{} for _ in starts]
    for column, words in cells.items():
        for word in words:
            rows[bisect_right(tops, word.baseline)].setdefault(column, []).append(word)
    return rows


def _whole_lines(words: list[Word]) -> list[Line]:
    """A cell's lines from the top, not divided at wide gaps."""
    lines: list[Line] = []
    for line in sorted(find_lines(words), key=lambda line: line.baseline):
        if lines and line.baseline - lines[-1].baseline < 0.6 * max(line.size, lines[-1].size):
            lines[-1] = Line(lines[-1].words + line.words, lines[-1].has_bullet)
        else:
            lines.append(line)
    return lines


def _are_entries(lines: list[Line], edge: float) -> bool:
    """Whether each line is a value of its own: a figure, or words that were not merely wrapped."""
    if len(lines) < 2 or any(line.has_bullet for line in lines):
        return False
    if all(map(is_figure, lines)):
        return True
    ended = sum(had_room(above.words[-1], below.words[0], edge) for above, below in pairwise(lines))
    return len(lines) >= _LEAST_WORDED_ROWS and ended > (len(lines) - 1) / 2 and not any(map(_runs_on, pairwise(lines)))


def _runs_on(pair: tuple[Line, Line]) -> bool:
    above, below = (line.words for line in pair)
    is_cut = len(above[-1].text) > 1 and above[-1].text.endswith(("-", ","))
    return is_cut or (below[0].text[0].islower() and above[0].text[0].isupper())


def _starts_rows(key: list[Line], first: list[Line], others: Sequence[list[Line]]) -> bool:
    """Whether the first column, and at least half of the others, have something new beside each of these lines."""
    beside = _level_with(key, first)
    if len(beside) < len(key) or any(map(_runs_on, pairwise(beside))):
        return False
    aligned = sum(len(_level_with(key, column)) >= max(2, 0.6 * len(key)) for column in others)
    return aligned >= max(1, len(others) / 2)


def _level_with(key: list[Line], column: list[Line]) -> list[Line]:
    baselines = [line.baseline for line in key]
    return [
        line
        for line in column
        if (at := bisect_right(baselines, line.baseline + line.size / 4))
        and line.baseline - baselines[at - 1] < line.size / 4
    ]
