"""A provider gives subjects their values: a pair of columns, a field of their pages, or a pattern with two slots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, best_by, tally_pairs
from harvester.facts.layout import Field
from harvester.facts.spans import field_from, first_name, name_before, stands_at, value_from, window
from harvester.facts.subjects import Places, Subjects
from harvester.index.corpus import Corpus
from harvester.model.document import Role, Table
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

COLUMN, FIELD, RULE, PATTERN = "column", "infobox", "rule", "pattern"
_PRECISIONS = {COLUMN: 0.6, FIELD: 0.8}
_MOST_DOCUMENTS, _DOCUMENTS_EACH = 200, 40  # whose tables are read: in all, and for one subject
_WIDEST = 40  # columns
_FULL_NAMES = 0.7  # of the cells of a column that names what its rows are about
_LEAST_DISTINCT = 0.9  # of the names in the column that a table is about


class Provider(NamedTuple):
    kind: str
    text: str  # a heading, or a pattern with X for the subject and Y for the value
    precision: float
    values: Places
    aside: str = ""  # what follows a heading, such as "(km)"
    is_incidental: bool = False  # a column whose rows are about other things, as of players with their home towns
    matched: Places | None = None  # all the words that a rule matched for each value


class Slots(NamedTuple):
    """The words around a subject and its value."""

    before: Phrase
    between: Phrase
    after: Phrase
    subject_first: bool


def fill_slots(subjects: Subjects, slots: Slots, section: int | None = None) -> Places:
    """The values that a pattern gives. Within one section of a page, names may run together, as in rows of text."""
    corpus, (before, between, after, subject_first) = subjects.corpus, slots
    chosen = subjects.whole if section is None else subjects.sections == section
    found = subjects.between(*((before, between) if subject_first else (between, after)), chosen)
    if not len(found.owners):
        return found
    if not subject_first:
        starts, ends = name_before(corpus, found.starts - len(between))
        return Places(found.owners, starts, ends).where(stands_at(corpus, before, starts - len(before)))
    starts, ends = value_from(corpus, found.ends + len(between), subjects.language)
    values = Places(found.owners, starts, ends if section is None else first_name(corpus, starts, ends))
    worded = stands_at(corpus, after, values.ends) & (values.ends > starts)
    return (
        values.where(worded)
        if section is None
        else _one_for_each_row(subjects, found.where(worded), values.where(worded))
    )


def _one_for_each_row(subjects: Subjects, named: Places, values: Places) -> Places:
    """A row of text is about its likeliest subject, which has the lowest number. Its codes and aliases give nothing."""
    corpus, own = subjects.corpus, subjects.keys[named.owners]
    written = zip(corpus.texts(named.starts, named.ends), named.owners.tolist(), strict=True)
    is_named = np.array([text[1:] == subjects.names[owner][1:] for text, owner in written], bool)
    values = values.where(is_named & (corpus.span_keys(values.starts, values.ends) != own))
    passages = corpus.passage_at(values.starts)
    kept = corpus.get("passages.role", passages) == Role.PROSE
    kept[best_by(passages, -values.owners)] = True
    return values.where(kept)


def fill_from_pages(subjects: Subjects, lead_in: Phrase) -> Places:
    """The values that follow some words on the subjects' own pages."""
    found = subjects.on_pages(lead_in)
    if not len(found.owners):
        return found
    return Places(found.owners, *value_from(subjects.corpus, found.ends, subjects.language))


