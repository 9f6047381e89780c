"""Checks a list from elsewhere against what the corpus says."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from harvester.inspection.entries import Item, matching_rows
from harvester.kb.records import Row
from harvester.model.harvest import Evidence

if TYPE_CHECKING:
    from harvester.index import Index


class Support(StrEnum):
    SUPPORTED = "supported"  # in the list, and an accepted member
    UNSUPPORTED = "unsupported"  # in the list and in the corpus, but not accepted
    UNSEEN = "unseen"  # in the list, and nowhere in the corpus
    MISSING = "missing"  # an accepted member that the list lacks


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    support: Support
    member: str | None = None  # the name of the row that it matches
    confidence: float | None = None
    hits: int = 0
    evidence: Evidence | None = None


def audit(items: Sequence[Item], rows: Sequence[Row], index: Index) -> list[Finding]:
    """A finding for each entry and each member that is no entry, grouped in the order of `Support`."""
    matches = matching_rows(items, rows)
    spellings = [spelling for item in items for spelling in item.spellings]
    hits = dict(zip(spellings, index.hits_of(spellings), strict=True))
    findings = [_check(item, rows[at[0]] if at else None, index, hits) for item, at in zip(items, matches, strict=True)]
    matched = {place for places in matches for place in places}
    findings += [
        Finding(row.name, Support.MISSING, row.name, row.confidence, row.hits, next(iter(row.evidence), None))
        for place, row in enumerate(rows)
        if row.accepted and place not in matched
    ]
    return sorted(findings, key=lambda finding: list(Support).index(finding.support))


def _check(item: Item, row: Row | None, index: Index, hits_of: Mapping[str, int]) -> Finding:
    member, confidence = (row.name, row.confidence) if row else (None, None)
    hits, commonest = max((hits_of[spelling], spelling) for spelling in item.spellings)
    quotes = (row.evidence if row else []) or (index.quote(commonest, 1) if hits else [])
    if not hits and not quotes:
        # Even a seed or a marked name has no support if the corpus never writes it.
        return Finding(item.spellings[0], Support.UNSEEN, member, confidence)
    support = Support.SUPPORTED if row and row.accepted else Support.UNSUPPORTED
    # A listed name has the hits that `show` gives it, as do the members that the list lacks.
    return Finding(item.spellings[0], support, member, confidence, (row and row.hits) or hits, *quotes[:1])
