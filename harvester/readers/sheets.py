"""Any file of rows (delimited text, a workbook, Parquet or JSON records) as sheets of text cells."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain, islice, zip_longest
from typing import TypeVar

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import mend, open_text, read_lines
from harvester.readers.delimited import MOST_TITLE_ROWS, declared_delimiter, find_delimiter, is_comment, split_rows
from harvester.readers.formats import format_of
from harvester.readers.headings import find_column, is_known_heading
from harvester.readers.limits import LARGEST_DOCUMENT, MEGABYTE, MOST_COLUMNS, too_large, too_many
from harvester.readers.packages import OLE_MAGIC
from harvester.readers.records import read_records

_FENCE = "```"
_SAMPLE_ROWS = 1000
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\1)*\d{3}(?=$|(?!\1)[.,]\d+$)")
_DECIMAL = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?", re.I)
_FIGURE = re.compile(r"[\W_]*\d[\d\W]*(?:[TZ][\d\W]*)*")
_FAILED_FIGURE = re.compile(r"nan|n/a|null|-?inf(?:inity)?|#[A-Z/0]+[!?]?|--?", re.I)
_TOTAL = re.compile(r"(?:(grand |sub-?)?totals?|sum|summe|gesamt)(\s?:.*)?", re.I)
_REMARK = re.compile(r"\([^\d()][^()]*\)|\[[^\d\[\]]+\]")
_UNITS = frozenset({"%", "€", "$", "£", "eur", "usd", "kg", "g", "t", "km", "m", "number", "integer", "int", "float"})
_LONGEST_NUMBER = 30

# A row's cells and, in a delimited file, its text without the line end. A plain tuple, since logs have millions.
Row = tuple[list[str], str | None]
_Item = TypeVar("_Item")


@dataclass(slots=True)
class Sheet:
    source: str
    sample: list[list[str]]  # the first rows' cells, stripped
    rows: Iterator[Row]  # every row, from the first
    delimiter: str | None = None  # None unless the file is delimited text
    encoding: str = "utf-8"
    has_header: bool = False  # known for certain, as with JSON's field names

    @property
    def is_commented(self) -> bool:
        return bool(self.sample) and is_comment(self.sample[0])

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.sample))

    def columns(self, start: int, header: list[str]) -> list[list[str]]:
        """The filled cells of each column, in the sampled rows from `start` on."""
        rows = self.body(start)
        return [column_of(rows, at) for at in range(min(max(map(len, [header, *rows])), MOST_COLUMNS))]

    def body(self, start: int) -> list[list[str]]:
        """The sampled rows from `start` on that hold something."""
        return [cells for cells in self.sample[start:] if any(cells) and not is_comment(cells)]


def read_sheets(part: Part, encoding: str | None) -> Iterator[Sheet]:
    """Yield a file's sheets: one, unless it is a workbook."""
    name = format_of(part) if part.head else "text"
    if part.suffix == ".xlsx" or (name == "spreadsheet" and part.head.startswith((OLE_MAGIC, b"PK\x03\x04"))):
        for title, rows in _read_workbook(part):
            yield _sheet(f"{part.source}#{title}" if title else part.source, ((cells, None) for cells in rows))
    elif name == "parquet":
        from harvester.readers.parquet import read_rows

        yield record_sheet(part.source, read_rows(part))
    elif name == "records":
        yield record_sheet(part.source, map(_as_fields, read_records(part, encoding)))
    elif name in ("text", "spreadsheet", "markdown", "mail"):  # a leading remark can pass for either of the last two
        yield _delimited_sheet(part, encoding)
    else:
        raise SourceError("it is a document, not a list or table; save it as text, CSV or xlsx")


def _read_workbook(part: Part) -> Iterator[tuple[str, Iterator[list[str]]]]:
    if part.suffix == ".xlsx":
        from harvester.readers.workbook import read_workbook

        return read_workbook(part.stream)
    if part.suffix == ".xls":
        from harvester.readers.xls import read_xls

        return read_xls(part.stream)
    from harvester.readers.office import read_tables

    return read_tables(part)


def read_wanted_sheets(part: Part, encoding: str | None, wanted: Sequence[str]) -> list[Sheet]:
    """The sheets with one of these headings, or else the longest one. The others are notes and summaries."""
    sheets = [sheet for sheet in read_sheets(part, encoding) if not sheet.is_empty]
    if len(sheets) < 2:
        return sheets
    headed = [sheet for sheet in sheets if find_column(find_start(sheet, wanted)[1], wanted) is not None]
    return headed or [max(sheets, key=lambda sheet: len(sheet.body(0)))]


