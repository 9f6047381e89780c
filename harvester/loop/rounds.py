"""Runs rounds until the queries are spent, nothing new is found or the budget ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from harvester.arrays import Floats, top
from harvester.index import Index
from harvester.loop.bootstrap import Bootstrap
from harvester.loop.parts import Parts
from harvester.loop.web_queries import search_queries
from harvester.model.harvest import Round, Stop
from harvester.model.request import NO_FEEDBACK, ClassSpec, Feedback
from harvester.ranking.confidence import exclusive_confidences
from harvester.state.schedule import plan_of, usual_rounds

Fetch = Callable[[Sequence[str]], Index | None]

_MEMBER = 0.5
_LEADERS = 5


class Grown(NamedTuple):
    bootstrap: Bootstrap
    confidence: Floats  # calibrated, for each pooled name
    rounds: list[Round]
    stop: Stop


def run_rounds(
    index: Index,
    spec: ClassSpec,
    feedback: Feedback,
    parts: Parts,
    *,
    exclusive: Sequence[ClassSpec] = (),
    on_round: Callable[[Round], None] | None = None,
    fetch: Fetch | None = None,
) -> Grown:
    """The class comes first among those that are grown together."""
    classes = [Bootstrap(index, spec, feedback, parts)]
    classes += [Bootstrap(index, other, NO_FEEDBACK, parts.for_rivals()) for other in exclusive]
    budget = parts.settings.rounds or usual_rounds(starts_cold=bool(fetch) or not classes[0].state.given.seeds)
    progress = _Progress()
    while not progress.stop and len(progress.rounds) < budget:
        searched = progress.unasked(search_queries(classes[0].state, spec)) if fetch else []
        if fetch and searched and (index_now := fetch(searched)):
            classes = [each.moved_to(index_now) for each in classes]
        for each in classes:
            each.run_round()
        confidences = exclusive_confidences([(each.state.pool, each.log_odds()) for each in classes])
        for each, confidence in zip(classes, confidences, strict=True):
            each.promote(confidence)
        progress.record(classes[0], searched)
        if on_round:
            on_round(progress.rounds[-1])
    confidences = exclusive_confidences([(each.state.pool, each.calibrated_log_odds()) for each in classes])
    return Grown(classes[0], confidences[0], progress.rounds, progress.stop or Stop.BUDGET)


class _Progress:
    """What the rounds have found and asked, and whether another is worth running."""

    def __init__(self) -> None:
        self.rounds: list[Round] = []
        self.stop: Stop | None = None
        self._members: set[int] = set()
        self._asked: set[str] = set()

    def unasked(self, queries: Sequence[str]) -> list[str]:
        new = [query for query in queries if query not in self._asked]
        self._asked.update(new)
        return new

    def record(self, bootstrap: Bootstrap, searched: Sequence[str]) -> None:
        pool, confidence = bootstrap.state.pool, bootstrap.state.beliefs.confidence
        members = set(pool.keys[confidence >= _MEMBER].tolist())
        new = members - self._members
        self._members |= new
        leaders = tuple(pool.names[row] for row in top(confidence, _LEADERS).tolist())
        queries = tuple(dict.fromkeys([*searched, *bootstrap.queries]))
        self.rounds.append(Round(len(self.rounds) + 1, len(pool), len(members), len(new), queries, leaders))
        plan = plan_of(len(self.rounds))
        if not new and not plan.first and not queries and not bootstrap.admitted:
            self.stop = Stop.QUERIES_SPENT
        elif not new and plan.may_stop:
            self.stop = Stop.NOTHING_NEW
