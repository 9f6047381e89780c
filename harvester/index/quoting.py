"""Spans of the corpus as quotations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, offsets_of, spread
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import join_tokens

_REACH = 30  # tokens on each side


def quote_spans(corpus: Corpus, starts: Ints, ends: Ints, extractor: str, patterns: Sequence[str]) -> list[Evidence]:
    """Each span in its sentence, or in as much of it as is within reach."""
    near = corpus.around(starts, ends, _REACH, _REACH)
    first, last = near.positions[near.starts[:-1]], near.positions[near.starts[1:] - 1]
    opens = has(near.traits, t.INITIAL) & has(near.traits, t.CAPITAL) & has(np.roll(near.traits, 1), t.FULL_STOP)
    before, after = opens & (near.positions <= starts[near.owners]), opens & (near.positions >= ends[near.owners])
    np.maximum.at(first, near.owners[before], near.positions[before])
    np.minimum.at(last, near.owners[after], near.positions[after])

    first += (first < starts) & has(corpus.traits(first), t.SEPARATOR | t.CLOSING)

    passages = corpus.passage_at(starts)
    documents = corpus.get("passages.document", passages).tolist()
    sources = {document: corpus.source(document) for document in set(documents)}
    pages = corpus.get("passages.page", passages).tolist()
    return [
        Evidence(sources[document], text, extractor, start, end, pattern, page)
        for document, (text, start, end), pattern, page in zip(
            documents, _spell_out(corpus, first, starts, ends, last), patterns, pages, strict=True
        )
    ]


def _spell_out(corpus: Corpus, first: Ints, starts: Ints, ends: Ints, last: Ints) -> list[tuple[str, int, int]]:
    """Each stretch's text, and where its span lies in it. All are joined at once and then cut apart, for speed."""
    positions, _ = spread(first, last - first)
    spellings, marks = corpus.spellings(positions), corpus.marks(positions)
    whole = join_tokens(spellings, marks.tolist())
    sizes = np.fromiter(map(len, spellings), np.int64, len(spellings))
    spaced = ~has(marks, t.GLUED)
    spaced[:1] = False
    closes = np.cumsum(sizes + spaced)
    opens = closes - sizes
    shift = offsets_of(last - first)[:-1] - first
    edges = (opens[first + shift], opens[starts + shift], closes[ends + shift - 1], closes[last + shift - 1])
    return [(whole[a:d], b - a, c - a) for a, b, c, d in np.column_stack(edges).tolist()]
