"""Words to lines, and lines to paragraphs, by where they stand."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from harvester.readers.pdf.inline import SENTENCE_END, is_raised, starts_line
from harvester.readers.pdf.words import Box, Word

BULLET = re.compile(r"[•·▪◦‣●○■□◆►➢✓*–\-\uf000-\uf0ff]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|\d{1,3}\.|\[\d{1,3}\]")
_FIGURE = re.compile(r"[-+−–$€£<>~]?\d[\d.,:/ ]*+[%€*]?|[-–—]")
_PROSE_LETTERS = 28  # in a line; fewer make a cell or a name
_MOST_COLUMNS = 3
_NEIGHBOURS = 40


@dataclass(slots=True)
class Line:
    words: list[Word]
    has_bullet: bool = False
    left: float = field(init=False)
    right: float = field(init=False)
    baseline: float = field(init=False)
    size: float = field(init=False)
    letters: int = field(init=False)

    def __post_init__(self) -> None:
        main = max(self.words, key=lambda word: word.style.size)
        self.baseline, self.size = main.baseline, main.style.size
        self.left, self.right = min(word.left for word in self.words), max(word.right for word in self.words)
        self.letters = sum(len(word.text) for word in self.words)


@dataclass(slots=True)
class Paragraph:
    lines: list[Line]
    is_listed: bool = False  # one of several short lines, each ended on purpose

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def box(self) -> Box:
        left, right = min(line.left for line in self.lines), max(line.right for line in self.lines)
        return left, self.lines[0].baseline - 0.8 * self.size, right, self.lines[-1].baseline + 0.2 * self.size

    @property
    def is_prose(self) -> bool:
        return _is_prose(self.lines)

    @property
    def is_finished(self) -> bool:
        words = self.lines[-1].words
        has_note = len(words) > 1 and is_raised(words[-2], words[-1])
        return SENTENCE_END.search(words[-2 if has_note else -1].text) is not None


def had_room(last: Word, first: Word, edge: float) -> bool:
    """Whether the first word of a line would have fitted after the last word of the line before."""
    width = first.right - first.left
    return last.right + 0.5 * last.style.size + (min(width, first.style.size) if _is_unspaced(first) else width) < edge


def is_figure(line: Line) -> bool:
    return _FIGURE.fullmatch(" ".join(word.text for word in line.words)) is not None


def _is_unspaced(word: Word) -> bool:
    return word.text[0] >= "\u2e80"


def _is_prose(lines: Sequence[Line]) -> bool:
    longest = max(lines, key=lambda line: line.right - line.left)
    return len(lines) > 1 and (longest.letters >= _PROSE_LETTERS or longest.right - longest.left > 14 * longest.size)


def find_lines(words: Sequence[Word], dots: Sequence[Box] = ()) -> list[Line]:
    """Split words into lines, and those again at gaps between columns. `dots` are drawn bullets."""
    has_spaces = sum(word.gap == " " for word in words) > len(words) / 20
    runs = [(run, _wide_gaps(run, has_spaces)) for run in _runs(words)]
    column_starts = {round(run[at].left, 1) for run, gaps in runs for at in (0, *gaps)} if has_spaces else set()
    dots = sorted(dots, key=lambda dot: dot[3])
    lines = []
    for run, gaps in runs:
        # A column's widest cell leaves a gap no wider than a space, but the next cell starts where the others do.
        gaps |= {at for at, word in enumerate(run) if word.gap == "\t" and round(word.left, 1) in column_starts}
        has_bullet = len(run) > 1 and bool(run[1].gap) and BULLET.fullmatch(run[0].text) is not None
        if has_bullet and len(gaps - {0, 1}) == 0:
            gaps.discard(1)
        for start, end in pairwise(sorted({0, *gaps, len(run)})):
            is_marked = has_bullet and start == 0 and end > 1
            lines.append(Line(run[start:end], is_marked or _follows_dot(run[start], dots)))
    return lines


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    start = 0
    for at, (previous, word) in enumerate(pairwise(words), 1):
        far_left = word.right < previous.left - 2 * word.style.size  # right-to-left script steps back less
        if starts_line(previous, word) or far_left or word.style.turns != previous.style.turns:
            yield list(words[start:at])
            start = at
    if words:
        yield list(words[start:])


def _wide_gaps(run: list[Word], has_spaces: bool) -> set[int]:
    """The positions of the words that start a new column. Where spaces are characters, a gap without one is telling."""
    gaps = [(word.left - previous.right) / word.style.size for previous, word in pairwise(run)]
    spaces = sorted(gap for gap in gaps if gap > 0.1)
    stretched = 2 * spaces[len(spaces) // 4] if len(spaces) > 2 else 0  # as in a justified line
    widest = min(max(0.75, stretched), 2.0)
    return {at for at, gap in enumerate(gaps, 1) if gap > (0.4 if has_spaces and run[at].gap == "\t" else widest)}


def _follows_dot(word: Word, dots: Sequence[Box]) -> bool:
    size = word.style.size
    start = bisect_left(dots, word.baseline - size / 2, key=lambda dot: dot[3])
    near = dots[start : start + _NEIGHBOURS]
    return any(dot[3] < word.baseline + size / 8 and 0 < word.left - dot[2] < 2.5 * size for dot in near)


def find_paragraphs(lines: list[Line], edge: float) -> list[Paragraph]:
    """Join lines into paragraphs, in reading order. No line could have run past `edge`."""
    by_height = sorted(lines, key=lambda line: line.baseline)
    paragraphs: list[Paragraph] = []
    for block in _blocks(lines):
        is_prose = _is_prose(block)
        right = max(line.right for line in block)
        is_column = is_prose and sum(line.right > right - 4 * line.size for line in block) > 1
        start = len(paragraphs)
        paragraphs.append(Paragraph([block[0]]))
        for above, line in pairwise(block):
            limit = _next_obstacle(above, by_height, edge)
            is_row = not is_prose and _has_figure(above, by_height) and _has_figure(line, by_height)
            if is_row or _starts_paragraph(above, line, min(right, limit) if is_column else limit - 2 * above.size):
                paragraphs.append(Paragraph([]))
            paragraphs[-1].lines.append(line)
        short = [paragraph for paragraph in paragraphs[start:] if _could_be_name(paragraph)]
        if len(short) > max(2, len(block) / 2):
            for paragraph in short:
                paragraph.is_listed = True
    return paragraphs


def _could_be_name(paragraph: Paragraph) -> bool:
    line = paragraph.lines[0]
    return (
        len(paragraph.lines) == 1
        and not line.has_bullet
        and not line.words[-1].text.endswith(":")
        and line.letters < 2 * _PROSE_LETTERS
    )


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Stack each line under the one drawn before it or, where columns are drawn row by row, an earlier one."""
    blocks: list[list[Line]] = []
    latest: list[Line] = []
    recent: deque[list[Line]] = deque(maxlen=_MOST_COLUMNS)  # the blocks of the last few lines
    interleaved = 0
    for line in lines:
        if not (latest and _is_under(latest, line)):
            columns = (block for block in recent if _continues_column(block, line))
            latest = next(columns, [])
            interleaved += bool(latest)
            if not latest:
                blocks.append(latest)
        latest.append(line)
        recent.append(latest)
    return _by_column(blocks) if interleaved > len(lines) / 4 else blocks


