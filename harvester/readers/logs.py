"""Query logs, from a bare list to an analytics export."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harvester.model.document import Query, Skipped
from harvester.model.errors import SourceError
from harvester.outputs.recognition import OWN_OUTPUT, is_result
from harvester.readers.containers import READ_ERRORS, explain, unpack_file
from harvester.readers.decoding import WRONG_ENCODING, is_damaged, mend
from harvester.readers.delimited import is_comment
from harvester.readers.headings import find_column
from harvester.readers.log_headings import MATOMO
from harvester.readers.log_layout import LogLayout, OtherReportError, find_layout, parse_count, wanted_headings
from harvester.readers.options import ReadOptions
from harvester.readers.sheets import Sheet, cell_at, is_total, read_wanted_sheets

_NO_QUERY = frozenset({"", "-", "--", "(not set)", "(not provided)", "(other)", "no data available"})
# Matomo sums up its rarer queries in one row. Those that were really asked, it puts in lower case.
_MATOMO_REST = frozenset(
    {
        "Others",
        "Andere",
        "Sonstige",
        "Autres",
        "Otros",
        "Otras",
        "Altri",
        "Outros",
        "Overige",
        "Inne",
        "Другие",
        "その他",
        "其他",
    }
)
_NO_COUNT = frozenset({"", "-", "--", "–", "—", "n/a", "na", "nan", "null"})
_HIGHEST_COUNT = 2**31 - 1
_LONGEST_QUERY = 2000


class LogRow(NamedTuple):
    """One row of a log's file. Titles, the header, totals and blank rows have no query."""

    cells: list[str]
    text: str | None  # as it stands in a delimited file, without the line end; None for xlsx and JSON
    query: str = ""
    count_added: int = 0  # 0 too for a second click after one search
    is_header: bool = False
    fault: str = ""  # why the row could not be read


@dataclass(frozen=True, slots=True)
class Log:
    """One table of queries. `rows` gives every row of it once, and is good only until the next log is asked for."""

    source: str
    header: list[str]  # empty if there is none
    query_column: int
    count_column: int | None
    delimiter: str | None  # None for xlsx and JSON
    encoding: str
    rows: Iterator[LogRow]


def read_logs(path: Path, options: ReadOptions) -> Iterator[Log | Skipped]:
    """Yield a file's tables of queries: one, unless it is an archive or workbook.

    Raises `SourceError` if the only tables there are ambiguous.
    """
    others: list[Skipped] = []
    ambiguous: list[Skipped] = []
    found = False
    layouts = cache(lambda: list(_layouts(path, options)))
    for sheet in _sheets(path, options):
        if isinstance(sheet, Skipped):
            yield sheet
            continue
        try:
            layout = find_layout(sheet, options)
            if layout.is_guess:
                _require_only_guess(layout, layouts())
        except SourceError as error:
            (others if isinstance(error, OtherReportError) else ambiguous).append(Skipped(sheet.source, str(error)))
            continue
        found = True
        columns = layout.query_column, layout.count_column
        yield Log(sheet.source, layout.header, *columns, sheet.delimiter, sheet.encoding, _rows(sheet, layout))
    if ambiguous and not found:
        raise SourceError(f"Cannot read {ambiguous[0].source} as a query log: {ambiguous[0].reason}.")
    yield from ambiguous if found else others


def describe_columns(path: Path, options: ReadOptions) -> list[str]:
    """Which columns each of a file's logs is read from."""

    def column(log: Log, at: int) -> str:
        return repr(heading) if (heading := cell_at(log.header, at)) else f"column {at + 1}"

    return [
        f"{log.source}: queries from {column(log, log.query_column)}; "
        + (
            "each row counts once, unless you give --count-column."
            if log.count_column is None
            else f"counts from {column(log, log.count_column)}."
        )
        for log in read_logs(path, options)
        if isinstance(log, Log)
    ]


def stream_queries(path: Path, options: ReadOptions) -> Iterator[Query | Skipped]:
    rows = _queries(path, options)
    yield next(rows, None) or Skipped(mend(str(path)), "it holds no queries")
    yield from rows


def _queries(path: Path, options: ReadOptions) -> Iterator[Query | Skipped]:
    for log in read_logs(path, options):
        if isinstance(log, Skipped):
            yield log
            continue
        try:
            for number, row in enumerate(log.rows, 1):
                if row.count_added:
                    yield Query(row.query, row.count_added)
                elif row.fault:
                    yield Skipped(f"{log.source}#{number}", row.fault)
        except SourceError as error:
            yield Skipped(log.source, str(error))


