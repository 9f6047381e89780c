"""What a document says about itself besides its text, such as its author or date, by which mentions can be counted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import isfinite

from harvester.readers.decoding import mend

_LONGEST_VALUE = 200
_MOST_FIELDS = 64
_DEEPEST = 3  # levels of nested JSON objects
_DATE_NAME = re.compile(
    r"(?:.*[._ ])?(?:date|datum|fecha|datetime|timestamp|time|published|created|posted|sent)(?:[._ ]?(?:at|on|utc))?"
    r"|date[._ ]?(?:published|created|posted)|(?:pub|publish|publication)[._ ]?date",
    re.IGNORECASE,
)


def short_fields(named: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The values that are short enough to count by. The first that looks like a date is also given as `date`."""
    short = ((name, value) for name, value in named if name and 0 < len(value) <= _LONGEST_VALUE)
    fields = {mend(name): mend(" ".join(value.split())) for name, value in islice(short, _MOST_FIELDS)}
    dates = (value for name, value in fields.items() if _DATE_NAME.fullmatch(name) and any(map(str.isdigit, value)))
    if "date" not in fields and (date := next(dates, None)):
        fields["date"] = date
    return fields


def flatten(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A JSON object's values as text, under names such as `user.country`. A list of plain values is joined by "; "."""
    for name, value in record.items():
        if isinstance(value, dict):
            if prefix.count(".") < _DEEPEST - 1:
                yield from flatten(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, "; ".join(map(_as_text, value[:_LONGEST_VALUE])).strip("; ")
        else:
            yield prefix + name, _as_text(value)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # pandas writes 12.0 for 12, and NaN for nothing, in a column with gaps
        return str(value).removesuffix(".0") if isfinite(value) else ""
    return str(value) if isinstance(value, str | int) else ""
