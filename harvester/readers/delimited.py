"""Splits CSV, TSV and one-a-line text into rows, whatever the separator."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile

from harvester.readers.headings import is_known_heading

_DELIMITERS = "\t;|,"  # the less likely a mark is within a cell, the sooner it wins a tie
_DECLARATION = re.compile(r'"?sep=([^"\n])"?\s*', re.I)
_NUMBER = re.compile(r"\s*[\d.,]+%?\s*")
_QUOTED_START = r' *"[^"]*+(?:""[^"]*+)*+'
_MOST_LINES_IN_CELL = 2000
MOST_TITLE_ROWS = 30


def declared_delimiter(line: str) -> str | None:
    """The separator that Excel's `sep=;` line names."""
    declaration = _DECLARATION.fullmatch(line)
    return declaration[1] if declaration else None


def find_delimiter(sample: Sequence[str], named_as_table: bool) -> str:
    """Choose the separator that makes a table of these lines. One name a line is a table with tabs."""
    best, best_score = "\t", (False, 0.0)
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in sample):
            rows = [cells for cells, _ in split_rows(sample, delimiter) if not is_comment(cells) and any(cells)]
            if (score := _score(rows, named_as_table or delimiter == "\t")) > best_score:
                best, best_score = delimiter, score
    return best


def _score(rows: list[list[str]], expected: bool) -> tuple[bool, float]:
    """Whether these rows have a header, and the share of them that have the usual width."""
    body = list(dropwhile(lambda cells: len(cells) < 2, rows))
    titles = len(rows) - len(body)
    wide = [cells for cells in body if len(cells) > 1]
    headed = any(is_known_heading(cell) for cells in wide[:MOST_TITLE_ROWS] for cell in cells)
    counted = sum(any(_NUMBER.fullmatch(cell) for cell in cells[1:]) for cells in wide) > len(wide) / 2
    # "Korea, Republic of" is one name, unless the file says otherwise.
    spaced = sum(cells[1].startswith(" ") for cells in wide) > len(wide) / 2
    regular = titles <= MOST_TITLE_ROWS and len(wide) > titles / 2 and len(wide) >= len(body) / 2
    if not regular or not (headed or counted or (expected and not spaced)):
        return False, 0.0
    return headed, max(Counter(map(len, wide)).values()) / len(rows)


def is_comment(cells: Sequence[str]) -> bool:
    """Whether a row is a `# remark`, as against a `#hashtag`."""
    return bool(cells) and cells[0][:2] in ("#", "# ", "##", "#-") and not any(cells[1:])


def split_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Yield each row's cells and its text.

    Only lines with regular quoting go to `csv.reader`. A stray quotation mark stays in its cell and never swallows the
    rows after it: queries and names are full of them, and most logs are written with no quoting at all.
    """
    mark = re.escape(delimiter)
    field = re.compile(rf'(?:({_QUOTED_START})" *|([^{mark}]*))(?:({mark})|\Z)')
    ends_open = re.compile(rf'(?:(?>{_QUOTED_START}" *{mark}|(?! *")[^{mark}]*{mark}))*+{_QUOTED_START}')
    regular = re.compile(rf'(?:(?:(?:"[^"]*+")++|[^"\r\n{mark}]*+)(?:{mark}|\Z))*+')
    handed_over: list[str] = []
    regular_rows = csv.reader(iter(handed_over.pop, None), delimiter=delimiter)
    remaining = iter(lines)
    ahead: deque[str] = deque()
    while (line := ahead.popleft() if ahead else next(remaining, None)) is not None:
        text = line.removesuffix("\n")
        if '"' not in text:
            yield text.split(delimiter), text
        elif len(text) < csv.field_size_limit() and regular.fullmatch(text):
            handed_over.append(text)
            yield next(regular_rows), text
        else:
            if ends_open.fullmatch(text):
                text += _rest_of_row(remaining, ahead, delimiter, ends_open)
            yield list(_lenient_cells(text, field)), text


def _lenient_cells(text: str, field: re.Pattern[str]) -> Iterator[str]:
    for match in field.finditer(text):
        yield match[2] if match[1] is None else match[1].lstrip(" ")[1:].replace('""', '"')
        if not match[3]:
            return


def _rest_of_row(remaining: Iterator[str], ahead: deque[str], delimiter: str, ends_open: re.Pattern[str]) -> str:
    """Take the lines that complete an open quoted cell. If it never closes properly, leave them in `ahead`."""
    for count in range(_MOST_LINES_IN_CELL):
        if count == len(ahead):
            if (line := next(remaining, None)) is None:
                break
            ahead.append(line)
        text = ahead[count].removesuffix("\n")
        inside, closing, after = text.replace('""', "").partition('"')
        if (delimiter == "\t" and "\t" in inside) or (after.strip(" ") and after.lstrip(" ")[0] != delimiter):
            break
        if closing and not ends_open.fullmatch('"' + text):
            return "".join("\n" + ahead.popleft().removesuffix("\n") for _ in range(count + 1))
    return ""
