"""SKOS in Turtle: a scheme for each class, whose top concept is broader than its subclasses and members."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TextIO
from urllib.parse import quote

from harvester.exporters.common import Export, quoted
from harvester.exporters.hierarchy import Node, hierarchy_of
from harvester.kb.records import Listing

BASE = "urn:harvester:"
_IRI_MARKS = "%/:?#@!$&'()*+,;="


def write(export: Export, out: TextIO) -> None:
    # Written as text: building a graph first takes many times longer than all the rest of an export.
    out.write("@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n")
    for listing in export.classes:
        _write_scheme(listing, out)


def _write_scheme(listing: Listing, out: TextIO) -> None:
    root, subclasses, subclasses_of = hierarchy_of(listing)
    scheme = f"<{BASE}scheme:{root.id}>"

    def literal(text: str) -> str:
        return f"{quoted(text)}@{listing.overview.language}"  # every JSON string is a Turtle string

    def concept(node_id: str, name: str, aliases: Iterable[str], broader: list[Node], page: str | None = None) -> str:
        others = ", ".join([literal(alias) for alias in aliases if alias != name])
        parents = ", ".join([f"<{BASE}{parent.id}>" for parent in broader])
        return (
            f"\n<{BASE}{node_id}> a skos:Concept ;\n    skos:prefLabel {literal(name)} ;\n"
            + (f"    skos:altLabel {others} ;\n" if others else "")
            + (f"    skos:broader {parents} ;\n" if parents else f"    skos:topConceptOf {scheme} ;\n")
            + (f"    {_page_property(page)} ;\n" if page else "")
            + f"    skos:inScheme {scheme} .\n"
        )

    out.write(f"\n{scheme} a skos:ConceptScheme ;\n    skos:prefLabel {literal(root.name)} ;\n")
    out.write(f"    skos:hasTopConcept <{BASE}{root.id}> .\n")
    out.write(concept(*root, listing.overview.request.spec.labels, []))
    out.writelines(concept(*subclass, (), [root]) for subclass in subclasses)
    out.writelines(
        concept(row.id, row.name, row.aliases, subclasses_of(row) or [root], row.page) for row in listing.rows
    )


def _page_property(page: str) -> str:
    """A web address is a resource. A file's path is only text."""
    if page.startswith(("http://", "https://")):
        return f"<http://xmlns.com/foaf/0.1/isPrimaryTopicOf> <{quote(page, safe=_IRI_MARKS)}>"
    return f"<http://purl.org/dc/terms/identifier> {quoted(page)}"
