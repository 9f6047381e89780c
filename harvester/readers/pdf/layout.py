"""Reads an untagged PDF by its layout: running headers, columns, headings, lists and tables."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from harvester.readers.pdf.drawings import Drawings
from harvester.readers.pdf.inline import InlineWriter
from harvester.readers.pdf.lines import BULLET, Line, Paragraph, find_lines, find_paragraphs
from harvester.readers.pdf.tables import PageTable, take_aligned_tables, take_ruled_tables
from harvester.readers.pdf.words import Word

Block = Paragraph | PageTable

_PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?(?:#|[ivx]{1,6})(?:\W*(?:of|/)\W*#)?\W*", re.I)
_MARGIN = 0.12  # of a page's height
_RAGGED = 36  # points, by which margins may differ
_LARGE = 1.12  # times the size of the body text
_MOST_INTERRUPTIONS = 4
_LONGEST_HEADING = 20  # words


class Page(NamedTuple):
    words: list[Word]
    drawings: Drawings
    left: float
    top: float
    right: float
    bottom: float


def pages_to_html(pages: Sequence[Page], writer: InlineWriter) -> str:
    sizes = Counter(word.style.size for page in pages for word in page.words)
    body_size = sizes.most_common(1)[0][0]
    blocks: list[Block] = []
    for page in _without_running_text(pages, body_size):
        _extend(blocks, list(_find_blocks(page)))
    return _Flow(writer, body_size).write(_rejoined(blocks, body_size))


def _without_running_text(pages: Sequence[Page], body_size: float) -> Iterator[Page]:
    """Drop page numbers, and lines in the margins that other pages repeat at the same height."""
    margins = [[(_pattern(line), line) for line in _margin_lines(page)] for page in pages]
    pages_with = Counter(key for lines in margins for key in {(text, line.baseline // 4) for text, line in lines})
    for page, lines in zip(pages, margins, strict=True):
        dropped: set[int] = set()
        for text, line in lines:
            repeats = sum(pages_with[text, line.baseline // 4 + shift] for shift in (-1, 0, 1))
            if (repeats > 1 and (repeats > 2 or line.size < 1.15 * body_size)) or _PAGE_NUMBER.fullmatch(text):
                dropped.update(map(id, line.words))
        yield page._replace(words=[word for word in page.words if id(word) not in dropped])


def _margin_lines(page: Page) -> Iterator[Line]:
    """The lines near the top or bottom that stand apart from the body, as a table's first row does not."""
    margin = _MARGIN * (page.bottom - page.top)
    for inward, edge in ((1, page.top), (-1, page.bottom)):
        near = [word for word in page.words if inward * (word.baseline - edge) < 2 * margin]
        lines = sorted(find_lines(near), key=lambda line: inward * line.baseline)
        for at, line in enumerate(lines):
            if inward * (line.baseline - edge) > margin or abs(line.baseline - lines[0].baseline) > 3 * line.size:
                break
            if at + 1 == len(lines) or abs(lines[at + 1].baseline - line.baseline) > 1.6 * line.size:
                yield from () if _are_rows(lines, at + 1) else lines[: at + 1]
                break


def _are_rows(lines: list[Line], gap: int) -> bool:
    """Whether the lines on both sides of a gap are cells of one table."""
    if gap == len(lines) or abs(lines[gap].baseline - lines[gap - 1].baseline) > 3 * lines[gap].size:
        return False
    outer, inner = (
        sorted((line.left, line.right, line.size) for line in lines if abs(line.baseline - side.baseline) < 1)
        for side in lines[gap - 1 : gap + 1]
    )
    pairs = zip(outer, inner, strict=False)
    return len(outer) == len(inner) > 1 and all(a[0] < b[1] and b[0] < a[1] and a[2] >= b[2] for a, b in pairs)


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "#", " ".join(word.text for word in line.words))


def _find_blocks(page: Page) -> Iterator[Block]:
    if not page.words:
        return
    # A page of short lines has no line that shows its right margin, so mirror the left one.
    margin = min(min(word.left for word in page.words) - page.left, (page.right - page.left) / 4)
    edge = max(max(word.right for word in page.words), page.right - margin - _RAGGED)
    items = take_ruled_tables(page.words, page.drawings)
    for _, alike in groupby(items, key=type):
        run = list(alike)
        words = [item for item in run if isinstance(item, Word)]
        yield from (item for item in run if isinstance(item, PageTable))
        yield from take_aligned_tables(find_paragraphs(find_lines(words, page.drawings.dots), edge))


def _extend(blocks: list[Block], more: list[Block]) -> None:
    """Add a page's blocks. A table that runs over from the last page is joined."""
    above, below = blocks[-1] if blocks else None, more[0] if more else None
    if isinstance(above, PageTable) and isinstance(below, PageTable) and above.absorb(below):
        del more[0]
    blocks += more


