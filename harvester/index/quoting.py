"""Spans of the corpus as quotations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text import traits as t
from harvester.text.phrases import has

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
    """Each stretch's text, and where its span lies in it."""
    texts, openings, names = (corpus.texts(*edges) for edges in ((first, last), (first, ends), (starts, ends)))
    return [(text, len(upto) - len(name), len(upto)) for text, upto, name in zip(texts, openings, names, strict=True)]
