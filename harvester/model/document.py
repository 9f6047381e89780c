"""What every reader makes of its input."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

NO_PASSAGE = -1


class Role(IntEnum):
    """What a passage is on its page. The values are stored in segments."""

    PROSE = 0
    TITLE = 1
    HEADING = 2
    ITEM = 3
    CELL = 4
    LINE = 5  # a line of plain text that is neither wrapped prose nor a bullet
    MENU = 6
    QUERY = 7


class Layout(IntEnum):
    """What makes a group's members siblings. The values are stored in segments."""

    COORDINATION = 0  # "A, B and C"
    LIST = 1
    COLUMN = 2
    PATH = 3  # blocks on one tag path, or headings of one level
    LINES = 4
    MENU = 5
    LONE = 6  # titles and anchors: not siblings, but proof that each is a whole name


class Passage(NamedTuple):
    """A block of text. White space is collapsed when it is indexed."""

    text: str
    role: Role = Role.PROSE
    page: int = 0  # from 1; 0 where the format has no pages
    weight: int = 1  # how often a query was asked


class Siblings(NamedTuple):
    """Passages that stand side by side, as indexes into `Document.passages`."""

    layout: Layout
    members: list[int]
    label: int = NO_PASSAGE  # the passage that introduces them, if not the nearest heading


class Table(NamedTuple):
    """A grid of cells, each the passages it holds. A spanning cell stands in every slot that it covers."""

    rows: list[list[list[int]]]
    header_rows: int = 0
    caption: int = NO_PASSAGE


class Link(NamedTuple):
    """Marked-up words within a passage. Emphasis is a link with no target."""

    passage: int
    anchor: str
    target: str = ""


@dataclass(slots=True)
class Document:
    """One page, article or record. A title, if there is one, is the first passage."""

    source: str  # path or URL, shown in evidence
    passages: list[Passage] = field(default_factory=list)
    siblings: list[Siblings] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    url: str = ""  # the page's own or canonical address; its host is the site
    categories: list[str] = field(default_factory=list)
    redirect: str = ""  # the title for which this document's title is another name
    markup: str = ""  # the source that wrappers read
    attributes: list[str] = field(default_factory=list)  # short attribute values, which lead wrappers to the page
    fields: dict[str, str] = field(default_factory=dict)  # short facts about it, such as its author and date

    def add(self, text: str, role: Role = Role.PROSE, page: int = 0) -> int:
        """Append a passage and return its index."""
        self.passages.append(Passage(text, role, page))
        return len(self.passages) - 1


class Query(NamedTuple):
    """One row of a query log."""

    text: str
    weight: int = 1


class Skipped(NamedTuple):
    """A file or record that was left out, and why."""

    source: str
    reason: str
