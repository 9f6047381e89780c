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

    passages = corpus.passage_at(starts)
    documents = corpus.get("passages.document", passages).tolist()
    sources = {document: corpus.source(document) for document in documents}
    texts, up_to, names = corpus.texts(first, last), corpus.texts(first, ends), corpus.texts(starts, ends)
    pages = corpus.get("passages.page", passages).tolist()
    return [
        Evidence(sources[document], text, extractor, len(head) - len(name), len(head), pattern, page)
        for document, text, head, name, pattern, page in zip(
            documents, texts, up_to, names, patterns, pages, strict=True
        )
    ]