def _layouts(path: Path, options: ReadOptions) -> Iterator[LogLayout]:
    for sheet in _sheets(path, options):
        if not isinstance(sheet, Skipped):
            with suppress(SourceError):
                yield find_layout(sheet, options)


def _require_only_guess(layout: LogLayout, layouts: list[LogLayout]) -> None:
    """The tables of one Search Console export share their measures, and just one of them holds queries."""
    rivals = [each for each in layouts if each.header[1:] == layout.header[1:] and each.header != layout.header]
    if any(not each.is_guess for each in rivals):
        raise OtherReportError(f"it is a report by {layout.header[0]!r}, not a query log")
    if rivals:
        choices = ", ".join(dict.fromkeys(repr(each.header[0]) for each in (layout, *rivals)))
        raise SourceError(f"several tables could hold the queries; give --query-column one of: {choices}")


def _sheets(path: Path, options: ReadOptions) -> Iterator[Sheet | Skipped]:
    for part in unpack_file(path):
        if isinstance(part, Skipped):
            yield part
            continue
        try:
            if is_result(part.head):
                raise SourceError(OWN_OUTPUT)
            yield from read_wanted_sheets(part, options.encoding, wanted_headings(options))
        except READ_ERRORS as error:
            yield Skipped(part.source, explain(error))


def _rows(sheet: Sheet, layout: LogLayout) -> Iterator[LogRow]:
    reader = _RowReader(layout, sheet.is_commented)
    try:
        for at, (cells, text) in enumerate(sheet.rows):
            if at >= layout.start:
                yield reader.read(cells, text)
            else:
                yield LogRow(cells, text, is_header=bool(layout.header) and at == layout.start - 1)
    except READ_ERRORS as error:
        raise SourceError(explain(error)) from error


class _RowReader:
    def __init__(self, layout: LogLayout, is_commented: bool) -> None:
        self._layout = layout
        self._has_sections = is_commented and bool(layout.header)
        self._query_heading = cell_at(layout.header, layout.query_column)
        self._is_matomo = find_column(layout.header, MATOMO) is not None
        self._in_other_table = False
        self._after_gap = False
        self._sum = 0
        self._event: list[str] = []

    def read(self, cells: list[str], text: str | None) -> LogRow:
        layout = self._layout
        query = cell_at(cells, layout.query_column)
        if layout.header and query == self._query_heading and [cell.strip() for cell in cells] == layout.header:
            self._in_other_table = False
            return LogRow(cells, text, is_header=True)
        if self._has_sections and is_comment(cells):
            self._in_other_table |= self._after_gap
            return LogRow(cells, text)
        self._after_gap = not query and not any(cells)
        if self._in_other_table or query.lower() in _NO_QUERY or (self._is_matomo and query in _MATOMO_REST):
            return LogRow(cells, text)
        written = "1" if layout.count_column is None else cell_at(cells, layout.count_column)
        count = _parse_count(written)
        if is_total(cell_at(cells, 0), count, self._sum) or (layout.query_column and is_total(query, count, self._sum)):
            return LogRow(cells, text)
        if count is None:
            return LogRow(cells, text, fault=f"its count {written[:30]!r} is not a number")
        if len(query) > _LONGEST_QUERY:
            return LogRow(cells, text, fault=f"its query is longer than {_LONGEST_QUERY:,} characters")
        if is_damaged(query):
            return LogRow(cells, text, fault=WRONG_ENCODING)
        if layout.event_columns:
            previous, self._event = self._event, [cell_at(cells, column) for column in layout.event_columns]
            if previous == self._event:
                return LogRow(cells, text, query)
        self._sum += count if layout.count_column is not None else _HIGHEST_COUNT
        return LogRow(cells, text, query, count)


def _parse_count(cell: str) -> int | None:
    """A listed query was asked at least once, whatever an export has rounded or withheld."""
    if len(cell) < 10 and cell.isdecimal():
        return int(cell) or 1
    if cell.lower() in _NO_COUNT:
        return 1
    number = parse_count(cell)
    return None if number is None or number < 0 else min(max(round(number), 1), _HIGHEST_COUNT)
