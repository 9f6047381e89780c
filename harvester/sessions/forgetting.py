"""Takes sources out of the index, and their text out of the saved lists."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path

from harvester.index import Index
from harvester.kb.base import KnowledgeBase
from harvester.kb.erasing import Erasure
from harvester.mentions.arrivals import occurring
from harvester.mentions.finding import Member
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.report import IndexReport
from harvester.sessions.origins import indexed_files
from harvester.sessions.sources import Sources

_STEPS = re.compile(r"[/\\#]")  # of a path, and on into an archive or a file of records


def forget(folder: Path, sources: Sources, knowledge: KnowledgeBase, unwanted: Sequence[str]) -> IndexReport:
    cited = knowledge.cited_sources()
    held, files = _held(sources.open(), cited), indexed_files(folder)
    # A file that has left the index, as a deleted one does, may still be quoted.
    outdated = [{each for each in cited - held if _lies_within(each, source)} for source in unwanted]
    try:
        report = sources.forget(unwanted)
    except (UsageError, WorkspaceError):
        if not all(outdated) or any(_lies_within(file, source) for file in files for source in unwanted):
            raise
        report = IndexReport()
    # Lists from before a folder was moved quote its files by their old paths.
    names = {Path(file).name for file in files - indexed_files(folder)}
    moved = {each for each in cited - held if names.intersection(_STEPS.split(each))}
    index = sources.open()
    gone = (held - _held(index, held)).union(moved, *outdated)
    for name, lost in knowledge.erase(Erasure(gone, _absent(index, knowledge.stored_names()))).items():
        if lost:
            report.notes.append(f"{name} lost {lost:,} member{'s' * (lost != 1)} that no other source mentions.")
    return report


def _absent(index: Index, names: Collection[str]) -> frozenset[str]:
    ordered = list(names)
    return frozenset(ordered).difference(compress(ordered, occurring(index, [Member("", (name,)) for name in ordered])))


def _held(index: Index, cited: Collection[str]) -> set[str]:
    """Those that are the source of a document or log in the index."""
    return set(compress(cited, index.holds_sources(list(cited))))


def _lies_within(cited: str, source: str) -> bool:
    root = str(Path(source).expanduser().resolve())
    return bool(source) and cited.startswith(root) and _STEPS.split(cited.removeprefix(root))[0] == ""
