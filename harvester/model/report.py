"""What indexing reports."""

from __future__ import annotations

from dataclasses import dataclass, field

from harvester.model.document import Skipped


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
