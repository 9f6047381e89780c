"""Answers a list question: a harvest gives the class, and passages say which members meet the condition."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import sum_by, top
from harvester.facts.passages import find_passages
from harvester.facts.questions import Question
from harvester.facts.results import Value
from harvester.facts.subjects import Subjects
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.model.harvest import Candidate
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import to_phrase

_PASSAGES = 600
_QUOTES = 3
_LEAST_MEMBER, _ACCEPTED = 0.2, 0.8  # the least confidence of a candidate that is tried, and of an accepted one
# How sure one sentence is if the member stands in it, and if it is on the member's page.
_NAMED, _ON_PAGE = 0.7, 0.6
_REACH = 25  # tokens between the member and the condition at which a sentence counts half


def find_members(index: Index, question: Question, members: Sequence[Candidate]) -> list[Value]:
    corpus, focus = index.documents, to_phrase(question.focus, index.language)
    condition = [forms for forms in question.keywords if forms[0] not in focus]
    if not condition:
        return [Value(m.name, m.confidence, tuple(m.evidence[:_QUOTES])) for m in members if m.accepted and m.evidence]
    members = [member for member in members if member.accepted or member.confidence >= _LEAST_MEMBER]
    passages = find_passages(corpus, condition, _PASSAGES)
    text, sentences = passages.text, passages.sentences
    negated = sum_by(sentences, has(text.traits, t.NEGATOR), 0) > 0
    met = np.flatnonzero(passages.held_by(sentences).all(axis=1) & ~negated)
    hits = np.flatnonzero(passages.hits.any(axis=1) & np.isin(sentences, met))
    if not len(hits) or not members:
        return []

    subjects = Subjects(index, [(member.name, *member.aliases) for member in members])
    mentions = subjects.mentions.where(subjects.whole)
    pages = dict(zip(corpus.document_at(subjects.pages.starts).tolist(), subjects.pages.owners.tolist(), strict=True))
    support: list[tuple[int, int, int, float]] = []
    for sentence in met.tolist():
        first, last = text.positions[sentences == sentence][[0, -1]]
        words = text.positions[hits[sentences[hits] == sentence]]
        named = mentions.where(np.arange(*np.searchsorted(mentions.starts, [first, last + 1])))
        for owner, start, end in zip(*(column.tolist() for column in named), strict=True):
            if start not in words:
                support.append((owner, start, end, _NAMED / (1 + abs(words - start).max() / _REACH)))
        if (subject := pages.get(int(corpus.document_at(words[:1])[0]))) is not None and subject not in named.owners:
            support.append((subject, words[0], words[0] + 1, _ON_PAGE / (1 + np.ptp(words) / _REACH)))
    if not support:
        return []

    owners, starts, ends, chances = map(np.array, zip(*support, strict=True))
    belonging = np.array([max(member.confidence, _ACCEPTED * member.accepted) for member in members])
    confidence = belonging * -np.expm1(sum_by(owners, np.log1p(-chances), len(members)))
    found = []
    for owner in top(confidence, len(members)).tolist():
        rows = top(chances * (owners == owner), _QUOTES)
        quotes = quote_spans(corpus, starts[rows], ends[rows], "passage", [""] * len(rows))
        found.append(Value(members[owner].name, round(float(confidence[owner]), 4), tuple(quotes)))
    return found
