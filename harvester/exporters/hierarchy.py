"""A class, its subclasses and its members as a graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from harvester.kb.names import name_key
from harvester.kb.records import Line, Listing


class Node(NamedTuple):
    id: str  # safe in an IRI and in XML
    name: str


class Hierarchy(NamedTuple):
    root: Node
    subclasses: list[Node]
    subclasses_of: Callable[[Line], list[Node]]


def hierarchy_of(listing: Listing) -> Hierarchy:
    root = Node(f"class:{quote(name_key(listing.name), safe='')}", listing.name)
    nodes: dict[str, Node] = {}
    holders: dict[str, list[Node]] = {}
    for subclass in listing.overview.harvest.subclasses:
        node_id = f"{root.id}:{quote(name_key(subclass.name), safe='')}"
        node = nodes.setdefault(node_id, Node(node_id, subclass.name))
        for member in subclass.members:
            holders.setdefault(name_key(member), []).append(node)

    def subclasses_of(row: Line) -> list[Node]:
        if not holders:
            return []
        return list(dict.fromkeys(node for name in row.spellings for node in holders.get(name_key(name), ())))

    return Hierarchy(root, list(nodes.values()), subclasses_of)
