"""Works out which of a query log's columns hold the query and its count."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from harvester.model.errors import SourceError
from harvester.readers import headings, log_headings
from harvester.readers.headings import choose_column, find_column, fold_heading, list_columns
from harvester.readers.options import ReadOptions
from harvester.readers.sheets import Sheet, cell_at, find_start, mostly_figures, parse_number

_CODE = re.compile(r"https?://\S+|[A-Za-z]{1,3}[-_]?\d{3,}|[\da-f-]{16,}")
_SMALLEST_ID = 100_000
_ABBREVIATED = re.compile(r"([\d.,]+)\s*([a-z]+)\.?", re.IGNORECASE)
_MULTIPLES = {"k": 1e3, "tsd": 1e3, "mil": 1e3, "m": 1e6, "mio": 1e6, "mln": 1e6, "b": 1e9, "bn": 1e9, "mrd": 1e9}
_RANGE_END = re.compile(r"(?<=\w)\s*[-–—]\s*\d[^-]*$")


class OtherReportError(SourceError):
    """A table that comes with a query log, but is about something else."""


@dataclass(frozen=True, slots=True)
class LogLayout:
    start: int  # the first row of data
    header: list[str]  # empty if there is none
    query_column: int
    count_column: int | None
    event_columns: tuple[int, ...] = ()  # neighbouring rows that agree in these are clicks after one search
    is_guess: bool = False  # a Search Console table, whose heading does not say that it is the one of queries


def parse_count(cell: str) -> float | None:
    """A number, perhaps rounded as in "1.2K", "<10" and "500+". Of a range, it is the lower end."""
    cell = _RANGE_END.sub("", cell).strip("<>~'+ ") if cell.count("-") < 2 else cell
    if (short := _ABBREVIATED.fullmatch(cell)) and (multiple := _MULTIPLES.get(short[2].lower())):
        number = parse_number(short[1], grouped=False)
        return None if number is None else round(number * multiple)
    return parse_number(cell)


def wanted_headings(options: ReadOptions) -> list[str]:
    chosen = (options.query_column, options.count_column)
    return [*(fold_heading(name) for name in chosen if name and name.lower() != "none"), *log_headings.QUERY]


def find_layout(sheet: Sheet, options: ReadOptions) -> LogLayout:
    start, header = find_start(sheet, wanted_headings(options))
    if len(sheet.sample[0]) == 2 and fold_heading(sheet.sample[0][0]) in log_headings.FILTER:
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
    event = () if count is not None else _find_event(header, columns, query)
    is_named = bool(options.query_column) or find_column(header, log_headings.QUERY) is not None
    return LogLayout(start, header, query, count, event, not is_named and _is_search_console(header, columns))


def _is_search_console(header: list[str], columns: list[list[str]]) -> bool:
    """In any language, its columns are the subject, clicks, impressions, a rate and a position."""
    return len(header) == 5 and bool(columns[3]) and all(cell.endswith("%") for cell in columns[3])


def _find_query(header: list[str], columns: list[list[str]]) -> int:
    if (named := find_column(header, log_headings.QUERY)) is not None:
        return named
    worded = [at for at, cells in enumerate(columns) if cells and _are_words(cells)]
    if set(worded) <= {0} and header and _is_other_report(header, columns):
        raise OtherReportError(f"it is a report by {header[0]!r}, not a query log")
    if len(worded) > 1:
        raise SourceError(
            f"several columns could hold the queries; give --query-column one of: {list_columns(header, worded)}"
        )
    if not worded and find_column(header[:1], headings.COUNT) is not None:
        raise SourceError("none of its columns holds words; export it with the queries, or give --query-column")
    return worded[0] if worded else 0


def _is_other_report(header: list[str], columns: list[list[str]]) -> bool:
    return log_headings.is_other_report(header[0]) or (
        _is_search_console(header, columns) and not _are_words(columns[0])
    )


def _are_words(cells: list[str]) -> bool:
    return not (mostly_figures(cells) or _are_codes(cells) or len(_numbers(cells)) > len(cells) / 2)


def _are_codes(cells: list[str]) -> bool:
    return sum(_CODE.fullmatch(cell) is not None for cell in cells) > 0.9 * len(cells)


def _find_count(header: list[str], columns: list[list[str]], query: int) -> int | None:
    """A column that has a heading is used only if the heading says that it counts searches."""
    if (named := log_headings.count_column(header, query)) is not None:
        return named
    if _is_search_console(header, columns):
        return 2
    counts = [
        at for at, cells in enumerate(columns) if at != query and not cell_at(header, at) and _are_whole_numbers(cells)
    ]
    if counts and counts[0] < query:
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
    numbers = _numbers(cells)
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
    return [float(number) for cell in cells if (number := parse_count(cell)) is not None]


def _find_event(header: list[str], columns: list[list[str]], query: int) -> tuple[int, ...]:
    """Logs of clicks repeat a search for each click: AOL's by user and time, ORCAS by the query's id."""
    user, time = find_column(header, ["anonid"]), find_column(header, ["querytime"])
    if user is not None and time is not None:
        return user, time, query
    is_orcas = len(columns) == 4 and query == 1 and all(cells and _are_codes(cells) for cells in columns[2:])
    return (0, query) if is_orcas else ()
