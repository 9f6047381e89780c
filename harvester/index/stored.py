"""Documents as their readers gave them, read back from a segment's tables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from harvester.arrays import offsets_of, spread
from harvester.index.corpus import Corpus
from harvester.index.schema import COLUMNS, Arrays
from harvester.model.document import NO_PASSAGE, Document, Layout, Link, Passage, Role, Siblings, Table


def as_corpus(tables: Arrays) -> Corpus:
    """Tables of any format. What format 1 did not store is empty, and its documents are of the first run."""
    count = len(tables["documents.first"])
    missing = {name: np.zeros(count * name.startswith("documents."), dtype) for name, (dtype, _) in COLUMNS.items()}
    return Corpus([missing | {"documents.run": np.ones(count, np.int32)} | tables])


def stored_documents(corpus: Corpus, rows: range) -> Iterator[Document]:
    numbers = np.array(rows)
    counts = corpus.get("documents.passages", numbers)
    at, _ = spread(corpus.get("documents.first", numbers), counts)
    roles, pages, weights = (corpus.get(f"passages.{name}", at).tolist() for name in ("role", "page", "weight"))
    passages = list(map(Passage, corpus.texts(*corpus.bounds(at)), map(Role, roles), pages, weights))
    for row, (first, last) in zip(rows, pairwise(offsets_of(counts).tolist()), strict=True):
        about = corpus.about(row)
        if "siblings" in about:
            siblings = [Siblings(Layout(layout), members, label) for layout, members, label in about["siblings"]]
        else:
            siblings = _siblings_of_groups(corpus.segments[0], row)
        yield Document(
            corpus.source(row),
            passages[first:last],
            siblings,
            [Table(list(map(_with_spans, grid)), *rest) for grid, *rest in about.get("tables", ())],
            [Link(*link) for link in about.get("links", ())],
            about.get("url", ""),
            about.get("categories", []),
            about.get("redirect", ""),
            corpus.markup(row),
            fields=corpus.fields(row),
        )


def _with_spans(row: list[list[int]]) -> list[list[int]]:
    """A cell that spans columns is one object in each of its slots, which JSON does not keep."""
    for slot in range(1, len(row)):
        if row[slot] and row[slot] == row[slot - 1]:
            row[slot] = row[slot - 1]
    return row


def _siblings_of_groups(tables: Arrays, document: int) -> list[Siblings]:
    """Format 1 kept no lists, only the names found in them. Their passages are the list, but for items without one."""
    first = tables["documents.first"][document]
    edges = tables["groups.passage"].searchsorted(np.array([first, first + tables["documents.passages"][document]]))
    layouts = tables["groups.layout"][edges[0] : edges[1]]
    found: dict[tuple[int, ...], Siblings] = {}
    for group in edges[0] + np.flatnonzero(np.isin(layouts, (Layout.LIST, Layout.PATH, Layout.LINES, Layout.MENU))):
        starts = tables["items.start"][tables["groups.first"][group] :][: tables["groups.items"][group]]
        members = (np.unique(tables["passages.start"].searchsorted(starts, "right")) - 1 - first).tolist()
        layout, label = Layout(tables["groups.layout"][group]), tables["groups.label"][group]
        # In a menu, a group within one passage is "A, B and C", which the text gives again.
        if len(members) > 1 or layout != Layout.MENU:
            is_heading = label == tables["passages.heading"][first + members[0]]
            found[layout, label, *members] = Siblings(layout, members, NO_PASSAGE if is_heading else int(label - first))
    return list(found.values())
