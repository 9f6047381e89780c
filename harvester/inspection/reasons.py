"""Says in words why a row was listed, and what each assessor's score measures."""

from __future__ import annotations

import re
from collections.abc import Sequence

from harvester.model.harvest import Candidate, Evidence

SCORE_MEANINGS = {
    "class model": "How much it resembles the members in spelling, meaning and context.",
    "word model": "How surely a model of the members' mentions reads just these words as a member.",
    "agreement": "How well the lists and patterns that hold it agree with the members.",
    "pmi": "How often it stands beside the phrases that mark the seeds.",
    "topicality": "How often it stands near the name of the class.",
    "theme": "Whether its documents are about the same things as the members'.",
    "text signature": "Whether the words before and after it are those around members.",
    "query signature": "Whether it is searched for with the same words as members.",
    "walk": "How closely shared documents and lists tie it to the seeds.",
    "redundancy": "How many independent sources name it.",
    "termness": "How often it is a whole phrase, and not part of a longer one.",
}
_MOST_REASONS = 4
# For each kind of evidence, strongest first: the sentence, and the one for where its pattern is not quoted.
_SENTENCES = {
    "rule": ("The text says that it is a member: “{}”.", "The text says that it is a member."),
    "list": ("", "It is in a list with members."),
    "related label": ("The text names it under a related class: “{}”.", "The text names it under a related class."),
    "wider rule": ("The text names it under a wider class: “{}”.", "The text names it under a wider class."),
    "coordination": ("", "It is named in one sentence with members, as in “A, B and C”."),
    "wrapper": ("", "A page marks it up in the same way as members."),
    "template": ("People search for it as for members: “{}”.", "People search for it as they do for members."),
    "title": ("", "It is the subject of a page that speaks of the class."),
    "pattern": ("Like members, it stands in “{}”.", "It stands next to the same words as members."),
    "blocks": ("", "It is laid out on a page in the same way as members."),
    "shape": ("", "It shares a word or an ending with members."),
    "neighbour": ("", "It is unusually common near members."),
}


def reasons_for(row: Candidate, evidence: Sequence[Evidence]) -> list[str]:
    """A few sentences, the strongest first."""
    first = {quote.extractor: quote for quote in reversed(evidence)}
    reasons = [_sentence(kind, first.get(kind)) for kind in _SENTENCES if kind in row.extractors or kind in first]
    likeness = _likeness(evidence)
    return list(dict.fromkeys(reasons))[: _MOST_REASONS - len(likeness)] + likeness


def _sentence(kind: str, quote: Evidence | None) -> str:
    quoting, general = _SENTENCES[kind]
    if quote and quote.siblings:
        return f"It is listed with {', '.join(quote.siblings[:3])}."
    if not (quoting and quote and quote.pattern):
        return general
    return quoting.format(re.sub(r"(?<!\w)_(?!\w)", "…", quote.pattern))


def _likeness(evidence: Sequence[Evidence]) -> list[str]:
    """The sweep words its own reasons, and the longest says most."""
    said = max((quote.pattern for quote in evidence if quote.extractor == "sweep"), key=len, default="")
    clauses = [f"is {clause}" if clause.startswith("most like") else clause for clause in said.split("; ")]
    return [f"It {', and '.join(clauses)}."] if said else []
