"""Counts mentions, and the documents that hold them, for each member and each value of a field."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import distinct, sorted_set, sum_by, tally_pairs
from harvester.index.corpus import Corpus
from harvester.mentions.fields import Grouping
from harvester.mentions.finding import Member, Spans
from harvester.model.mentions import Count, CountTable, Total


def count_by(corpus: Corpus, members: Sequence[Member], spans: Spans, grouping: Grouping | None) -> CountTable:
    """The spans' rows are those of `members`."""
    values = [*grouping.values, ""] if grouping else [""]
    numbers = {value: number for number, value in enumerate(values)}
    of_documents = np.zeros(corpus.size("documents"), np.int64)
    if grouping:
        of_documents[:] = list(map(numbers.__getitem__, grouping.of_documents))
    # A long log is stored as several documents of one name, which count as one.
    _, firsts, same = distinct(corpus.column("documents.name") + of_documents.astype(np.uint64))
    rows, documents, mentions = tally_pairs(spans.rows, firsts[same][corpus.document_at(spans.starts)])
    own = of_documents.take(documents)

    cells, cell_of = np.unique(rows * len(values) + own, return_inverse=True)
    columns = *np.divmod(cells, len(values)), np.bincount(cell_of), sum_by(cell_of, mentions, 0).astype(np.int64)
    counts = [
        Count(members[row].id, members[row].name, values[value], in_documents, times)
        for row, value, in_documents, times in zip(*(column.tolist() for column in columns), strict=True)
    ]
    all_documents = np.bincount(of_documents.take(sorted_set(documents)), minlength=len(values)).tolist()
    all_mentions = sum_by(own, mentions, len(values)).astype(np.int64).tolist()
    if not all_mentions[-1]:
        values.pop()
    field, notes = (grouping.field, list(grouping.notes)) if grouping else (None, [])
    totals = list(map(Total, values, all_documents, all_mentions))
    return CountTable(field, [member.name for member in members], values, counts, totals, notes)
