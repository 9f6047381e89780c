"""What is done in each round."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RoundPlan:
    quota_share: float  # of each kind's quota of new names
    first: bool = False  # nothing has been ranked yet, so the members are the user's own
    follows_first: bool = False
    infers_name: bool = False  # of a class that the user did not name
    related_labels: int = 0  # how many more are followed, for a class that the user did not name
    related_labels_if_named: int = 0
    finds_subclasses: bool = False
    finds_member_pages: bool = False
    reads_member_pages: bool = False
    may_stop: bool = False  # if it finds no new member


_SCHEDULE = (
    RoundPlan(0.8, first=True, finds_member_pages=True),
    RoundPlan(
        1.0,
        follows_first=True,
        infers_name=True,
        related_labels=6,
        related_labels_if_named=6,
        finds_subclasses=True,
        finds_member_pages=True,
        reads_member_pages=True,
    ),
    RoundPlan(0.6, infers_name=True, related_labels=3, finds_member_pages=True, reads_member_pages=True, may_stop=True),
    RoundPlan(0.3, may_stop=True),
)
_USUAL_ROUNDS = 3


def plan_of(round: int) -> RoundPlan:
    """Rounds are numbered from 1, and the last plan serves all later ones."""
    return _SCHEDULE[min(round, len(_SCHEDULE)) - 1]


def progress_at(round: int) -> float:
    """How much of the schedule has been reached, up to 1."""
    return min(round / len(_SCHEDULE), 1)


def usual_rounds(*, starts_cold: bool) -> int:
    """One more round is needed where seeds or pages have to be found first."""
    return _USUAL_ROUNDS + starts_cold
