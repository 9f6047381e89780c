"""What indexing and checking report."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from harvester.model.document import Skipped

REPAIR_ADVICE = "Run `harvester check --repair`."


@dataclass(frozen=True, slots=True)
class SourceSummary:
    """One path that the user indexed, as it stands in the index."""

    path: str
    is_log: bool
    files: int
    documents: int  # or queries
    tokens: int


@dataclass(slots=True)
class IndexReport:
    """What one run of indexing did."""

    files_read: int = 0
    files_unchanged: int = 0
    files_forgotten: int = 0
    documents: int = 0  # read in this run
    queries: int = 0
    tokens: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was chosen for the user: the language, a log's columns
    language: str = ""  # of the index


class Damage(NamedTuple):
    """One fault that a check found in a workspace."""

    part: str  # the file or folder, as a path inside the workspace
    problem: str
    remedy: str  # what was done about it or, if it is not repaired, what to do
    repaired: bool