def _is_under(block: list[Line], line: Line) -> bool:
    above = block[-1]
    step = line.baseline - above.baseline
    # Double spacing counts only between long lines, and a step wider than the block's own ends it.
    widest = 2.4 if above.letters > 2 * _PROSE_LETTERS and not Paragraph([above]).is_finished else 1.65
    usual = above.baseline - block[-2].baseline if len(block) > 1 else step
    is_close = 0.7 * line.size < step < min(widest * line.size, usual + 0.4 * line.size)
    overlaps = line.left < above.right and above.left < line.right
    return is_close and overlaps and abs(line.size - above.size) < 0.1 * line.size


def _continues_column(block: list[Line], line: Line) -> bool:
    above = block[-1]
    is_text = above.letters >= _PROSE_LETTERS and len(above.words) > 4 and not Paragraph([above]).is_finished
    return is_text and (line.words[0].text[0].islower() or len(block) > 1) and _is_under(block, line)


def _by_column(blocks: list[list[Line]]) -> list[list[Line]]:
    """Order blocks column by column, within each stretch that no block spans."""
    starts = [block[0].left for block in blocks if _is_prose(block)]
    keyed, stretch = [], 0
    for block in blocks:
        left, _, right, _ = Paragraph(block).box
        margin = 4 * block[0].size
        spans = any(left + margin < start < right for start in starts)
        column = min((start for start in starts if abs(start - left) < margin), default=left)
        keyed.append(((stretch + spans, column), block))
        stretch += 2 * spans
    return [block for _, block in sorted(keyed, key=lambda pair: pair[0])]


def _next_obstacle(line: Line, by_height: list[Line], edge: float) -> float:
    start = bisect_left(by_height, line.baseline - 1.5 * line.size, key=lambda other: other.baseline)
    level = (
        other for other in by_height[start : start + _NEIGHBOURS] if other.baseline < line.baseline + 2 * line.size
    )
    return min((other.left for other in level if other.left >= line.right), default=edge + 2 * line.size)


def _has_figure(line: Line, by_height: list[Line]) -> bool:
    """Whether it is a figure or has one to its right, as in a table that is drawn column by column."""
    start = bisect_left(by_height, line.baseline - 1, key=lambda other: other.baseline)
    level = takewhile(lambda other: other.baseline < line.baseline + 1, by_height[start : start + _NEIGHBOURS])
    return any(other.left >= line.left and is_figure(other) for other in level)


def _starts_paragraph(above: Line, line: Line, edge: float) -> bool:
    last, first = above.words[-1], line.words[0]
    is_finished = Paragraph([above]).is_finished
    if line.has_bullet and (
        above.has_bullet or is_finished or last.text.endswith(":") or first.text[0] not in "0123456789(-–"
    ):
        return True
    if last.text.endswith("-") or (first.text[0].islower() and above.letters >= _PROSE_LETTERS and not is_finished):
        return False
    if _is_bold(above) != _is_bold(line) and above.letters < 2 * _PROSE_LETTERS and not first.text[0].islower():
        return True
    is_indented = is_finished and not above.has_bullet and 0.7 * line.size < line.left - above.left < 4 * line.size
    return is_indented or had_room(last, first, edge)


def _is_bold(line: Line) -> bool:
    return all(word.style.bold for word in line.words)
