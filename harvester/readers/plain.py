"""Plain text to a Document: rejoins hard-wrapped prose, and finds headings, bullets and columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from harvester.model.document import Document, Layout, Role, Siblings, Table
from harvester.readers.decoding import without_terminal_codes
from harvester.sequence.tables import TextTable, split_tables

_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*\n)+")
_BULLET = re.compile(r"(\s*)(?:[*+•·▪◦–-]|o(?= [A-Z0-9])|\(?\d{1,3}[.)])\s+(?=\S)")
_COLUMN_GAP = re.compile(r"\t| {3,}| \| ")
_NARROW_GAP = re.compile(r"(?<=[^\s.])\s{2,}(?=\S)")
_SENTENCE_ENDS = (".", "!", "?", '."', ".”", "。")
_NARROWEST_WRAP = 40
_WIDEST_NAME = 24
_LONGEST_HEADING = 100


def parse_plain(text: str, source: str, title: str = "") -> Document:
    text = without_terminal_codes(text)
    document = Document(source, markup=text)
    if title:
        document.add(title, Role.TITLE)
    # Lines are judged by their width, to which an accent that is saved apart from its letter adds nothing.
    blocks = list(_blocks("\n".join(unicodedata.normalize("NFC", text).splitlines())))
    headings: list[int] = []
    lists = _Lists(document)
    for block in blocks:
        if isinstance(block, TextTable):
            lists.close()
            block.add_to(document)
            continue
        lines = block.split("\n")
        if len(lines) == 1 and len(blocks) > 1 and _is_heading(block):
            lists.close()
            if document.passages or not block.lstrip().startswith("#") or " " in block.strip():
                headings.append(document.add(block.strip(), Role.HEADING if document.passages else Role.TITLE))
        else:
            _add_block(document, lines, lists)
    headings = [number for number in headings if document.passages[number].role == Role.HEADING]
    document.siblings.append(Siblings(Layout.PATH, headings))
    document.siblings = [siblings for siblings in document.siblings if len(siblings.members) > 1]
    return document


def _blocks(text: str) -> Iterator[str | TextTable]:
    for part in split_tables(text):
        if isinstance(part, TextTable):
            yield part
        else:
            yield from (block.rstrip().lstrip("\n") for block in _BLANK_LINES.split(part) if block.strip())


class _Lists:
    """The bullet lists that are open, one for each depth of indentation."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._open: dict[int, Siblings] = {}

    def add(self, text: str, depth: int) -> None:
        self._open = {level: siblings for level, siblings in self._open.items() if level <= depth}
        if depth not in self._open:
            self._open[depth] = Siblings(Layout.LIST, [], len(self._document.passages) - 1)
            self._document.siblings.append(self._open[depth])
        self._open[depth].members.append(self._document.add(text, Role.ITEM))

    def close(self) -> None:
        self._open = {}


def _is_heading(line: str) -> bool:
    text = line.strip()
    return len(text) <= _LONGEST_HEADING and not text.endswith((*_SENTENCE_ENDS, ":", ",")) and not _BULLET.match(line)


def _add_block(document: Document, lines: list[str], lists: _Lists) -> None:
    rows: list[int] = []
    for depth, text in _unwrap(lines):
        if depth is not None:
            lists.add(text, depth)
            continue
        lists.close()
        is_sentence = text.endswith(":") or (
            text.endswith(_SENTENCE_ENDS) and not (text.istitle() and len(text) <= _WIDEST_NAME)
        )
        if len(lines) == 1 or len(text) > 2 * _LONGEST_HEADING or is_sentence:
            document.add(text)
        else:
            rows.append(document.add(text, Role.LINE))
    if len(rows) > 1 and not _split_columns(document, rows):
        _split_ragged(document, rows)


