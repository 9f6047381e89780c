"""Settles a name that two mutually exclusive classes both accepted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from harvester.kb.names import name_key
from harvester.kb.records import Row
from harvester.model.harvest import Candidate, Harvest, RelatedClass


class _Claim(NamedTuple):
    """The greater claim wins."""

    from_user: bool
    confidence: float
    class_name: str


def _claim(owner: Harvest, member: Candidate) -> _Claim:
    return _Claim(member.seed or (isinstance(member, Row) and bool(member.mark)), member.confidence, owner.name)


def yield_shared_members(harvest: Harvest, others: Sequence[Harvest]) -> None:
    """Give up each member, except a seed, that another class holds more firmly. That class is listed as a rival."""
    claims = sorted((_claim(other, row), name_key(row.name)) for other in others for row in other.accepted)
    firmest = {key: claim for claim, key in claims}
    candidates = []
    lost: dict[str, list[str]] = {}
    for row in harvest.candidates:
        rival = firmest.get(name_key(row.name))
        if row.accepted and not row.seed and rival and rival > _claim(harvest, row):
            lost.setdefault(rival.class_name, []).append(row.name)
            # The two chances cannot add up to more than 1.
            row = replace(row, accepted=False, confidence=round(min(row.confidence, 1 - rival.confidence), 4))
        candidates.append(row)
    harvest.candidates = sorted(candidates, key=lambda row: (not row.accepted, -row.confidence))
    harvest.rivals = [*(RelatedClass(name, tuple(names)) for name, names in lost.items()), *harvest.rivals]
