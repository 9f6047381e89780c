"""GraphML: a directed graph with an edge from each row and subclass to what it belongs to."""

from __future__ import annotations

import re
from html import escape
from typing import TextIO

from harvester.exporters.common import Export
from harvester.exporters.hierarchy import Node, hierarchy_of

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="aliases" for="node" attr.name="aliases" attr.type="string"/>
<key id="confidence" for="node" attr.name="confidence" attr.type="double"/>
<key id="accepted" for="node" attr.name="accepted" attr.type="boolean"/>
<key id="relation" for="edge" attr.name="relation" attr.type="string"/>
<graph edgedefault="directed">
"""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(export: Export, out: TextIO) -> None:
    out.write(_HEAD)
    for listing in export.classes:
        root, subclasses, subclasses_of = hierarchy_of(listing)
        out.write(_node(*root, "class"))
        out.writelines(_node(*node, "subclass") + _edge(node.id, root, "subclass_of") for node in subclasses)
        for row in listing.rows:
            facts = f'<data key="confidence">{row.confidence:.4f}</data>'
            facts += f'<data key="accepted">{"true" if row.accepted else "false"}</data>'
            if row.aliases:
                facts += f'<data key="aliases">{_text(" | ".join(row.aliases))}</data>'
            kind, relation = ("member", "instance_of") if row.accepted else ("candidate", "candidate_for")
            out.write(_node(row.id, row.name, kind, facts))
            out.writelines(_edge(row.id, parent, relation) for parent in (root, *subclasses_of(row)))
    out.write("</graph>\n</graphml>\n")


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", escape(text, quote=False))


def _node(node_id: str, name: str, kind: str, facts: str = "") -> str:
    return f'<node id="{node_id}"><data key="label">{_text(name)}</data><data key="kind">{kind}</data>{facts}</node>\n'


def _edge(source_id: str, target: Node, relation: str) -> str:
    return f'<edge source="{source_id}" target="{target.id}"><data key="relation">{relation}</data></edge>\n'
