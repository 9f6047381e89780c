"""What documents can be grouped by: their stored fields, their source, their run of indexing and their date."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import msgspec

from harvester.index import Index
from harvester.kb.names import suggest
from harvester.mentions.dates import PERIODS, DateReader, Day, periods_between
from harvester.model.errors import UsageError
from harvester.model.mentions import Field

DATE_FIELD = "date"
_ALWAYS_KNOWN = ("document", "folder", "host", "run")
_DIGITS = re.compile(r"(\d{1,18})")
_FIELDS_NAMED = 60


class Grouping(NamedTuple):
    field: str
    of_documents: list[str]  # each one's value, or ""
    values: list[str]  # in order, without ""
    notes: list[str]


class Fields:
    """Of the documents or, where there are none, of the logs. A stored field hides a derived one of its name."""

    def __init__(self, index: Index) -> None:
        self._corpus, self._language = index.main, index.language.code

    def available(self) -> list[Field]:
        """Those that some document has a value for."""
        size = self._corpus.size("documents")
        days, _ = self._days(DATE_FIELD, None)
        dated = {period: sum(count for day, count in Counter(days).items() if day and name(day))
                 for period, name in PERIODS.items()}  # fmt: skip
        counts = {"document": size, **dated, "run": size, **self._stored_counts}
        return [Field(name, count, name in PERIODS) for name, count in counts.items() if count]

    def group(
        self, field: str | None, name_source: Callable[[str], str], date_field: str | None, day_first: bool | None
    ) -> Grouping | None:
        field = None if field is None else self._known(field)
        if field in PERIODS and (date_field or field not in self._stored_counts):
            return self._by_period(field, self._known(date_field) if date_field else DATE_FIELD, day_first)
        if date_field:
            raise UsageError(f"A date field is for counting by {_either(PERIODS)}.")
        if field is None:
            return None
        is_source = field == "document" and field not in self._stored_counts
        values = self._source_names(name_source) if is_source else self._values(field)
        return Grouping(field, values, sorted(set(values) - {""}, key=natural_order), _lacking(values, field))

    def _values(self, field: str) -> list[str]:
        if field == "run" and field not in self._stored_counts:
            return list(map(str, self._corpus.column("documents.run").tolist()))
        return [fields.get(field, "") for fields in self._stored]

    def _source_names(self, name_source: Callable[[str], str]) -> list[str]:
        """As exports name them, or in full where two would get one name."""
        sources = [source.decode() for source in self._corpus.blobs("source")]
        names = {source: name_source(source) for source in sources}
        uses = Counter(names.values())
        return [names[source] if uses[names[source]] == 1 else source for source in sources]

    def _by_period(self, period: str, date_field: str, day_first: bool | None) -> Grouping:
        days, notes = self._days(date_field, day_first)
        distinct = {day for day in days if day}
        written = self._values(date_field)
        unread = [text for text, day in zip(written, days, strict=True) if text and not day]
        if not distinct:
            found = (
                f"No {date_field!r} could be read as a date, such as {unread[0]!r}"
                if unread
                else "No document has a date"
            )
            raise UsageError(f"{found}. If another field holds it, give that as --date-field. {self._choices()}")
        if unread:
            notes.append(f"{len(unread):,} of the dates could not be read, such as {unread[0]!r}.")
        names = {day: PERIODS[period](day) for day in distinct}
        values = [names[day] if day else "" for day in days]
        return Grouping(period, values, periods_between(period, distinct), notes + _lacking(values, period))

    def _days(self, date_field: str, day_first: bool | None) -> tuple[list[Day | None], list[str]]:
        written = self._values(date_field)
        reader = DateReader(distinct := set(written), self._language, day_first)
        days = {text: reader.read(text) for text in distinct}
        return [days[text] for text in written], reader.notes

    def _known(self, field: str) -> str:
        """The field's own name, which may have been typed in another case."""
        known = [*self._stored_counts, *_ALWAYS_KNOWN, *PERIODS]
        alike = [field] if field in known else [name for name in known if name.casefold() == field.strip().casefold()]
        if not alike:
            choices = self._choices(*_ALWAYS_KNOWN, *PERIODS)
            raise UsageError(f"Unknown field {field!r}.{suggest(field, dict.fromkeys(known))} {choices}")
        return alike[0]

    def _choices(self, *derived: str) -> str:
        stored = list(self._stored_counts)
        names = dict.fromkeys([*stored[:_FIELDS_NAMED], *derived])
        more = f", and {len(stored) - _FIELDS_NAMED:,} rarer ones" if len(stored) > _FIELDS_NAMED else ""
        return f"The fields are: {', '.join(names)}{more}." if names else "The documents have no fields."

    @cached_property
    def _stored(self) -> list[dict[str, str]]:
        joined = b",".join(fields or b"{}" for fields in self._corpus.blobs("fields"))
        return msgspec.json.decode(b"[%b]" % joined, type=list[dict[str, str]])

    @cached_property
    def _stored_counts(self) -> dict[str, int]:
        """The commonest first."""
        counts = Counter(name for fields in self._stored for name in fields)
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _lacking(values: list[str], field: str) -> list[str]:
    count = values.count("")
    return [f"{count:,} of {len(values):,} documents have no {field}; they count under an empty one."] if count else []


def natural_order(value: str) -> tuple[list[str | int], str]:
    """Puts "part 9" before "part 10"."""
    return [int(part) if at % 2 else part for at, part in enumerate(_DIGITS.split(value.casefold()))], value


def _either(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"
