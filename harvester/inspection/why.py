"""Why a name is in a list, or at which step it was lost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from harvester.kb.names import name_key, tidy
from harvester.kb.records import Action, Overview, Row
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.model.harvest import Evidence

if TYPE_CHECKING:
    from harvester.index import Index


class Standing(StrEnum):
    ACCEPTED = "accepted"
    BELOW_CUT = "below the cut"
    REJECTED = "rejected"
    ABSENT = "no candidate"


@dataclass(frozen=True, slots=True)
class Explanation:
    name: str  # as asked
    standing: Standing
    reason: str
    row: Row | None  # None where the name is no candidate
    evidence: list[Evidence]  # the row's, or else any occurrences of the name


def explain(stored: StoredClass, name: str, open_index: Callable[[], Index]) -> Explanation:
    """The index is opened only for a name that has no row."""
    if not (name := tidy(name)):
        raise UsageError("Give the name to explain.")
    overview = stored.overview()
    row = stored.find(name)
    spellings = set(map(name_key, row.spellings if row else [name]))
    negative = any(name_key(each) in spellings for each in overview.request.spec.negatives)
    if negative and not (row and row.accepted):
        return Explanation(name, Standing.REJECTED, "You gave it as a negative.", row, row.evidence if row else [])
    if row is None:
        from harvester.loop import explain_absence

        index = open_index()
        reason = explain_absence(index, name, overview.harvest.passed_over)
        return Explanation(name, Standing.ABSENT, reason, None, index.quote(name))
    standing, reason = _judge(row, overview)
    reason += _on_marks(stored, row) if overview.counts.marked and not row.mark else ""
    if name != row.id and name_key(name) != name_key(row.name):
        reason = f"{name!r} was merged into {row.name!r} as an alias; `harvester split` parts them. {reason}"
    return Explanation(name, standing, reason, row, row.evidence)


def _on_marks(stored: StoredClass, row: Row) -> str:
    """A sentence with a leading space, if marks on other rows have moved this one."""
    from harvester.feedback.basis import Basis

    basis = (kept := stored.basis()) and Basis.from_bytes(kept.body, kept.sources)
    if not basis or row.name not in basis.places:
        return ""
    before = f"{basis.confidence[basis.places[row.name]]:.2f}"
    return "" if before == f"{row.confidence:.2f}" else f" Your marks on other rows moved it from {before}."


def _judge(row: Row, overview: Overview) -> tuple[Standing, str]:
    if row.mark == Action.REJECT:
        return Standing.REJECTED, "You rejected it; `harvester mark --clear` takes that back."
    if row.mark:
        return Standing.ACCEPTED, "You accepted it." if row.rank else "You added it; the harvest did not find it."
    if row.seed and row.accepted:
        return Standing.ACCEPTED, "It is a seed."
    facts = f"It ranks {row.rank} of {overview.counts.rows} with confidence {row.confidence:.2f}"
    cut = "the cut" if overview.cut is None else f"your cut of {overview.cut:g}"
    if row.accepted and (history := overview.harvest.history) and not set(row.spellings).isdisjoint(history.kept):
        return Standing.ACCEPTED, (
            f"{facts}. It was a member before the latest documents came, and too little has changed to drop it; "
            "`harvester rerank --fresh` judges it anew."
        )
    if row.accepted:
        return Standing.ACCEPTED, f"{facts}, above {cut}."
    rivals = [rival.name for rival in overview.harvest.rivals if name_key(row.name) in map(name_key, rival.members)]
    rivalry = f" It fits the rival class {rivals[0]!r}." if rivals else ""
    return Standing.BELOW_CUT, f"{facts}, below {cut}.{rivalry} `harvester mark --accept` takes it in."