def join_places(parts: Sequence[Places]) -> Places:
    nothing = Places(*np.empty((3, 0), np.int64))
    return Places(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def field_provider(subjects: Subjects, label: str, fields: Sequence[Field]) -> Provider:
    """The first line of each field, up to any aside."""
    owners, starts, ends = (
        np.array([(each.owner, *each.readings[0].spans[0]) for each in fields], np.int64).reshape(-1, 3).T
    )
    ends = np.minimum(ends, field_from(subjects.corpus, starts, subjects.language)[1])
    return Provider(FIELD, label, _PRECISIONS[FIELD], Places(owners, starts, ends))


def column_providers(subjects: Subjects, fewest: int = 2) -> list[Provider]:
    """Each column beside one that lists at least `fewest` subjects, a row for each."""
    corpus, mentions, passages = subjects.corpus, subjects.mentions, subjects.passages
    cells = np.flatnonzero(corpus.get("passages.role", passages) == Role.CELL)
    cells = cells[mentions.starts[cells] == corpus.get("passages.start", passages[cells])]
    cells = cells[field_from(corpus, mentions.starts[cells], subjects.language)[1] == mentions.ends[cells]]
    named = dict(zip(passages[cells].tolist(), mentions.owners[cells].tolist(), strict=True))
    listed = tally_pairs(subjects.documents[cells], mentions.owners[cells])[0]
    documents, counts = np.unique(listed, return_counts=True)
    order = np.lexsort((corpus.get("documents.name", documents), -counts))
    documents = documents[order[counts[order] >= fewest][: min(_MOST_DOCUMENTS, _DOCUMENTS_EACH * len(subjects))]]
    # Copies of a page are one provider.
    documents = documents[np.sort(np.unique(corpus.get("documents.content", documents), return_index=True)[1])]

    found = [
        column
        for document, first in zip(documents.tolist(), corpus.get("documents.first", documents).tolist(), strict=True)
        for table in corpus.about(document).get("tables", ())
        for column in _columns_beside(corpus, Table(*table), first, named, fewest)
    ]
    if not found:
        return []
    headings = np.array([column.heading for column in found])
    starts, ends = field_from(corpus, corpus.get("passages.start", np.maximum(headings, 0)), subjects.language)
    texts = corpus.texts(starts, np.where(headings < 0, starts, ends))
    asides = corpus.texts(
        ends, np.where(headings < 0, ends, np.maximum(corpus.bounds(np.maximum(headings, 0))[1], ends))
    )
    owners, filled = np.array([cell for column in found for cell in column.cells]).T
    values = Places(owners, *field_from(corpus, corpus.get("passages.start", filled), subjects.language))
    rows: list[Ints] = np.split(np.arange(len(owners)), np.cumsum([len(column.cells) for column in found])[:-1])
    return [
        Provider(COLUMN, text, _PRECISIONS[COLUMN], values.where(at), aside, column.is_incidental)
        for column, text, at, aside in zip(found, texts, rows, asides, strict=True)
    ]


def _are_full_names(corpus: Corpus, cells: list[int]) -> bool:
    """Whether most of them begin with two capitalised words."""
    bits = window(corpus, corpus.get("passages.start", np.array([cell for cell in cells if cell >= 0], int)), 2)[1]
    return bool(has(bits, t.CAPITAL).all(axis=1).sum() > _FULL_NAMES * len(cells))


class _Column(NamedTuple):
    heading: int  # a passage, or -1
    cells: list[tuple[int, int]]  # each subject with the passage of its cell
    is_incidental: bool


def _columns_beside(corpus: Corpus, table: Table, first: int, named: dict[int, int], fewest: int) -> Iterator[_Column]:
    body = [[cell[0] + first if cell else -1 for cell in row[:_WIDEST]] for row in table.rows[table.header_rows :]]
    header = table.rows[table.header_rows - 1] if table.header_rows else []
    listing: dict[int, list[list[int]]] = defaultdict(list)
    for row in body:
        for key, cell in enumerate(row):
            if cell in named:
                listing[key].append(row)
    for key, rows in listing.items():
        # A column that repeats its names, as of athletes' countries, is not what its rows are about.
        distinct = len({named[row[key]] for row in rows})
        if distinct < fewest or distinct < _LEAST_DISTINCT * len(rows):
            continue
        earlier = {left for left in range(key) if _are_full_names(corpus, [row[left] for row in rows])}
        for at in range(max(map(len, rows))):
            cells = [(named[row[key]], row[at]) for row in rows if at < len(row) and row[at] not in (-1, row[key])]
            if cells:
                heading = header[at][0] + first if at < len(header) and header[at] else -1
                yield _Column(heading, cells, is_incidental=bool(earlier - {at}))