def _unwrap(lines: list[str]) -> Iterator[tuple[int | None, str]]:
    """Join each line to the one before if that one was full. Yields a bullet's depth, or None, and the text."""
    width = max(map(len, lines))
    wrapped = width > _WIDEST_NAME and _is_wrapped(lines, width)
    ends_sentence = lines[-1].endswith(_SENTENCE_ENDS)
    depth: int | None = None
    parts: list[str] = []
    previous = ""
    for line in lines:
        text = line.strip()
        bullet = None if text[:2].isalpha() else _BULLET.match(line)
        if bullet and wrapped and depth is None and parts and _was_full(previous, text, width) and text[0] != "*":
            bullet = bullet if previous.endswith((":", *_SENTENCE_ENDS)) else None  # a dash or number in a sentence
        if bullet or not parts:
            continues = False
        elif depth is not None:
            continues = _indent(line) > depth
        elif previous.endswith(_SENTENCE_ENDS) and _indent(line) > _indent(previous):
            continues = False  # a new paragraph
        else:
            # A first line is short where a dateline or a drop capital has been taken off it.
            is_prose = ends_sentence or (wrapped and previous == lines[0] and not _COLUMN_GAP.search(parts[0]))
            mid_sentence = is_prose and text[:1].islower() and previous.count(" ") > 2
            continues = mid_sentence or (wrapped and _was_full(previous, text, width))
        if not continues:
            if parts:
                yield depth, " ".join(parts)
            depth, parts = bullet.end() - 2 if bullet else None, []
        parts.append(line[bullet.end() :] if bullet else text)
        previous = line.rstrip()
    yield depth, " ".join(parts)


def _is_wrapped(lines: list[str], width: int) -> bool:
    """Whether these lines are prose that was folded, rather than rows."""
    if len(lines) < 4 and any(line.rstrip().endswith((*_SENTENCE_ENDS, ":")) for line in lines[-2:]):
        return True
    short = 0.75 * width
    full = len([line for line in lines[:-1] if len(line) > short or line.endswith(_SENTENCE_ENDS)])
    if width < _NARROWEST_WRAP:
        return lines[-1].rstrip().endswith(_SENTENCE_ENDS) and full >= 0.6 * (len(lines) - 1)
    return full >= 0.6 * (len(lines) - 1) and (len(lines) < 4 or len(set(map(_indent, lines))) <= 3)


def _was_full(previous: str, text: str, width: int) -> bool:
    """Whether the first word of `text` would hardly have fitted on the line before."""
    is_full = len(previous) + 1 + len(text.partition(" ")[0]) > 0.7 * width
    inner = previous.lstrip()
    return is_full and "   " not in inner and "\t" not in inner and " | " not in inner  # else it is a row


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _split_columns(document: Document, rows: list[int]) -> bool:
    """Turn the last passages into a table, if nearly all have the same number of spaced-out fields."""
    if rows[0] + len(rows) != len(document.passages) or len(rows) < 3:
        return False
    fields = [_COLUMN_GAP.split(document.passages[row].text) for row in rows]
    columns = len(fields[len(fields) // 2])
    if columns < 2 or sum(len(row) == columns for row in fields) < 0.8 * len(rows):
        return False
    del document.passages[rows[0] :]
    cells = [[[document.add(text, Role.CELL)] if text.strip() else [] for text in row] for row in fields]
    document.tables.append(Table(cells))
    return True


def _split_ragged(document: Document, rows: list[int]) -> None:
    """Rows whose columns have mostly run together. A double space still ends the first, unless prose follows."""
    if rows[0] + len(rows) != len(document.passages):
        document.siblings.append(Siblings(Layout.LINES, rows, rows[0] - 1))
        return
    texts = [passage.text for passage in document.passages[rows[0] :]]
    del document.passages[rows[0] :]
    columns: list[list[int]] = [[], []]
    for text in texts:
        for column, field in zip(columns, _NARROW_GAP.split(text, maxsplit=1), strict=False):
            column.append(document.add(field, Role.LINE))
    document.siblings.extend(Siblings(Layout.LINES, column, rows[0] - 1) for column in columns)