def _sheet(source: str, rows: Iterator[Row]) -> Sheet:
    first = _take_sample(rows, lambda row: len(row[0]) + sum(map(len, row[0])))
    if any(any(cells[MOST_COLUMNS:]) for cells, _ in first):
        raise too_many(MOST_COLUMNS, "columns")
    return Sheet(source, [[cell.strip() for cell in cells] for cells, _ in first], chain(first, rows))


def _take_sample(rows: Iterator[_Item], size_of: Callable[[_Item], int]) -> list[_Item]:
    """The first rows, and fewer where they are very long."""
    taken, size = [], 0
    for row in islice(rows, _SAMPLE_ROWS):
        taken.append(row)
        if (size := size + size_of(row)) > MEGABYTE and len(taken) > 1:
            break
    return taken


def _delimited_sheet(part: Part, encoding: str | None) -> Sheet:
    text = open_text(part.stream, encoding)
    lines = _whole_lines(text)
    first = _take_sample(lines, len)
    if first and first[0].startswith(_FENCE):  # as pasted from a chat
        first, lines = [line for line in first if _FENCE not in line], (line for line in lines if _FENCE not in line)
    if first and (delimiter := declared_delimiter(first[0])):
        del first[0]
    else:
        delimiter = find_delimiter(first, part.suffix == ".csv" or (not part.suffix and len(first) > 1))
    sheet = _sheet(part.source, split_rows(chain(first, lines), delimiter))
    sheet.delimiter, sheet.encoding = delimiter, text.encoding
    return sheet


def _whole_lines(text: TextIOWrapper) -> Iterator[str]:
    with text:
        for number, line in enumerate(read_lines(text), 1):
            if line is None:
                raise SourceError(f"at line {number}, {too_large(LARGEST_DOCUMENT)}")
            yield line


def record_sheet(source: str, records: Iterator[dict[str, object]]) -> Sheet:
    first = _take_sample(records, lambda record: len(str(record)))
    header = list(dict.fromkeys(chain.from_iterable(first)))
    rows = (([_as_cell(record.get(name)) for name in header], None) for record in chain(first, records))
    sheet = _sheet(source, chain([(header, None)], rows))
    sheet.has_header = True
    return sheet


def _as_fields(numbered: tuple[int, object] | Skipped) -> dict[str, object]:
    if isinstance(numbered, Skipped):
        raise SourceError(f"at line {numbered.source.rpartition('#')[2]}, {numbered.reason}")
    record = numbered[1]
    return record if isinstance(record, dict) else {"term": record}


def _as_cell(value: object) -> str:
    if isinstance(value, list):
        return "".join(f"{mend(str(item))}|" for item in value if isinstance(item, str | int | float))
    return "" if value is None or isinstance(value, dict) else mend(str(value))


def find_start(sheet: Sheet, wanted: Sequence[str] = ()) -> tuple[int, list[str]]:
    """Return where the data starts, past any title rows, and the header, which is empty if there is none.

    A header is told by one of the `wanted` headings, by other usual ones, or by words that stand above figures.
    """
    if sheet.has_header:
        return 1, sheet.sample[0]
    filled = [(at, cells) for at, cells in enumerate(sheet.sample) if any(cells)]
    filled = [(at, cells) for at, cells in filled if not (sheet.is_commented and is_comment(cells))]
    if not filled:
        return len(sheet.sample), []
    widths = Counter(_filled(cells) for _, cells in filled)
    is_list = widths[1] > 0.8 * len(filled) and max(len(cells) for _, cells in filled) == 1
    usual = 1 if is_list else max(widths, key=lambda width: (widths[width], width))
    for place, (at, cells) in enumerate(filled):
        # Below the top, only a row that follows a gap can be a header.
        opens = place == 0 or (filled[place - 1][0] < at - 1 and (place <= MOST_TITLE_ROWS or sheet.is_commented))
        under_titles = place <= MOST_TITLE_ROWS and _filled(cells) > 1 and not _holds_data(filled[:place], cells)
        could_be = (opens and (_filled(cells) > 1 or usual == 1)) or under_titles
        if could_be and find_column(cells, wanted) is not None and not any(map(is_figure, cells)):
            return _with_second_row(sheet, at, wanted)
    at, cells = next((row for row in filled[:MOST_TITLE_ROWS] if _filled(row[1]) >= min(usual, 2)), filled[0])
    below = sheet.body(at + 1)
    if _heads_addresses(cells, below) or (usual > 1 and _is_header(cells, below)):
        return _with_second_row(sheet, at, wanted)
    has_title = at > filled[0][0] and not any(sheet.sample[at - 1])
    return at if has_title else filled[0][0], []


