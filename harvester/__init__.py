"""Find every member of a class in your documents, with the evidence for each."""

from importlib import import_module
from typing import TYPE_CHECKING

from harvester.inspection.audit import Finding, Support
from harvester.inspection.evaluation import Evaluation
from harvester.inspection.why import Explanation, Standing
from harvester.kb.records import Changes, Decision, Overview, Page, Row
from harvester.kb.stored import StoredClass
from harvester.model.errors import HarvesterError, RuleError, SourceError, UsageError, WorkspaceError
from harvester.model.harvest import Candidate, Evidence, Harvest, Round
from harvester.model.report import IndexReport
from harvester.model.request import ClassSpec
from harvester.sessions.result import Result
from harvester.web import WebOptions
from harvester.workspace import Status, Workspace

if TYPE_CHECKING:
    from harvester.readers import ReadOptions

__all__ = [
    "Candidate",
    "Changes",
    "ClassSpec",
    "Decision",
    "Evaluation",
    "Evidence",
    "Explanation",
    "Finding",
    "Harvest",
    "HarvesterError",
    "IndexReport",
    "Overview",
    "Page",
    "ReadOptions",
    "Result",
    "Round",
    "Row",
    "RuleError",
    "SourceError",
    "Standing",
    "Status",
    "StoredClass",
    "Support",
    "UsageError",
    "WebOptions",
    "Workspace",
    "WorkspaceError",
]


def __getattr__(name: str) -> object:
    # The readers take as long to import as all the rest, and most commands read no source.
    if name == "ReadOptions":
        return import_module("harvester.readers").ReadOptions
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
