"""Each place that gives a subject a value for one attribute, whether in a field, a column or a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from harvester.facts.claims import quote_values
from harvester.facts.layout import Field, Wording
from harvester.facts.providers import COLUMN, FIELD, Provider, join_places
from harvester.facts.subjects import Subjects
from harvester.facts.values import value_reader
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text.spelling import BREAK_FORM

_ON_PAGE, _ELSEWHERE = 0.9, 0.7  # the precision of a field on the main page, and of any other


class Reading(NamedTuple):
    text: str  # without marks and asides
    start: int
    end: int


class Statement(NamedTuple):
    owner: int
    provider: Provider
    readings: list[Reading]  # the likeliest first
    content: int  # equal for copies of its passage or, outside prose, of its document
    context: tuple[int, int]  # what must be quoted: from a field's label, or all that a rule matched

    @property
    def value(self) -> Reading:
        return self.readings[0]

    @property
    def in_prose(self) -> bool:
        return self.provider.kind not in (FIELD, COLUMN)


def field_statements(subjects: Subjects, attribute: str, fields: Sequence[Field]) -> list[Statement]:
    corpus, reader = subjects.corpus, value_reader(subjects.language)
    wordings = [(field.start, wording) for field in fields for wording in field.readings]
    lines = iter(corpus.texts(*np.array([span for _, each in wordings for span in each.spans], int).reshape(-1, 2).T))
    labels = corpus.texts(*np.array([(start, each.spans[0][0]) for start, each in wordings], int).reshape(-1, 2).T)

    def read(wording: Wording, label: str) -> Reading:
        written = [_one_line(next(lines)) for _ in wording.spans]
        text = reader.clean(*written) if wording.is_list else reader.clean(" ".join(written))
        return Reading(reader.with_unit(text, label), wording.spans[0][0], wording.spans[-1][1])

    readings = (read(wording, label) for (_, wording), label in zip(wordings, labels, strict=True))
    on_page, elsewhere = (Provider(FIELD, attribute, each, join_places([])) for each in (_ON_PAGE, _ELSEWHERE))
    documents, found = corpus.document_at(np.array([field.start for field in fields], np.int64)), []
    for field, content in zip(fields, corpus.get("documents.content", documents).tolist(), strict=True):
        if own := [reading for reading in islice(readings, len(field.readings)) if reading.text]:
            found.append(
                Statement(
                    field.owner, on_page if field.is_page else elsewhere, own, content, (field.start, field.start)
                )
            )
    return found


def provided_statements(subjects: Subjects, providers: Sequence[Provider]) -> list[Statement]:
    """In an order that depends on the text alone."""
    corpus, reader, found = subjects.corpus, value_reader(subjects.language), []
    for provider in providers:
        order = np.argsort(corpus.stable_ids(provider.values.starts), kind="stable")
        values, matched = provider.values.where(order), (provider.matched or provider.values).where(order)
        contents = corpus.get("passages.content", corpus.passage_at(values.starts))
        if provider.kind == COLUMN:
            contents = corpus.get("documents.content", corpus.document_at(values.starts))
        columns = (column.tolist() for column in (contents, *values, *matched[1:]))
        for written, content, owner, start, end, left, right in zip(corpus.texts(*values[1:]), *columns, strict=True):
            if text := reader.with_unit(reader.clean(_one_line(written)), provider.aside):
                found.append(Statement(owner, provider, [Reading(text, start, end)], content, (left, right)))
    return found


def quote_statements(corpus: Corpus, statements: Sequence[Statement]) -> list[Evidence]:
    """The index may have joined a field to its neighbours or broken a sentence, so each is quoted by its own extent."""
    spans = np.array([(*each.context, *each.value[1:]) for each in statements], np.int64).reshape(-1, 4).T
    lefts, starts, ends, rights = spans[0], spans[2], spans[3], np.maximum(spans[1], spans[3])
    providers = [each.provider for each in statements]
    openings, closings = (quote_values(corpus, edges, edges + 1, providers) for edges in (lefts, rights - 1))
    parts = corpus.texts(lefts, ends), corpus.texts(starts, ends), corpus.texts(lefts, rights)
    quotes = []
    for statement, opening, closing, *texts in zip(statements, openings, closings, *parts, strict=True):
        upto, written, whole = map(_one_line, texts)
        before, after = opening.text[: opening.start], whole[len(upto) :] + closing.text[closing.end :]
        if statement.provider.kind == FIELD:
            before, after = upto.removesuffix(written).strip(" :=.") + ": ", ""
        else:
            before += upto.removesuffix(written)
        quote = replace(opening, text=before + written + after, start=len(before), end=len(before + written))
        quotes.append(_marking(quote, statement.value.text))
    return quotes


def _one_line(text: str) -> str:
    return " ".join(text.replace(BREAK_FORM, " ").split())


def _marking(quote: Evidence, value: str) -> Evidence:
    """Leave a mark or an aside outside the marked words, if the value stands there in one piece."""
    at = quote.text.find(value, quote.start, quote.end)
    return quote if at < 0 else replace(quote, start=at, end=at + len(value))
