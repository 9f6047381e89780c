"""What a harvest said about the class itself, less what the user has dropped."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from harvester.kb.names import name_key, suggest
from harvester.kb.records import Overview
from harvester.model.errors import WorkspaceError
from harvester.model.harvest import Harvest


def require_label(harvest: Harvest, text: str) -> str:
    """The inferred name, other label, subclass or rival that a user means, as the harvest spells it."""
    related = (each.name for each in (*harvest.subclasses, *harvest.rivals))
    known = [label for label in (harvest.inferred_name, *harvest.labels, *related) if label]
    if found := next((label for label in known if name_key(label) == name_key(text)), None):
        return found
    if name_key(text) == name_key(harvest.spec.name or ""):
        raise WorkspaceError(f"{text!r} is the name that you gave the class. Only what was inferred can be dropped.")
    hint = suggest(text, known) or (f" It has: {', '.join(known)}." if known else "")
    raise WorkspaceError(f"{harvest.name!r} has no inferred name, label, subclass or rival {text!r}.{hint}")


def without_labels(overview: Overview, dropped: Collection[str]) -> Overview:
    if not dropped:
        return overview
    harvest, keys = overview.harvest, set(map(name_key, dropped))
    kept = replace(
        harvest,
        inferred_name=None if name_key(harvest.inferred_name or "") in keys else harvest.inferred_name,
        labels=tuple(label for label in harvest.labels if name_key(label) not in keys),
        subclasses=[each for each in harvest.subclasses if name_key(each.name) not in keys],
        rivals=[each for each in harvest.rivals if name_key(each.name) not in keys],
    )
    return replace(overview, harvest=kept, is_name_dropped=name_key(harvest.name).rstrip("0123456789") in keys)
