"""SKOS in Turtle: a scheme for each class, whose top concept is broader than its subclasses and members."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TextIO
from urllib.parse import quote

from harvester.exporters.common import Export, quoted
from harvester.exporters.hierarchy import Node, hierarchy_of
from harvester.kb.records import Listing

BASE = "urn:harvester:"
PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
_IRI_MARKS = "%/:?#@!$&'()*+,;="


class Scheme:
    """Writes concepts as text: building a graph first takes many times longer than all the rest of an export."""

    def __init__(self, subject: Node, language: str) -> None:
        self._iri, self._name, self._language = f"<{BASE}scheme:{subject.id}>", subject.name, language

    def opening(self, top_concepts: Sequence[Node]) -> str:
        tops = f" ;\n    skos:hasTopConcept {_iris(top_concepts)}" if top_concepts else ""
        return f"\n{self._iri} a skos:ConceptScheme ;\n    skos:prefLabel {self._literal(self._name)}{tops} .\n"

    def concept(
        self, node_id: str, name: str, aliases: Iterable[str], broader: Sequence[Node], page: str | None = None
    ) -> str:
        others = ", ".join([self._literal(alias) for alias in aliases if alias != name])
        return (
            f"\n<{BASE}{node_id}> a skos:Concept ;\n    skos:prefLabel {self._literal(name)} ;\n"
            + (f"    skos:altLabel {others} ;\n" if others else "")
            + (f"    skos:broader {_iris(broader)} ;\n" if broader else f"    skos:topConceptOf {self._iri} ;\n")
            + (f"    {_page_property(page)} ;\n" if page else "")
            + f"    skos:inScheme {self._iri} .\n"
        )

    def _literal(self, text: str) -> str:
        return f"{quoted(text)}@{self._language}"  # every JSON string is a Turtle string


def write(export: Export, out: TextIO) -> None:
    out.write(PREFIXES)
    for listing in export.classes:
        _write_scheme(listing, out)


def _write_scheme(listing: Listing, out: TextIO) -> None:
    root, subclasses, subclasses_of = hierarchy_of(listing)
    scheme = Scheme(root, listing.overview.language)
    out.write(scheme.opening([root]) + scheme.concept(*root, listing.overview.request.spec.labels, []))
    out.writelines(scheme.concept(*subclass, (), [root]) for subclass in subclasses)
    out.writelines(
        scheme.concept(row.id, row.name, row.aliases, subclasses_of(row) or [root], row.page) for row in listing.rows
    )


def _iris(nodes: Iterable[Node]) -> str:
    return ", ".join([f"<{BASE}{node.id}>" for node in nodes])


def _page_property(page: str) -> str:
    """A web address is a resource. A file's path is only text."""
    if page.startswith(("http://", "https://")):
        return f"<http://xmlns.com/foaf/0.1/isPrimaryTopicOf> <{quote(page, safe=_IRI_MARKS)}>"
    return f"<http://purl.org/dc/terms/identifier> {quoted(page)}"
