"""Each place that gives a subject a value for one attribute, whether in a field, a column or a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from harvester.facts.claims import quote_values
from harvester.facts.layout import Field
from harvester.facts.providers import COLUMN, FIELD, Provider, join_places
from harvester.facts.subjects import Subjects
from harvester.facts.values import value_reader
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text.spelling import BREAK_FORM

_ON_PAGE, _IN_SECTION = 0.9, 0.7  # the precision of a field


class Reading(NamedTuple):
    text: str  # without marks and asides
    start: int
    end: int


class Statement(NamedTuple):
    owner: int
    provider: Provider
    readings: list[Reading]  # the likeliest first
    content: int  # equal for copies of its passage or, outside prose, of its document
    label_start: int = -1  # of a field

    @property
    def value(self) -> Reading:
        return self.readings[0]

    @property
    def in_prose(self) -> bool:
        return self.provider.kind not in (FIELD, COLUMN)


def field_statements(subjects: Subjects, attribute: str, fields: Sequence[Field]) -> list[Statement]:
    corpus, reader = subjects.corpus, value_reader(subjects.language)
    spans = np.array([(field.start, *span) for field in fields for span in field.readings], np.int64).reshape(-1, 3).T
    written = zip(corpus.texts(*spans[:2]), corpus.texts(*spans[1:]), *spans[1:].tolist(), strict=True)
    readings = (Reading(reader.with_unit(reader.clean(text), label), *span) for label, text, *span in written)
    on_page, in_section = (Provider(FIELD, attribute, each, join_places([])) for each in (_ON_PAGE, _IN_SECTION))
    documents, found = corpus.document_at(np.array([field.start for field in fields], np.int64)), []
    for field, content in zip(fields, corpus.get("documents.content", documents).tolist(), strict=True):
        if own := [reading for reading in islice(readings, len(field.readings)) if reading.text]:
            found.append(Statement(field.owner, on_page if field.is_page else in_section, own, content, field.start))
    return found


def provided_statements(subjects: Subjects, providers: Sequence[Provider]) -> list[Statement]:
    """In an order that depends on the text alone."""
    corpus, reader, found = subjects.corpus, value_reader(subjects.language), []
    for provider in providers:
        values = provider.values.where(np.argsort(corpus.stable_ids(provider.values.starts), kind="stable"))
        contents = corpus.get("passages.content", corpus.passage_at(values.starts))
        if provider.kind == COLUMN:
            contents = corpus.get("documents.content", corpus.document_at(values.starts))
        columns = corpus.texts(*values[1:]), contents.tolist(), *map(np.ndarray.tolist, values)
        for written, content, owner, *span in zip(*columns, strict=True):
            if text := reader.with_unit(reader.clean(written), provider.aside):
                found.append(Statement(owner, provider, [Reading(text, *span)], content))
    return found


def quote_statements(corpus: Corpus, statements: Sequence[Statement]) -> list[Evidence]:
    """A field is quoted from its label, since the index may have joined its line to others."""
    labels, starts, ends = (
        np.array([(each.label_start, *each.value[1:]) for each in statements], np.int64).reshape(-1, 3).T
    )
    quotes = quote_values(
        corpus, starts, np.where(labels < 0, ends, starts + 1), [each.provider for each in statements]
    )
    rows = np.flatnonzero(labels >= 0)
    texts = (corpus.texts(first[rows], last[rows]) for first, last in ((labels, starts), (starts, ends)))
    for row, label, written in zip(rows.tolist(), *texts, strict=True):
        label = _one_line(label).removesuffix(":").strip() + ": "
        written = _one_line(written)
        quotes[row] = replace(quotes[row], text=label + written, start=len(label), end=len(label + written))
    return [_marking(quote, statement.value.text) for quote, statement in zip(quotes, statements, strict=True)]


def _one_line(text: str) -> str:
    return " ".join(text.replace(BREAK_FORM, " ").split())


def _marking(quote: Evidence, value: str) -> Evidence:
    """Leave a mark or an aside outside the marked words, if the value stands there in one piece."""
    at = quote.text.find(value, quote.start, quote.end)
    return quote if at < 0 else replace(quote, start=at, end=at + len(value))
