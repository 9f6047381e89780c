"""GraphML: the hierarchy of each class, with each row's aliases, confidence and verdict."""

from __future__ import annotations

import re
from io import BytesIO
from typing import TYPE_CHECKING, TextIO

from harvester.exporters.common import Export
from harvester.exporters.hierarchy import graph_of

if TYPE_CHECKING:
    from networkx import DiGraph

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(export: Export, out: TextIO) -> None:
    import networkx

    graph = networkx.DiGraph()
    for listing in export.classes:
        graph.update(graph_of(listing))
        for row in listing.rows:
            graph.add_node(row.id, confidence=round(float(row.confidence), 4), accepted=bool(row.accepted))
            if row.aliases:
                graph.add_node(row.id, aliases=_for_xml(" | ".join(row.aliases)))
    write_graph(graph, out)


def write_graph(graph: DiGraph, out: TextIO) -> None:
    """Every node has a `label`."""
    import networkx

    for _, attributes in graph.nodes(data=True):
        attributes["label"] = _for_xml(attributes["label"])
    written = BytesIO()
    networkx.write_graphml(graph, written, named_key_ids=True)
    out.write(written.getvalue().decode())


def _for_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
