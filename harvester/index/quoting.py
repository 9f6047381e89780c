"""Spans of the corpus as quotations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, spread, take_rows
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text import traits as t
from harvester.text.phrases import has

_REACH = 30  # tokens on each side


def quote_spans(corpus: Corpus, starts: Ints, ends: Ints, extractor: str, patterns: Sequence[str]) -> list[Evidence]:
    """Each span in its sentence, or in as much of it as is within reach."""
    passages = corpus.passage_at(starts)
    first, last = corpus.bounds(passages)
    first, last = np.maximum(starts - _REACH, first), np.minimum(ends + _REACH, last)
    opens, owners = _sentence_openings(corpus, first, last)
    before, after = opens <= starts[owners], opens >= ends[owners]
    np.maximum.at(first, owners[before], opens[before])
    np.minimum.at(last, owners[after], opens[after])
    first += (first < starts) & has(corpus.traits(first), t.SEPARATOR | t.CLOSING)

    sources = corpus.sources(corpus.get("passages.document", passages))
    pages = corpus.get("passages.page", passages).tolist()
    return [
        Evidence(source, text, extractor, start, end, pattern, page)
        for source, (text, start, end), pattern, page in zip(
            sources, _spell_out(corpus, first, starts, ends, last), patterns, pages, strict=True
        )
    ]


def _sentence_openings(corpus: Corpus, first: Ints, last: Ints) -> list[Ints]:
    """The positions inside some stretches at which a sentence clearly begins, and the stretch of each."""
    positions, owners = spread(first + 1, np.maximum(last - first - 1, 0))
    positions, owners = take_rows((positions, owners), has(corpus.marks(positions), t.INITIAL))
    is_clear = has(corpus.traits(positions), t.CAPITAL) & has(corpus.traits(positions - 1), t.FULL_STOP)
    return take_rows((positions, owners), is_clear)


def _spell_out(corpus: Corpus, first: Ints, starts: Ints, ends: Ints, last: Ints) -> list[tuple[str, int, int]]:
    """Each stretch's text, and where its span lies in it."""
    pieces = (corpus.texts(*edges) for edges in ((first, starts), (starts, ends), (ends, last)))
    gaps = (
        np.where(is_inside & ~has(corpus.marks(edge), t.GLUED), " ", "").tolist()
        for edge, is_inside in ((starts, (first < starts) & (starts < ends)), (ends, (first < ends) & (ends < last)))
    )
    return [
        (f"{before}{left}{name}{right}{after}", start := len(before) + len(left), start + len(name))
        for before, name, after, left, right in zip(*pieces, *gaps, strict=True)
    ]
