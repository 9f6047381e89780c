"""The tree of discovered classes, with their best members, as SKOS or GraphML."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from harvester.discovery.classes import DiscoveredClass
from harvester.exporters import FORMATS, graphml, skos
from harvester.exporters.common import ExportReport
from harvester.exporters.hierarchy import Node
from harvester.model.errors import UsageError
from harvester.outputs.guard import Output, OutputGuard

TREE_FORMATS = ("skos", "graphml")


def choose_tree_format(name: str | None, output: Output) -> str:
    """The format of that name, or else the one with the output file's suffix."""
    suffix = output.suffix.lower() if isinstance(output, Path) else ""
    chosen = name.lower() if name else next((each for each in TREE_FORMATS if FORMATS[each].suffix == suffix), "")
    if chosen not in TREE_FORMATS:
        choices = " or ".join(f"{each} ({FORMATS[each].suffix})" for each in TREE_FORMATS)
        raise UsageError(f"Discovered classes are written as {choices}. Give --format, or a file with that suffix.")
    return chosen


def export_tree(
    classes: Sequence[DiscoveredClass], format_name: str, language: str, output: Output, guard: OutputGuard
) -> ExportReport:
    with guard.writing(output) as out:
        if format_name == "skos":
            _write_skos(classes, language, out)
        else:
            _write_graphml(classes, out)
    return ExportReport(len(classes), [output] if isinstance(output, Path) else [], [])


def _class_node(name: str) -> Node:
    return Node(f"class:discovered:{quote(name, safe='')}", name)


def _members(classes: Sequence[DiscoveredClass]) -> dict[Node, list[Node]]:
    """Each member with its classes. A name in several classes is one node."""
    holders = defaultdict(list)
    for each in classes:
        for member in each.members:
            holders[Node(f"name:{quote(member, safe='')}", member)].append(_class_node(each.name))
    return holders


def _write_skos(classes: Sequence[DiscoveredClass], language: str, out: TextIO) -> None:
    scheme = skos.Scheme(Node("discovered", "discovered classes"), language)
    out.write(skos.PREFIXES + scheme.opening([_class_node(each.name) for each in classes if not each.parent]))
    for each in classes:
        out.write(scheme.concept(*_class_node(each.name), (), [_class_node(each.parent)] if each.parent else []))
    out.writelines(scheme.concept(*member, (), holders) for member, holders in _members(classes).items())


def _write_graphml(classes: Sequence[DiscoveredClass], out: TextIO) -> None:
    from networkx import DiGraph

    graph = DiGraph()
    for each in classes:
        node = _class_node(each.name)
        graph.add_node(node.id, label=each.name, kind="class", size=each.size)
        if each.parent:
            graph.add_edge(node.id, _class_node(each.parent).id, relation="subclass_of")
    for member, holders in _members(classes).items():
        graph.add_node(member.id, label=member.name, kind="member")
        graph.add_edges_from([(member.id, holder.id) for holder in holders], relation="instance_of")
    graphml.write_graph(graph, out)
