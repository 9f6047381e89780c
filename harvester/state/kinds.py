"""What an extractor declares about each kind of pattern that it uses. The rest of the engine goes by this alone."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


class Family(Enum):
    """What one pattern says of the names that it yields."""

    RULES = auto()  # the text puts them in a class: "rivers such as _"
    SIBLINGS = auto()  # they stand together as equals, in a group that the index counts
    CONTEXTS = auto()  # they stand between the same words or markup
    QUERIES = auto()  # the same question is asked of them
    HINTS = auto()  # only that they are worth assessing


class Extent(Enum):
    """How far one pattern reaches."""

    ONE_LIST = auto()  # it ends where its list ends, so it is admitted and believed whole, however long
    ACROSS_LISTS = auto()  # it may run on from the class's list into the next
    OPEN = auto()


@dataclass(frozen=True, slots=True)
class Trust:
    """How far one pattern is believed as direct evidence, from 0 to 1."""

    named: float = 0.2  # when its wording or caption names the class
    agreed: float = 0.1  # when it also yields members
    repeated: float = 1.0  # what each further pattern adds; 0 for a kind that finds the same text as others again


@dataclass(frozen=True, slots=True)
class Display:
    """How the kind is shown as evidence."""

    worth: float = 1.0  # how much one of its quotations tells a reader, against those of other kinds
    siblings: bool = False  # a quotation comes with other names of the same pattern
    summarised: bool = False  # its best patterns are listed with the harvest


@dataclass(frozen=True, slots=True)
class Kind:
    name: str  # shown in evidence, and part of the names of its signals
    family: Family = Family.HINTS
    quota: int = 70  # how many new names it may add to the pool in a full round
    trust: Trust = Trust()
    display: Display = Display()
    extent: Extent = Extent.OPEN
    in_prose: bool = False  # no markup shows where its names begin and end
    noisy: bool = False  # its patterns say little about which name is best, so admission looks at the names too
    minor: bool = False  # its patterns are few or weak, and are measured briefly

    @property
    def is_list(self) -> bool:
        """One pattern is one enumeration of equals."""
        return self.family is Family.SIBLINGS and self.extent is Extent.ONE_LIST
