"""Works out which of a query log's columns hold the query and its count."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from harvester.model.errors import SourceError
from harvester.readers import headings
from harvester.readers.headings import choose_column, find_column, fold_heading, list_columns
from harvester.readers.options import ReadOptions
from harvester.readers.sheets import Sheet, find_start, mostly_figures, parse_number

_CODE = re.compile(r"https?://\S+|[A-Za-z]{1,3}[-_]?\d{3,}|[\da-f-]{16,}")
_SMALLEST_ID = 100_000


class OtherReportError(SourceError):
    """A table that comes with a query log, but is about something else."""


@dataclass(frozen=True, slots=True)
class LogLayout:
    start: int  # the first row of data
    header: list[str]  # empty if there is none
    query_column: int
    count_column: int | None
    event_columns: tuple[int, ...] = ()  # neighbouring rows that agree in these are clicks after one search


def wanted_headings(options: ReadOptions) -> list[str]:
    chosen = (options.query_column, options.count_column)
    return [*(fold_heading(name) for name in chosen if name and name.lower() != "none"), *headings.QUERY]


def find_layout(sheet: Sheet, options: ReadOptions) -> LogLayout:
    start, header = find_start(sheet, wanted_headings(options))
    if sheet.sample[0] == ["Filter", "Value"]:
        raise OtherReportError("it lists a report's filters, and is not a query log")
    columns = sheet.columns(start, header)
    width = len(columns)
    if options.query_column:
        query = choose_column(header, width, options.query_column, "--query-column")
    else:
        query = _find_query(header, columns)
    if options.count_column and options.count_column.lower() != "none":
        count: int | None = choose_column(header, width, options.count_column, "--count-column")
    else:
        count = None if options.count_column else _find_count(header, columns, query)
    return LogLayout(start, header, query, count, () if count is not None else _find_event(header, columns, query))


def _find_query(header: list[str], columns: list[list[str]]) -> int:
    if (named := find_column(header, headings.QUERY)) is not None:
        return named
    worded = [at for at, cells in enumerate(columns) if cells and not mostly_figures(cells) and not _are_codes(cells)]
    if set(worded) <= {0} and find_column(header[:1], headings.OTHER_REPORT) == 0:
        raise OtherReportError(f"it is a report by {header[0]!r}, not a query log")
    if len(worded) > 1:
        raise SourceError(
            f"several columns could hold the queries; give --query-column one of: {list_columns(header, worded)}"
        )
    if not worded and find_column(header[:1], headings.COUNT) is not None:
        raise SourceError("none of its columns holds words; export it with the queries, or give --query-column")
    return worded[0] if worded else 0


def _are_codes(cells: list[str]) -> bool:
    return sum(_CODE.fullmatch(cell) is not None for cell in cells) > 0.9 * len(cells)


def _find_count(header: list[str], columns: list[list[str]], query: int) -> int | None:
    if (named := find_column(header, headings.COUNT)) is not None:
        return named
    if len(header) == 5 and columns[3] and all(cell.endswith("%") for cell in columns[3]):
        return 2  # Search Console in any language: query, clicks, impressions, rate, position
    counts = [
        at
        for at, cells in enumerate(columns)
        if at != query and _are_whole_numbers(cells) and find_column(header[at : at + 1], headings.NOT_A_COUNT) is None
    ]
    if counts and counts[0] < query and not (header and header[counts[0]]):
        if _are_ids(columns[counts[0]], columns):
            del counts[0]
        elif len(counts) == 1 and not _are_tallies(columns[counts[0]]):
            raise SourceError(
                f"column {counts[0] + 1} could hold counts or ids; give --count-column {counts[0] + 1} or none"
            )
    if len(counts) > 1:
        raise SourceError(
            f"several columns could hold the counts; give --count-column none or one of: {list_columns(header, counts)}"
        )
    return counts[0] if counts else None


def _are_whole_numbers(cells: list[str]) -> bool:
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    return len(numbers) >= len(cells) / 2 > 0 and all(number.is_integer() for number in numbers)


def _are_ids(cells: list[str], columns: list[list[str]]) -> bool:
    numbers = _numbers(cells)
    if any(other and _are_codes(other) for other in columns):
        return True  # rows of clicked documents
    if len(set(numbers)) < len(numbers):
        return False
    is_descending = numbers == sorted(numbers, reverse=True)
    is_serial = all(after == before + 1 for before, after in pairwise(numbers))
    return len(numbers) > 2 and (is_serial or (not is_descending and max(numbers) >= _SMALLEST_ID))


def _are_tallies(cells: list[str]) -> bool:
    numbers = _numbers(cells)
    return len(set(numbers)) < len(numbers) or numbers == sorted(numbers, reverse=True)


def _numbers(cells: list[str]) -> list[float]:
    return [number for cell in cells if (number := parse_number(cell)) is not None]


def _find_event(header: list[str], columns: list[list[str]], query: int) -> tuple[int, ...]:
    """Logs of clicks repeat a search for each click: AOL's by user and time, ORCAS by the query's id."""
    user, time = find_column(header, ["anonid"]), find_column(header, ["querytime"])
    if user is not None and time is not None:
        return user, time, query
    is_orcas = len(columns) == 4 and query == 1 and all(cells and _are_codes(cells) for cells in columns[2:])
    return (0, query) if is_orcas else ()
