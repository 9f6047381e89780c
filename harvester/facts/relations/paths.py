"""Paths through the graph of relations, such as a father's sister's son, and the relations that they imply."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from networkx import MultiDiGraph

LONGEST_PATH = 3
_MOST_NEIGHBOURS = 40  # a path through a year or a country says nothing, and there would be very many
_FEWEST_CASES, _LEAST_PRECISION = 3, 0.65  # of a rule
_BACKWARDS = "~"


class Edge(NamedTuple):
    """`value` is the `relation` of `subject`."""

    subject: str
    relation: str
    value: str
    confidence: float = 1.0


class Route(NamedTuple):
    confidence: float  # the product of its edges'
    edges: tuple[Edge, ...]


class Step(NamedTuple):
    relation: str  # marked, if the step runs against its edge
    end: str
    edge: Edge


class Rule(NamedTuple):
    relation: str
    precision: float


class Graph:
    """Two entities may have several relations, each of which is an edge keyed by its name."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self._graph = MultiDiGraph()
        for edge in sorted(edges, key=lambda edge: (edge.confidence, edge)):  # the surest of equal edges is kept
            self._graph.add_edge(edge.subject, edge.value, edge.relation, edge=edge)
        self._steps = {entity: self._steps_from(entity) for entity in self._graph}

    def __iter__(self) -> Iterator[Edge]:
        return (edge for _, _, edge in self._graph.edges(data="edge"))

    def states(self, subject: str, relation: str, value: str) -> bool:
        return bool(self._graph.has_edge(subject, value, relation))

    def _steps_from(self, entity: str) -> list[Step]:
        along, against = self._graph.out_edges(entity, data="edge"), self._graph.in_edges(entity, data="edge")
        steps = [Step(edge.relation, value, edge) for _, value, edge in along]
        return steps + [Step(_BACKWARDS + edge.relation, subject, edge) for subject, _, edge in against]

    def routes(self, subject: str, own: Iterable[Edge] | None = None) -> dict[str, dict[str, Route]]:
        """The surest route of each kind to each entity, bar the subject's own edge to it.

        A kind reads like "father sister son", with ~ for a step against an edge. `own` replaces the subject's edges.
        """
        steps = self._steps.get(subject, [])
        if own is not None:
            steps = [step for step in steps if step.edge.subject != subject]
            steps += [Step(edge.relation, edge.value, edge) for edge in own]
        found: dict[str, dict[str, Route]] = defaultdict(dict)
        for kind, end, route in self._walk(steps, "", (subject,), Route(1.0, ())):
            is_own = len(route.edges) == 1 and route.edges[0].subject == subject
            if not is_own and route > found[end].get(kind, Route(0.0, ())):
                found[end][kind] = route
        return found

    def _walk(
        self, steps: list[Step], kind: str, seen: tuple[str, ...], route: Route
    ) -> Iterator[tuple[str, str, Route]]:
        for relation, end, edge in steps:
            if end not in seen:
                longer = (
                    f"{kind} {relation}".strip(),
                    end,
                    Route(route.confidence * edge.confidence, (*route.edges, edge)),
                )
                yield longer
                onward = self._steps.get(end, [])
                if len(seen) < LONGEST_PATH and len(onward) <= _MOST_NEIGHBOURS:
                    yield from self._walk(onward, longer[0], (*seen, end), longer[2])


def mine_rules(graph: Graph) -> dict[str, Rule]:
    """For each kind of path, the relation that mostly joins its ends.

    Pages leave much unsaid, so a path counts against a relation only if its subject has that relation to something
    else, or its two ends have another one.
    """
    stated: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for subject, relation, value, _ in graph:
        stated[subject][value].add(relation)
    right, judged, unstated = Counter[tuple[str, str]](), Counter[str](), Counter[tuple[str, str]]()
    for subject, values in stated.items():
        held = set().union(*values.values())
        for end, routes in graph.routes(subject).items():
            for kind in routes:
                judged[kind] += end in values
                right.update((kind, relation) for relation in values.get(end, ()))
                unstated.update((kind, relation) for relation in held if end not in values)
    rules: dict[str, Rule] = {}
    for (kind, relation), count in sorted(right.items()):
        precision = count / (judged[kind] + unstated[kind, relation] + 1)
        if count >= _FEWEST_CASES and precision >= rules.get(kind, Rule("", _LEAST_PRECISION)).precision:
            rules[kind] = Rule(relation, precision)
    return rules


def infer(graph: Graph, subject: str, rules: Mapping[str, Rule]) -> Iterator[tuple[Edge, tuple[Edge, ...]]]:
    """The relations that the graph implies and does not state, each with its path."""
    for end, routes in graph.routes(subject).items():
        implied = [
            (route.confidence * rules[kind].precision, rules[kind].relation, route.edges)
            for kind, route in routes.items()
            if kind in rules
        ]
        if implied:
            confidence, relation, path = max(implied)
            if not graph.states(subject, relation, end):
                yield Edge(subject, relation, end, confidence), path