def _with_second_row(sheet: Sheet, at: int, wanted: Sequence[str]) -> tuple[int, list[str]]:
    """A header may have a row of group names above its column names, or a row of units or translations below."""
    upper, lower = sheet.sample[at], sheet.sample[at + 1] if at + 2 < len(sheet.sample) else []
    if not any(lower) or is_comment(lower):
        return at + 1, upper
    below = sheet.body(at + 2)
    over_figures = [cell for place, cell in enumerate(lower) if mostly_figures(column_of(below, place))]
    has_groups = len(set(filter(None, upper))) < _filled(lower)
    names_columns = sum(map(is_known_heading, lower)) >= (1 if has_groups else 2)
    explains = all(_REMARK.fullmatch(cell) for cell in lower if cell)
    # Under group names any words will do. Elsewhere they may be a first row's "unknown".
    heads_figures = bool(over_figures) and all(
        _could_head_figures(cell) or (has_groups and cell[:1].isalpha() and not _FAILED_FIGURE.fullmatch(cell))
        for cell in over_figures
    )
    if not (explains or heads_figures or (names_columns and not any(map(is_figure, lower)))):
        return at + 1, upper
    lower_leads = find_column(upper, wanted) is None or (has_groups and find_column(lower, wanted) is not None)
    pairs = zip_longest(*((lower, upper) if lower_leads and not explains else (upper, lower)), fillvalue="")
    return at + 2, [first or second for first, second in pairs]


def _could_head_figures(cell: str) -> bool:
    return is_known_heading(cell) or _REMARK.fullmatch(cell) is not None or cell.lower() in _UNITS


def _heads_addresses(cells: list[str], below: list[list[str]]) -> bool:
    return bool(below) and "://" not in cells[0] and all("://" in row[0] for row in below)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _holds_data(above: list[tuple[int, list[str]]], header: list[str]) -> bool:
    """Whether the rows above a would-be header are as wide as it is, and hold numbers."""
    return any(len(cells) >= len(header) and any(cell.isdecimal() for cell in cells) for _, cells in above)


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    if any(is_figure(cell) or _FAILED_FIGURE.fullmatch(cell) for cell in cells[1:]) or is_figure(cells[0]):
        return False
    over_figures = any(cell and mostly_figures(column_of(below, at)) for at, cell in enumerate(cells))
    return over_figures or any(map(is_known_heading, cells))


def cell_at(cells: Sequence[str], column: int) -> str:
    return cells[column].strip() if column < len(cells) else ""


def column_of(rows: Iterable[Sequence[str]], column: int) -> list[str]:
    """A column's cells, leaving out the empty ones."""
    return [cell for cells in rows if (cell := cell_at(cells, column))]


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, amount, date or time."""
    return len(cell) <= _LONGEST_NUMBER and (_FIGURE.fullmatch(cell) is not None or parse_number(cell) is not None)


def mostly_figures(cells: Sequence[str]) -> bool:
    worded = [cell for cell in cells if cell.strip("-–—")]
    return sum(map(is_figure, worded)) > len(worded) / 2


def parse_number(cell: str, grouped: bool = True) -> float | None:
    """Read a number as any locale writes it. If it may be `grouped`, `1.234` and `1,234` are both over a thousand."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    cell = unicodedata.normalize("NFKC", cell)
    if grouped and (whole := _GROUPED.match(cell)):
        cell = whole[0].replace(whole[1], "") + cell[whole.end() :]
    return float(cell.replace(",", ".")) if _DECIMAL.fullmatch(cell) else None


def is_total(label: str, amount: float | None, sum_above: float) -> bool:
    """Whether a row sums up the others. A bare "Total" may be a name, so its amount has to bear it out."""
    if not (total := _TOTAL.fullmatch(label)):
        return False
    return bool(total[1] or (total[2] and label[0].isupper())) or (amount is not None and 0 < sum_above <= amount)
