"""Groups of similar rows, for the user to accept, reject or move in one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from harvester.kb.records import Only, Row
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.model.feedback import pattern_id

if TYPE_CHECKING:
    from harvester.feedback.basis import Basis
    from harvester.index import Index

_REACH, _NEAR_MISSES = 1.5, 30  # rows are grouped down to this many times the members, and this many more
_MOSTLY = 0.6  # of a group's names, for a word of theirs to describe it


@dataclass(frozen=True, slots=True)
class Group:
    id: str  # the same for as long as its rows are
    label: str  # what the corpus calls them, or a word that they share; it may be empty
    rows: list[Row]  # the most typical first
    accepted: int  # how many of them are members


def find_groups(stored: StoredClass, count: int, index: Index | None) -> list[Group]:
    """Marked rows are left out last, so that dealing with one group changes no other. The index gives labels."""
    from harvester.feedback.groups import similar_rows

    if count < 0:
        raise UsageError("The number of groups cannot be negative.")
    standings = stored.standings()
    above = sum(confidence >= standings.own_cut for confidence in standings.confidence.values())
    names = list(standings.confidence)[: int(_REACH * above) + _NEAR_MISSES]
    basis = _basis(stored, names)
    names = [name for name in names if name in basis.places]
    confidence = np.array([standings.confidence[name] for name in names])
    doubt = np.where(confidence >= standings.own_cut, 1 - confidence, confidence)
    page = stored.rows(only=Only.UNMARKED, min_confidence=float(confidence.min(initial=1)))
    unmarked = {row.name: row for row in page.rows}
    groups: list[Group] = []
    for places in similar_rows(basis, np.array([basis.places[name] for name in names], np.int64), doubt):
        rows = [unmarked[names[place]] for place in places.tolist() if names[place] in unmarked]
        if len(groups) < count and len(rows) > 1:
            own_id = f"g{pattern_id(' '.join(row.id for row in rows))[1:7]}"
            groups.append(Group(own_id, _label(rows, index), rows, sum(row.accepted for row in rows)))
    return groups


def require_group(stored: StoredClass, wanted: str) -> Group:
    for group in find_groups(stored, stored.overview().counts.rows, None):
        if group.id == wanted:
            return group
    raise UsageError(f"{stored.name!r} has no group {wanted!r} now. `harvester groups` lists the present ones.")


def _basis(stored: StoredClass, names: Sequence[str]) -> Basis:
    """A list that was saved without one is grouped by its names and its evidence."""
    from harvester.feedback.basis import Basis

    if kept := stored.basis():
        return Basis.from_bytes(kept.body, kept.sources)
    return Basis(names, np.zeros(len(names)), np.zeros(len(names), bool), {}, stored.sources().sources, None)


def _label(rows: Sequence[Row], index: Index | None) -> str:
    from harvester.loop.group_names import name_group

    if index and (label := name_group(index, [row.name for row in rows])):
        return label
    for place, wording in (-1, "ending in"), (0, "starting with"):
        word, times = Counter(row.name.split()[place] for row in rows).most_common(1)[0]
        if times >= _MOSTLY * len(rows) and times > 1:
            return f"names {wording} “{word}”"
    return ""
