"""A class, its subclasses and its rows as a graph, with an edge from each to what it belongs to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from harvester.kb.names import name_key
from harvester.kb.records import Line, Listing

if TYPE_CHECKING:
    from networkx import DiGraph


class Node(NamedTuple):
    id: str  # safe in an IRI and in XML
    name: str


class Hierarchy(NamedTuple):
    root: Node
    subclasses: list[Node]
    subclasses_of: Callable[[Line], list[Node]]


def graph_of(listing: Listing) -> DiGraph:
    """Nodes are ids, with a `label` and a `kind`. Edges have a `relation`."""
    from networkx import DiGraph

    graph, root, holders = DiGraph(), _root_of(listing), defaultdict(list)
    graph.add_node(root.id, label=root.name, kind="class")
    for subclass in listing.overview.harvest.subclasses:
        if (node := f"{root.id}:{quote(name_key(subclass.name), safe='')}") not in graph:
            graph.add_node(node, label=subclass.name, kind="subclass")
            graph.add_edge(node, root.id, relation="subclass_of")
        for member in subclass.members:
            holders[name_key(member)].append(node)
    for row in listing.rows:
        kind, relation = ("member", "instance_of") if row.accepted else ("candidate", "candidate_for")
        graph.add_node(row.id, label=row.name, kind=kind)
        held_by = [node for name in row.spellings for node in holders.get(name_key(name), ())] if holders else []
        for parent in (root.id, *held_by):
            graph.add_edge(row.id, parent, relation=relation)
    return graph


def hierarchy_of(listing: Listing) -> Hierarchy:
    graph, root = graph_of(listing), _root_of(listing)

    def subclasses_among(nodes: Iterable[str]) -> list[Node]:
        return [Node(node, graph.nodes[node]["label"]) for node in nodes if graph.nodes[node]["kind"] == "subclass"]

    return Hierarchy(root, subclasses_among(graph), lambda row: subclasses_among(graph.successors(row.id)))


def _root_of(listing: Listing) -> Node:
    return Node(f"class:{quote(name_key(listing.name), safe='')}", listing.name)