def _rejoined(blocks: list[Block], body_size: float) -> list[Block]:
    """Join the halves of each paragraph that a column or page cut, past any notes and captions between them."""
    joined: list[Block] = []
    cut: deque[Paragraph] = deque(maxlen=_MOST_INTERRUPTIONS)
    for block in blocks:
        if isinstance(block, PageTable):
            joined.append(block)
            continue
        heads = [head for head in cut if _goes_on(head, block, is_next=head is joined[-1])]
        if heads:
            head = max(reversed(heads), key=lambda head: head.is_prose)
            head.lines += block.lines
            cut.clear()
            block = head
        else:
            joined.append(block)
        if block.size > _LARGE * body_size or (block.is_finished and block.size > 0.95 * body_size and block.is_prose):
            cut.clear()
        elif block.lines[-1].letters > 20 and not block.is_listed and not block.is_finished:
            cut.append(block)
    return joined


def _goes_on(head: Paragraph, tail: Paragraph, is_next: bool) -> bool:
    last, first = head.lines[-1], tail.lines[0]
    turned = first.words[0].page - last.words[0].page
    if first.has_bullet or turned > 1 or abs(head.size - tail.size) > 0.05 * head.size:
        return False
    has_moved = turned or first.baseline < last.baseline
    if first.words[0].text[0].islower():
        return bool(has_moved) or (is_next and head.is_prose and abs(first.left - last.left) < 2 * first.size)
    above = head.lines[-2] if len(head.lines) > 1 else first
    was_full = last.right - last.left > 0.85 * (above.right - above.left) and (head.is_prose or tail.is_prose)
    return bool(has_moved) and was_full and not first.words[0].style.bold


class _Flow:
    """Writes blocks as HTML, telling headings by their size and nesting lists by their indents."""

    def __init__(self, writer: InlineWriter, body_size: float) -> None:
        self._writer = writer
        self._body_size = body_size

    def write(self, blocks: Sequence[Block], in_cell: bool = False) -> str:
        sizes = sorted({block.size for block in blocks if isinstance(block, Paragraph) and self._is_large(block)})
        levels = defaultdict(lambda: 6, {size: min(level, 5) for level, size in enumerate(reversed(sizes), 1)})
        html = []
        for kind, run in groupby(blocks, key=lambda block: self._kind(block, in_cell)):
            alike = list(run)
            paragraphs = [block for block in alike if isinstance(block, Paragraph)]
            html += [self._table(block) for block in alike if isinstance(block, PageTable)]
            if kind == "item":
                html.append(self._list(paragraphs))
                continue
            for paragraph in paragraphs:
                tag = f"h{levels[paragraph.size]}" if kind == "heading" else "p"
                html.append(f"<{tag}>{self._writer.write(paragraph.words)}</{tag}>" + ("" if in_cell else "\n"))
        return "".join(html)

    def _is_large(self, paragraph: Paragraph) -> bool:
        return paragraph.size > _LARGE * self._body_size

    def _kind(self, block: Block, in_cell: bool) -> str:
        if isinstance(block, PageTable):
            return "table"
        words = block.words
        stands_out = self._is_large(block) or (not block.lines[0].has_bullet and all(word.style.bold for word in words))
        if stands_out and not in_cell and len(words) <= _LONGEST_HEADING and not block.is_finished:
            return "heading"
        return "item" if block.lines[0].has_bullet or (block.is_listed and not in_cell) else "text"

    def _list(self, items: list[Paragraph]) -> str:
        html: list[str] = []
        indents: list[float] = []
        for item in items:
            words = item.words
            if len(words) > 1 and item.lines[0].has_bullet and BULLET.fullmatch(words[0].text):
                del words[0]
            left = words[0].left
            while len(indents) > 1 and left < indents[-1] - item.size:
                indents.pop()
                html.append("</li></ul>")
            # A long step to the right is the next column, not a deeper level.
            if not indents or (item.lines[0].has_bullet and item.size < left - indents[-1] < 5 * item.size):
                indents.append(left)
                html.append("<ul><li>")
            else:
                indents[-1] = left
                html.append("</li>\n<li>")
            html.append(self._writer.write(words))
        return "".join(html) + "</li></ul>\n" * len(indents)

    def _table(self, table: PageTable) -> str:
        html = ["<table>"]
        for number, row in enumerate(table.rows):
            is_header = number == 0 and all(word.style.bold for cell in row for part in cell for word in part.words)
            tag = "th" if is_header else "td"
            html += ["<tr>", *(f"<{tag}>{self.write(cell, in_cell=True)}</{tag}>" for cell in row), "</tr>\n"]
        return "".join(html) + "</table>\n"
