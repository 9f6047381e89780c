"""Turns rules and seed sets into queries for a search service."""

from __future__ import annotations

from itertools import zip_longest

from harvester.model.request import ClassSpec
from harvester.state import State

_RULES = 6
_SEED_SETS = 6


def search_queries(state: State, spec: ClassSpec) -> list[str]:
    """Best first: the productive rules' keywords alternate with sets of members that a list would hold together."""
    order = range(len(state.rules)) if state.productive is None else state.productive
    by_rule = [label.text for label in state.labels]
    for label in (*state.labels, *state.related[:1]):
        by_rule += [_quoted(state.rules[rule].queries(label.singular, label.plural)[0]) for rule in order[:_RULES]]
    members = [state.pool.names[row] for row in state.beliefs.leaders(3 * _SEED_SETS * state.round).tolist()]
    names = list(dict.fromkeys([*sorted(spec.seeds), *members]))
    # The whole set finds long lists; later rounds start further down, where the less famous members are.
    skipped = min(2 * _SEED_SETS * max(state.round - 2, 0), max(len(names) - 2 * _SEED_SETS, 0))
    sets = [names[:3], *(names[start : start + 2] for start in range(skipped, len(names), 2))][:_SEED_SETS]
    by_seeds = [" ".join(map(_quoted, seeds)) for seeds in sets if seeds]
    return list(dict.fromkeys(query for pair in zip_longest(by_rule, by_seeds) for query in pair if query))


def _quoted(phrase: str) -> str:
    return '"' + " ".join(phrase.replace('"', " ").split()) + '"'
