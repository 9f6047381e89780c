"""Mentions of members: one by one, in their documents, and counted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from harvester.model.errors import UsageError
from harvester.model.harvest import Evidence

if TYPE_CHECKING:
    import pandas as pd

MEASURES = ("documents", "mentions")
_MOST_CELLS = 20_000_000  # of a matrix


@dataclass(frozen=True, slots=True)
class Mention(Evidence):
    """One occurrence of a name, in its sentence."""

    place: int = 0  # how many tokens of its source come before it


@dataclass(frozen=True, slots=True)
class MentionPage:
    mentions: list[Mention]
    total: int  # on all pages
    documents: int  # that hold one


@dataclass(frozen=True, slots=True)
class FirstSeen:
    """The run of indexing that brought a name, and its first mention there."""

    id: str  # of its row, if it has one
    name: str
    run: int  # from 1
    indexed: str  # when that run began, as ISO 8601 in UTC; empty if it is not known
    mention: Mention


@dataclass(frozen=True, slots=True)
class MemberSpan:
    start: int
    end: int
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class MarkedPassage:
    text: str
    role: str  # prose, title, heading, item, cell, line, menu or query
    page: int
    spans: list[MemberSpan]  # in order, and never overlapping


@dataclass(frozen=True, slots=True)
class Place:
    """Characters of a passage, which is numbered within its whole document."""

    passage: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class MarkedDocument:
    """Some or all of a document's passages, as the index stores them."""

    source: str
    url: str
    fields: dict[str, str]
    offset: int  # the number of the first of these passages
    total: int  # passages in the document
    passages: list[MarkedPassage]
    place: Place | None  # of the quotation that was asked for, if it is there


@dataclass(frozen=True, slots=True)
class Field:
    """Something that mentions can be counted by."""

    name: str
    documents: int  # that have a value for it
    is_period: bool


@dataclass(frozen=True, slots=True)
class Count:
    id: str
    name: str
    value: str
    documents: int
    mentions: int


@dataclass(frozen=True, slots=True)
class Total:
    """The counts of all members together. A document that mentions several is counted once."""

    value: str
    documents: int
    mentions: int


@dataclass(frozen=True, slots=True)
class CountTable:
    """How often each member is mentioned under each value of a field. Documents without one have the value ""."""

    field: str | None  # None for each member's total
    names: list[str]  # every member that was counted, best first
    values: list[str]  # in order; periods run without gaps
    counts: list[Count]  # by member and then by value, without the zeros
    totals: list[Total]  # one for each value
    notes: list[str]

    def layout(self, *, wide: bool = False, measure: str = "mentions") -> tuple[list[str], list[list[str | int]]]:
        """Headings and rows. A `wide` table has a row for each member, and its `measure` under each value."""
        if measure not in MEASURES:
            raise UsageError(f"Unknown measure {measure!r}. Choose from: {', '.join(MEASURES)}.")
        if self.field is None:
            if wide:
                raise UsageError("A wide table has a column for each value of a field. Name the field to count by.")
            found = {count.name: (count.documents, count.mentions) for count in self.counts}
            return ["name", *MEASURES], [[name, *found.get(name, (0, 0))] for name in self.names]
        if wide:
            return self._matrix(measure)
        heading = f"{self.field} (field)" if self.field in ("name", *MEASURES) else self.field
        rows: list[list[str | int]] = [[each.name, each.value, each.documents, each.mentions] for each in self.counts]
        return ["name", heading, *MEASURES], rows

    def to_frame(self, *, wide: bool = False, measure: str = "mentions") -> pd.DataFrame:
        """The same as a DataFrame. A wide one is indexed by name, so all its cells are numbers."""
        import pandas as pd

        headings, rows = self.layout(wide=wide, measure=measure)
        if not wide:
            return pd.DataFrame(rows, columns=headings).astype(dict.fromkeys(MEASURES, "int64"))
        names, values = pd.Index(self.names, name="name"), pd.Index(headings[1:], name=self.field)
        return pd.DataFrame([row[1:] for row in rows], names, values, "int64")

    def _matrix(self, measure: str) -> tuple[list[str], list[list[str | int]]]:
        if len(self.names) * len(self.values) > _MOST_CELLS:
            raise UsageError(
                f"A wide table of {len(self.names):,} members by {len(self.values):,} values would have over "
                f"{_MOST_CELLS:,} cells. Use the long form, which leaves out the zeros."
            )
        columns = {value: column for column, value in enumerate(self.values, 1)}
        rows: dict[str, list[str | int]] = {name: [name, *[0] * len(columns)] for name in self.names}
        for count in self.counts:
            rows[count.name][columns[count.value]] = getattr(count, measure)
        return ["name", *(value or f"(no {self.field})" for value in self.values)], list(rows.values())
