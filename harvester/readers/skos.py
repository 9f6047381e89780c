"""The labels of a SKOS vocabulary, or of any RDF with `rdfs:label`."""

from __future__ import annotations

import re
from collections import Counter

from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import decode_text
from harvester.readers.limits import LARGEST_XML_PART, read_whole

# JSON-LD is left out: its parser fetches contexts from the network.
_SYNTAXES = {".ttl": "turtle", ".nt": "turtle", ".rdf": "xml", ".owl": "xml"}
_TURTLE = re.compile(rb"^(?:@prefix|@base|PREFIX) .*<|^<http\S+> <http", re.M)


def rdf_syntax(part: Part) -> str | None:
    if b"<rdf:RDF" in part.head:
        return "xml"
    return "turtle" if _TURTLE.search(part.head) else _SYNTAXES.get(part.suffix)


def read_concepts(part: Part, syntax: str) -> list[list[str]]:
    """Return each concept's labels, the preferred one first, in alphabetical order of concepts.

    The preferred label is the English or untagged one, or else the one in the vocabulary's commonest language.
    """
    from xml.sax import SAXException

    from rdflib import RDF, RDFS, SKOS, Graph, Literal
    from rdflib.exceptions import Error

    from harvester.readers.xmlstream import without_entities

    body = read_whole(part.stream, LARGEST_XML_PART)
    try:
        graph = Graph().parse(data=without_entities(body) if syntax == "xml" else decode_text(body), format=syntax)
    except (Error, SAXException, SyntaxError, ValueError, IndexError, AssertionError, RecursionError) as error:
        raise SourceError(f"it is not valid RDF ({' '.join(str(error).split())[:120]})") from error
    preferred = SKOS.prefLabel if (None, SKOS.prefLabel, None) in graph else RDFS.label
    languages = Counter(label.language for label in graph.objects(None, preferred) if isinstance(label, Literal))

    def rank(label: Literal) -> tuple[bool, int, str, str]:
        language = label.language or "en"
        return not language.startswith("en"), -languages[label.language], language, str(label)

    # What others are filed under is the list's own heading, unless it is itself filed under something.
    filed = {*graph.subjects(SKOS.broader), *graph.objects(None, SKOS.narrower)}
    tops = {*graph.objects(None, SKOS.broader), *graph.subjects(SKOS.narrower)} - filed
    groupings = {*graph.subjects(RDF.type, SKOS.ConceptScheme), *graph.subjects(RDF.type, SKOS.Collection)}
    concepts = []
    for concept in set(graph.subjects(preferred)) - groupings - (tops if len(tops) == 1 else set()):
        names, others = (
            sorted((label for label in graph.objects(concept, kinds) if isinstance(label, Literal)), key=rank)
            for kinds in (preferred, SKOS.altLabel | SKOS.hiddenLabel)
        )
        if names:
            concepts.append([" ".join(label.split()) for label in (*names, *others)])
    return sorted(concepts)
