"""Runs rounds until the queries are spent, nothing new is found or the budget ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from harvester.arrays import top
from harvester.index import Index
from harvester.loop.checks import check_request
from harvester.loop.decision import decide
from harvester.loop.log_opinion import with_log_opinion
from harvester.loop.results import build_harvest
from harvester.loop.search import Judge, Search, learned_judge
from harvester.loop.web_queries import search_queries
from harvester.model.harvest import Harvest, Round, Stop
from harvester.model.request import NO_FEEDBACK, ClassSpec, Feedback, Settings
from harvester.model.rules import Template, load_templates

_DEFAULTS = Settings()
_MEMBER = 0.5
_ROUNDS = 3


def run_harvest(
    index: Index,
    spec: ClassSpec,
    *,
    feedback: Feedback = NO_FEEDBACK,
    settings: Settings = _DEFAULTS,
    exclusive: Sequence[ClassSpec] = (),
    on_round: Callable[[Round], None] | None = None,
    fetch: Callable[[Sequence[str]], Index | None] | None = None,
    judge: Judge = learned_judge,
    pooled: list[str] | None = None,
) -> Harvest:
    """Grow one class.

    `exclusive` classes share no member with it. `fetch` gets search queries before each round, and returns a new
    index if it added pages. Training passes its own `judge`, and a list to be filled with the `pooled` names.
    """
    check_request(index, spec, feedback, settings, can_fetch=fetch is not None)
    templates = [rule for path in index.language.rule_files for rule in _built_in(path)]
    templates += [rule for path in settings.rule_files for rule in load_templates(path)]
    search = Search(index, spec, feedback, templates, settings, judge)
    rivals = [Search(index, other, NO_FEEDBACK, templates, settings, judge) for other in exclusive]
    rounds: list[Round] = []
    members: set[int] = set()
    asked: set[str] = set()
    stop = Stop.BUDGET
    budget = settings.rounds or _ROUNDS + (not search.seeds or fetch is not None)
    for number in range(1, budget + 1):
        queries = [query for query in search_queries(search.inquiry, spec) if query not in asked] if fetch else []
        asked.update(queries)
        if fetch and queries and (grown := fetch(queries)):
            search, *rivals = (each.moved_to(grown) for each in (search, *rivals))
        pooled_before = len(search.inquiry.pool)
        searches = [search, *rivals]
        for each in searches:
            each.run_round()
        for each, confidence in zip(searches, decide(searches), strict=True):
            each.promote(confidence)

        inquiry = search.inquiry
        believed = inquiry.confidence >= _MEMBER
        new = set(inquiry.pool.keys[believed].tolist()) - members
        members |= new
        leaders = tuple(inquiry.pool.names[row] for row in top(inquiry.confidence, 5).tolist())
        issued = tuple(dict.fromkeys([*queries, *inquiry.queries]))
        rounds.append(Round(number, len(inquiry.pool), int(believed.sum()), len(new), issued, leaders))
        if on_round:
            on_round(rounds[-1])
        if number > 1 and len(inquiry.pool) == pooled_before and not issued and not new:
            stop = Stop.QUERIES_SPENT
        elif number > 2 and not new:
            stop = Stop.NOTHING_NEW
        if stop != Stop.BUDGET:
            break
    search.inquiry.confidence = with_log_opinion(search, decide([search, *rivals], final=True)[0], budget)
    if pooled is not None:
        pooled += search.inquiry.pool.names
    return build_harvest(search, rounds, stop)


@cache
def _built_in(path: Path) -> list[Template]:
    return load_templates(path)
