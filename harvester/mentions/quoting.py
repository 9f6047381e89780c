"""Mentions as quotations, in reading order."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, offsets_of, rank_in_run, sort_stably
from harvester.index.corpus import Corpus
from harvester.index.quoting import quote_spans
from harvester.mentions.fields import natural_order
from harvester.mentions.finding import Spans
from harvester.model.mentions import Mention


def reading_order(corpus: Corpus, starts: Ints) -> Ints:
    """Sorts positions by run of indexing, then by source, then as they stand in it."""
    documents, own = np.unique(corpus.document_at(starts), return_inverse=True)
    keys = [natural_order(corpus.source(document)) for document in documents.tolist()]
    ranks = np.argsort(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64))
    return np.lexsort((starts, ranks.take(own), corpus.get("documents.run", documents).take(own)))


def quote_mentions(corpus: Corpus, spans: Spans) -> list[Mention]:
    if not len(spans.rows):
        return []
    documents = corpus.document_at(spans.starts)
    places = spans.starts - corpus.extent(documents)[0] + _tokens_before(corpus).take(documents)
    quotes = quote_spans(corpus, spans.starts, spans.ends, "mention", [""] * len(places))
    return [
        Mention(quote.source, quote.text, quote.extractor, quote.start, quote.end, page=quote.page, place=place)
        for quote, place in zip(quotes, places.tolist(), strict=True)
    ]


def _tokens_before(corpus: Corpus) -> Ints:
    """For each document, the tokens of the earlier ones of its source, as a long log has."""
    names, order = sort_stably(corpus.column("documents.name"))
    offsets, before = offsets_of(corpus.get("documents.tokens", order))[:-1], np.empty(len(order), np.int64)
    before[order] = offsets - offsets.take(np.arange(len(order)) - rank_in_run(names))
    return before
