"""What a round learns about the class itself before it proposes names: its labels, good rules and pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harvester.extractors.rules import RULE, productive_rules
from harvester.loop.class_name import infer_name
from harvester.loop.naming import find_labels, find_subclasses
from harvester.state import State, Support
from harvester.state.member_pages import MemberPages


def prepare(state: State, supports: Sequence[Support], *, infers_labels: bool) -> State:
    """`supports` are those of the round before."""
    if infers_labels:
        state = _with_labels(state, supports)
    members, anchors = state.beliefs.members, state.beliefs.anchors
    if state.plan.finds_member_pages and members.any() and state.index.documents.size("tokens"):
        state = replace(state, member_pages=MemberPages(state.pool, members**2 + anchors))
    return state


def with_productive_rules(state: State, supports: Sequence[Support]) -> State:
    """Judges each rule by what has become of the names that it gave."""
    matches = next((each.findings for each in supports if each.kind is RULE), None)
    return replace(state, productive=productive_rules(state, matches)) if matches else state


def _with_labels(state: State, supports: Sequence[Support]) -> State:
    plan = state.plan
    wanted = plan.related_labels_if_named if state.named_by_user else plan.related_labels
    namings = find_labels(state, supports) if wanted else []
    if plan.infers_name and not state.named_by_user and (inferred := infer_name(state, namings)):
        state = replace(state.with_labels([inferred[0]]), name_confidence=inferred[1])
    if plan.finds_subclasses:
        subclasses = tuple(find_subclasses(state, supports))
        state = replace(state, subclasses=subclasses, related=state.related + subclasses)
    taken = {label.core for label in (*state.labels, *state.related)}
    fresh = [naming.label for naming in namings if naming.label.core not in taken]
    return replace(state, related=(*state.related, *fresh[:wanted]))
