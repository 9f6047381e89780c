"""What a user corrects a list by, besides its rows: its sources, and the questions that it asks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from harvester.arrays import Floats


@dataclass(frozen=True, slots=True)
class Source:
    """A list, column, wrapper, rule or template, and the names that it found."""

    id: str
    kind: str  # as evidence shows it
    text: str
    document: str  # where a list stands; empty for a pattern, which applies to any document
    names: tuple[str, ...]  # those that have a row are spelled as the row is
    accepted: int = 0  # how many of them are members
    state: str = ""  # "trusted" or "muted"

    @property
    def handle(self) -> str:
        """A pattern is known by its text. Many lists have one caption, so a list is known by its id."""
        return self.id if self.document else self.text


def pattern_id(text: str) -> str:
    return f"p{_digest(text)}"


def list_id(kind: str, contents: object) -> str:
    """Copies of a list have the same `contents`, and so the same id."""
    return f"l{_digest(f'{kind} {contents}')}"


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=5).hexdigest()


@dataclass(frozen=True, slots=True)
class SourcePage:
    sources: list[Source]
    total: int  # sources that pass the filters, on all pages
    kinds: list[str]  # of all the class's sources


class Description(NamedTuple):
    """What a harvest knew of its rows, by which a mark on one can bear on others."""

    views: Mapping[str, Floats]  # matrices with a line for each row; there are none without a sweep
    sources: Sequence[Source]


@dataclass(frozen=True, slots=True)
class Questions:
    """The rows that a list asks about, and what came of those that earlier lists asked about."""

    teaching: tuple[str, ...] = ()  # whose marks would teach most, best first
    answered: tuple[str, ...] = ()  # marked because the queue asked, and so fit to move the cut
    sampled: Mapping[str, float] = field(default_factory=dict)  # those drawn at random: each one's confidence unmarked
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Precision:
    """The share of the accepted rows that are right, measured on a sample, with a 90% interval."""

    estimate: float
    low: float
    high: float
    sampled: int  # rows above the cut that the user has judged
