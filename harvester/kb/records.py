"""What the knowledge base returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

from harvester.model.feedback import Questions, Source
from harvester.model.harvest import Candidate, Harvest
from harvester.model.request import ClassSpec, Settings

ALIAS = "alias"  # the extractor of evidence whose `pattern` says why two spellings are one row
TRUSTED, MUTED = "trusted", "muted"  # the states of a source
_MOST_NAMED = 5  # rows, where a decision is put into words


class Action(StrEnum):
    """What a user can decide. The values are stored."""

    ACCEPT = "accept"
    REJECT = "reject"
    CLEAR = "clear"
    MERGE = "merge"
    SPLIT = "split"
    RENAME = "rename"
    CUT = "cut"
    MUTE = "mute"
    UNMUTE = "unmute"
    UNALIAS = "unalias"
    UNLABEL = "unlabel"
    TRUST = "trust"
    UNTRUST = "untrust"
    MOVE = "move"  # rows to another class
    MOVE_IN = "move in"
    FOUND = "found"  # the same, into a class that is made for them

    @classmethod
    def verdicts(cls) -> dict[Action, Action]:
        """Those that mark their rows, and the mark that each gives."""
        return {
            **dict.fromkeys((cls.ACCEPT, cls.TRUST, cls.MOVE_IN, cls.FOUND), cls.ACCEPT),
            **dict.fromkeys((cls.REJECT, cls.MOVE), cls.REJECT),
            **dict.fromkeys((cls.CLEAR, cls.UNTRUST), cls.CLEAR),
        }


class Only(StrEnum):
    """Filters on a ranked list."""

    ACCEPTED = "accepted"
    UNACCEPTED = "unaccepted"
    REJECTED = "rejected"
    MARKED = "marked"
    UNMARKED = "unmarked"
    NEW = "new"  # the members that the latest run of indexing brought


class Order(StrEnum):
    BEST = "best"  # accepted rows lead and rejected ones trail
    RANK = "rank"  # as harvested, so that a row stays in place when it is marked
    NAME = "name"
    VOLUME = "volume"


@dataclass
class Row(Candidate):
    """A stored candidate, with the user's decisions applied."""

    id: str = ""  # stays the same through reruns and renaming
    rank: int | None = None  # in the latest harvest, from 1; None for a name that only the user gave
    previous_rank: int | None = None  # in the harvest before
    mark: str | None = None  # "accept" or "reject"

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Row]
    total: int  # rows that pass the filters, on all pages


class Subject(NamedTuple):
    """A row as it was when a decision was made about it."""

    spellings: tuple[str, ...]
    id: str = ""

    @property
    def name(self) -> str:
        return self.spellings[0]


@dataclass(frozen=True, slots=True)
class Decision:
    """One step that can be undone. It holds names and ids, not rows, so that it applies to any later list."""

    action: Action
    subjects: tuple[tuple[str, ...], ...] = ()  # every spelling of each row, or the text of each pattern
    value: str | float | None = None  # a new name, an alias, a merged row's verdict, a cut, or the other class
    ids: tuple[str, ...] = ()  # of the rows; format 1 stored none
    source: Source | None = None  # that is trusted or muted, as it was then; format 1 stored only its text

    @classmethod
    def about(cls, action: Action, rows: Sequence[Subject], value: str | None = None) -> Decision:
        return cls(action, tuple(row.spellings for row in rows), value, tuple(row.id for row in rows))

    @property
    def rows(self) -> list[Subject]:
        return list(map(Subject, self.subjects, self.ids or repeat("")))

    def __str__(self) -> str:
        names = ", ".join(subject[0] for subject in self.subjects[:_MOST_NAMED])
        if len(self.subjects) > _MOST_NAMED:
            names += f" and {len(self.subjects) - _MOST_NAMED:,} more"
        match self.action:
            case Action.CUT:
                return "cut automatically" if self.value is None else f"cut at {self.value}"
            case Action.RENAME:
                return f"rename {names} to {self.value}"
            case Action.SPLIT:
                return f"split {self.value} from {names}"
            case Action.UNALIAS:
                return f"delete the alias {self.value} of {names}"
            case Action.UNLABEL:
                return f"drop the label {self.value}"
            case Action.MOVE:
                return f"move {names} to {self.value}"
            case Action.MOVE_IN | Action.FOUND:
                return f"move {names} here from {self.value}"
            case _ if self.source:
                return f"{self.action} {self.source.text}"
            case _:
                return f"{self.action} {names}"


