"""Reads dates as people write them, and names the periods that they fall in."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ].*)?)?)?")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")  # in seconds, or finer
_COMPACT = re.compile(r"((?:19|20)\d{6})(?:\d{4}|\d{6})?")  # 20210304, with or without the time
# Without its time of day a date has few spellings, and each is read once.
_TIME = re.compile(r"\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?(?: ?[+-]\d\d:?\d\d)?", re.IGNORECASE)
_NUMERIC = re.compile(r"(?<![\d/.-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d\d){1,2}\b")
_YEAR_FIRST = re.compile(r"\d{4}")
_HAS_YEAR = re.compile(r"\d\d")
_MONTHS = 12
_YEARS = range(1000, 3000)
_LONGEST_SERIES = 20_000  # periods; one mistyped year must not make a table of empty ones
# What a date leaves out is taken from a default, and so differs between these two.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


class Day(NamedTuple):
    """As much of a date as was written."""

    year: int
    month: int = 0
    day: int = 0


def _week(day: Day) -> str:
    year, week, _ = date(*day).isocalendar()
    return f"{year}-W{week:02}"


# Each period's name for a day, which sorts in order of time. It is empty where the date is too vague.
PERIODS: dict[str, Callable[[Day], str]] = {
    "day": lambda day: date(*day).isoformat() if day.day else "",
    "week": lambda day: _week(day) if day.day else "",
    "month": lambda day: f"{day.year}-{day.month:02}" if day.month else "",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}" if day.month else "",
    "year": lambda day: str(day.year),
}
_SHORTEST_DAYS = {"day": 1, "week": 7, "month": 28, "quarter": 90, "year": 365}


def periods_between(period: str, days: Collection[Day]) -> list[str]:
    """Every period from the first of these days to the last."""
    name = PERIODS[period]
    dates = [date(day.year, day.month or 1, day.day or 1) for day in days if name(day)]
    steps = range(0, (max(dates) - min(dates)).days, _SHORTEST_DAYS[period]) if dates else range(0)
    first = min(dates, default=date.min)
    between = [first + timedelta(step) for step in steps] if len(steps) <= _LONGEST_SERIES else []
    return sorted({name(_whole(each)) for each in (*dates, *between)})


def _whole(moment: date) -> Day:
    return Day(moment.year, moment.month, moment.day)


class DateReader:
    """Reads one column of dates. Whether 03/04/2021 is in March or April is decided once, from the whole column."""

    def __init__(self, written: Collection[str], language: str, day_first: bool | None = None) -> None:
        self._language = language
        self._read: dict[str, Day | None] = {}
        numeric = [match for text in written if (match := _NUMERIC.search(text))]
        for_day = sum(int(match[1]) > _MONTHS for match in numeric)
        for_month = sum(int(match[3]) > _MONTHS for match in numeric)
        self.notes: list[str] = []
        if day_first is None:
            is_customary = language != "en" or any(match[2] == "." for match in numeric)
            day_first = is_customary if for_day == for_month else for_day > for_month
            unclear = [m[0] for m in numeric if int(m[1]) != int(m[3]) and max(int(m[1]), int(m[3])) <= _MONTHS]
            if unclear and bool(for_day) == bool(for_month):
                first, other = ("day", "month") if day_first else ("month", "day")
                self.notes.append(
                    f"Dates such as {min(unclear)} were read with the {first} first. --{other}-first reads them "
                    "the other way."
                )
        self._day_first = day_first

    def read(self, written: str) -> Day | None:
        """The day as it was written, in its own time zone; or None if this is no date."""
        text = written.strip()
        if compact := _COMPACT.fullmatch(text):
            text = f"{compact[1][:4]}-{compact[1][4:6]}-{compact[1][6:]}"
        elif unix_time := _UNIX_TIME.fullmatch(text):
            return _whole(datetime.fromtimestamp(int(unix_time[1]), UTC))
        text = text[:10] if _ISO.fullmatch(text) else " ".join(_TIME.sub(" ", text).split())
        if text not in self._read:
            day = _read_iso(iso) if (iso := _ISO.fullmatch(text)) else self._read_freely(text)
            self._read[text] = day if day and day.year in _YEARS else None
        return self._read[text]

    def _read_freely(self, text: str) -> Day | None:
        """dateutil is quick and knows English; dateparser knows the names of the months in other languages."""
        from dateutil import parser

        if not _HAS_YEAR.search(text):
            return None
        day_first = self._day_first and not _YEAR_FIRST.match(text)
        with suppress(ValueError, OverflowError):
            return _agreed(*(parser.parse(text, default=each, dayfirst=day_first, ignoretz=True) for each in _DEFAULTS))
        return self._read_in_any_language(text) if any(map(str.isalpha, text)) else None

    def _read_in_any_language(self, text: str) -> Day | None:
        from dateparser.date import DateDataParser

        for languages in ([self._language], None):
            with suppress(ValueError, OverflowError):  # the first, for a language that it does not know
                settings = ({"PARSERS": ["absolute-time"], "RELATIVE_BASE": each} for each in _DEFAULTS)
                one, other = (DateDataParser(languages, settings=each).get_date_data(text) for each in settings)
                if one.date_obj and other.date_obj:
                    return _agreed(one.date_obj, other.date_obj)
        return None


def _read_iso(written: re.Match[str]) -> Day | None:
    day = Day(*map(int, written.groups("0")))
    with suppress(ValueError):
        date(day.year, day.month or 1, day.day or 1)
        return day if day.month else Day(day.year)
    return None


def _agreed(one: datetime, other: datetime) -> Day | None:
    """The parts of a date that were written, from two readings with different defaults."""
    if one.year != other.year:
        return None
    if one.month != other.month:
        return Day(one.year)
    return Day(one.year, one.month, one.day if one.day == other.day else 0)
