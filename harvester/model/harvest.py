"""What a harvest returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from harvester.model.feedback import Description, Questions
from harvester.model.request import ClassSpec

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Evidence:
    """A quotation that supports a name. `text[start:end]` is the name as written there."""

    source: str
    text: str
    extractor: str
    start: int = 0
    end: int = 0
    pattern: str = ""  # the rule, wrapper, template or list that found it
    page: int = 0
    siblings: tuple[str, ...] = ()  # some other names of the same list or column
    confidence: float | None = None  # in the quotation of an alias: that it names a member, on its own evidence


@dataclass
class Candidate:
    """One row of a ranked list."""

    name: str
    confidence: float
    accepted: bool
    aliases: tuple[str, ...] = ()
    seed: bool = False
    round: int = 1  # in which it was first proposed
    extractors: tuple[str, ...] = ()  # that proposed it
    scores: Mapping[str, float] = field(default_factory=dict)  # one for each assessor
    hits: int = 0  # occurrences in the documents
    volume: int = 0  # searches in the query logs
    page: str | None = None  # the address or source of the page about it, which identifies it
    load_evidence: Callable[[], Sequence[Evidence]] = field(default=tuple, repr=False, compare=False)

    @cached_property
    def evidence(self) -> list[Evidence]:
        return list(self.load_evidence())


@dataclass(frozen=True, slots=True)
class Pattern:
    """A rule, learned pattern, wrapper or query template, and how well it did."""

    extractor: str
    text: str
    precision: float  # estimated from the confidence of what it found
    found: int


@dataclass(frozen=True, slots=True)
class Round:
    number: int
    candidates: int
    accepted: int
    new_members: int
    queries: tuple[str, ...] = ()
    leaders: tuple[str, ...] = ()  # the best few names so far


@dataclass(frozen=True, slots=True)
class Completeness:
    """How many members the corpus holds beyond the accepted ones, and a range that usually holds the truth."""

    unfound: int
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class RelatedClass:
    """A subclass or a rival, with some of its members."""

    name: str
    members: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class History:
    """How a saved harvest stands to the index, and to the list before it."""

    run: int  # the latest run of indexing at the time
    documents: int  # in the index then
    tokens: int
    new: tuple[str, ...] = ()  # members that were first seen in the text added since the list before
    kept: tuple[str, ...] = ()  # earlier members that this harvest alone would have left below the cut
    known_by: Mapping[str, int] = field(default_factory=dict)  # by id: a run that had a row whose text was since edited


class Stop(StrEnum):
    QUERIES_SPENT = "the queries were spent"
    NOTHING_NEW = "nothing new was found"
    BUDGET = "the budget of rounds ended"


@dataclass
class Harvest:
    """A ranked list: best first, accepted rows leading, seeds included."""

    name: str  # the user's, or else inferred, or else made from the seeds
    spec: ClassSpec
    candidates: list[Candidate]
    stop: Stop
    rounds: list[Round] = field(default_factory=list)
    inferred_name: str | None = None
    labels: tuple[str, ...] = ()  # other names for the class that the corpus uses
    notes: list[str] = field(default_factory=list)  # unseen or odd seeds, thin data, why nothing was accepted
    patterns: list[Pattern] = field(default_factory=list)
    subclasses: list[RelatedClass] = field(default_factory=list)
    rivals: list[RelatedClass] = field(default_factory=list)
    completeness: Completeness | None = None  # None where the data is too thin to say
    ambiguous: tuple[str, ...] = ()  # spellings that mostly mean something else, which gazetteers and taggers leave out
    history: History | None = None  # None unless it is saved
    passed_over: bytes = field(default=b"", repr=False)  # keys of names proposed but never assessed, for `why`
    # For learning from marks:
    describe: Callable[[Sequence[Candidate]], Description] | None = field(default=None, repr=False, compare=False)
    basis_key: str = field(default="", repr=False, compare=False)  # under which a saved one keeps that description
    questions: Questions = field(default_factory=Questions, repr=False, compare=False)

    @property
    def accepted(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.accepted]

    def telling(self, spellings: Sequence[str]) -> list[str]:
        """A row's name, which comes first, and those of its aliases that are not `ambiguous`."""
        return [spellings[0], *(alias for alias in spellings[1:] if alias not in self.ambiguous)]

    def to_frame(self) -> pd.DataFrame:
        """One row for each candidate, with a column for each assessor's score."""
        import pandas as pd

        columns = ["name", "aliases", "confidence", "accepted", "seed", "round", "hits", "volume"]
        facts = pd.DataFrame([[getattr(row, name) for name in columns] for row in self.candidates], columns=columns)
        return facts.join(pd.DataFrame([dict(row.scores) for row in self.candidates]))