@dataclass(frozen=True, slots=True)
class Move:
    id: str
    name: str
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class Changes:
    """How a rerun's members differ from those before it."""

    appeared: tuple[str, ...] = ()
    vanished: tuple[str, ...] = ()
    moved: tuple[Move, ...] = ()  # the members whose rank changed most
    new: tuple[str, ...] = ()  # those that appeared because they are new in the documents

    @property
    def promoted(self) -> tuple[str, ...]:
        """The others that appeared: the documents had them before, and they have moved across the cut."""
        new = set(self.new)
        return tuple(name for name in self.appeared if name not in new)


@dataclass(frozen=True, slots=True)
class Request:
    """All that is needed to run a harvest again."""

    spec: ClassSpec
    settings: Settings = field(default_factory=Settings)
    exclusive: tuple[ClassSpec, ...] = ()
    refine: bool = False
    home: str = ""  # where the workspace stood, if there are rule files that may have moved with it


@dataclass(frozen=True, slots=True)
class Counts:
    rows: int
    accepted: int
    marked: int


@dataclass(frozen=True, slots=True)
class Overview:
    """All that is stored about a class but its rows."""

    harvest: Harvest  # with no candidates
    request: Request
    counts: Counts
    cut: float | None  # the user's; None while the harvest's own applies
    muted: frozenset[str]
    changes: Changes | None  # None after the first harvest
    language: str
    is_name_dropped: bool = False  # the class is stored under an inferred name that the user has dropped

    @property
    def title(self) -> str:
        """What exports call the class."""
        harvest = self.harvest
        return harvest.inferred_name or harvest.spec.nickname if self.is_name_dropped else harvest.name


@dataclass(frozen=True)
class Standings:
    """As little of a list as its queue and its measured precision need. Rows go by their harvested names."""

    confidence: dict[str, float]  # in order of rank, without the rows that were certain when the list was made
    verdicts: dict[str, bool]
    own_cut: float
    cuts: list[float | None]  # None, and then each that the user has chosen
    members: int
    questions: Questions

    @cached_property
    def open_rows(self) -> list[str]:
        """Those that may be asked about."""
        skipped = set(self.questions.skipped)
        return [name for name in self.confidence if name not in skipped]

    def threshold(self, cut: float | None) -> float:
        return self.own_cut if cut is None else cut


class Line(NamedTuple):
    """A row with its parts left as they are stored, which reads several times faster than a `Row`."""

    id: str
    name: str
    alias_lines: str
    confidence: float
    accepted: int
    mark: str | None
    seed: int
    hits: int
    volume: int
    page: str | None
    scores_json: str
    evidence_json: str

    @property
    def aliases(self) -> list[str]:
        return self.alias_lines.splitlines()

    @property
    def spellings(self) -> list[str]:
        return [self.name, *self.alias_lines.splitlines()]


@dataclass(frozen=True, slots=True)
class Listing:
    """A class and its rows, read at one moment for an export."""

    overview: Overview
    rows: list[Line]

    @property
    def name(self) -> str:
        return self.overview.title


@dataclass(frozen=True, slots=True)
class Session:
    """One saved run of a harvest."""

    number: int
    class_name: str
    finished: str  # ISO 8601, UTC
    seconds: float
    index_version: str
    candidates: int
    accepted: int
    stop: str
