"""What is returned: a table of facts, the pairs of a relation, and the answers to a question."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from harvester.model.harvest import Evidence, Pattern

if TYPE_CHECKING:
    import pandas as pd


class ValueType(StrEnum):
    NUMBER = "number"  # with any unit
    DATE = "date"
    PERSON = "person"
    PLACE = "place"
    ORGANISATION = "organisation"
    NAME = "name"  # of anything else
    TEXT = "text"
    MEMBER = "member"  # of another class


@dataclass(frozen=True, slots=True)
class Value:
    """A cell's value or a question's answer. Each quotation marks the value as it is written there."""

    text: str
    confidence: float
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    score: float  # orders the attributes of one class
    seen: Mapping[str, int]  # for how many members it was found each way: in columns, infoboxes, phrases and queries
    type: ValueType = ValueType.TEXT  # of its values
    several: bool = False  # a member may have several values, which then do not conflict


class Fact(NamedTuple):
    """One value of a cell, with its first quotation."""

    member: str
    attribute: str
    value: str
    confidence: float
    rank: int  # 1 for the likeliest; others conflict with it, unless the attribute has `several`
    source: str
    evidence: str


@dataclass(frozen=True, slots=True)
class FactTable:
    members: list[str]
    attributes: list[Attribute]
    cells: dict[str, dict[str, list[Value]]] = field(repr=False)  # by member and attribute; the likeliest value first

    def __getitem__(self, cell: tuple[str, str]) -> list[Value]:
        member, attribute = cell
        return self.cells[member].get(attribute, [])

    def facts(self) -> Iterator[Fact]:
        for member, row in self.cells.items():
            for attribute, values in row.items():
                for rank, value in enumerate(values, 1):
                    quote = value.evidence[0]
                    yield Fact(member, attribute, value.text, value.confidence, rank, quote.source, quote.text)

    def rows(self) -> Iterator[list[str]]:
        """Each member with its likeliest value for each attribute, or all of them where it may have several."""
        for member in self.members:
            cells = (self[member, each.name][: None if each.several else 1] for each in self.attributes)
            yield [member, *("; ".join(value.text for value in values) for values in cells)]

    def to_frame(self, *, wide: bool = False) -> pd.DataFrame:
        """A row for each value, or if `wide` a row for each member with its likeliest values."""
        import pandas as pd

        if not wide:
            return pd.DataFrame(list(self.facts()), columns=list(Fact._fields))
        names = [each.name for each in self.attributes]
        rows = [{name: text for name, text in zip(names, row[1:], strict=True) if text} for row in self.rows()]
        return pd.DataFrame(rows, pd.Index(self.members, name="member"), names)


@dataclass(frozen=True, slots=True)
class Pair:
    subject: str
    value: str
    confidence: float
    accepted: bool
    seed: bool
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Relation:
    name: str | None  # the user's, or else the label of the best column or field
    pairs: list[Pair]  # best first
    patterns: list[Pattern]
    notes: list[str]

    @property
    def accepted(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.accepted]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        columns = ["subject", "value", "confidence", "accepted", "seed"]
        return pd.DataFrame([[getattr(pair, name) for name in columns] for pair in self.pairs], columns=columns)


@dataclass(frozen=True, slots=True)
class Reply:
    """To one simple question. `answers` is empty if it does not know, and `guesses` then holds what it came near."""

    question: str
    kind: str  # list, factoid or definition; or unknown, if it cannot tell what would answer the question
    answers: list[Value]
    guesses: list[Value] = field(default_factory=list)
    reason: str = ""  # why a question of unknown kind was not attempted
