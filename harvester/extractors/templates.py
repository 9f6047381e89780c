"""Paşca's query templates: what is asked before and after a member, and whatever else is asked in the same words."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, distinct, mix, offsets_of, spread, sum_by, top
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.inquiry.findings import Findings, GatheredSources, Yield
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.phrases import has

_TEMPLATES = 300  # new ones in a round
_HITS = 400
_LONGEST_FILLER = 5


def template_keys(corpus: Corpus, starts: Ints, ends: Ints) -> Keys:
    """One key for the rest of the query around each span."""
    first, last = corpus.bounds(corpus.passage_at(starts))
    return np.asarray(mix(corpus.span_keys(first, starts)) + corpus.span_keys(ends, last))


class QueryTemplates:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._corpus = inquiry, inquiry.index.queries
        self._tried: Keys = np.empty(0, np.uint64)
        self._sources = GatheredSources("template", self._corpus, inquiry.muted)

    def propose(self) -> list[Findings]:
        if not self._corpus.size("tokens"):
            return []
        if len(members := self._inquiry.leaders(100)):
            self._fill(*self._choose(members))
        return [self._sources.findings()]

    def _choose(self, members: Ints) -> tuple[Ints, Ints, Keys]:
        """A mention for each of the untried templates that most members share."""
        inquiry, corpus = self._inquiry, self._corpus
        owners, starts = inquiry.pool.mention_column("starts", log=True, of=members)
        ends = inquiry.pool.mention_column("ends", log=True, of=members)[1]
        keys, firsts, same = distinct(template_keys(corpus, starts, ends))
        support = sum_by(same, np.maximum(inquiry.members, inquiry.anchors)[owners], len(keys))
        rest = corpus.get("passages.length", corpus.passage_at(starts[firsts])) - (ends - starts)[firsts]
        # A template of few words is likelier to have other fillers.
        chosen = top(support / (rest + 4) * (rest > 0) * ~np.isin(keys, self._tried), _TEMPLATES)
        self._tried = np.append(self._tried, keys[chosen])
        return starts[firsts[chosen]], ends[firsts[chosen]], keys[chosen]

    def _find(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """A sample of the places of each span's words. Many templates open alike, and those words are sought once."""
        _, firsts, same = distinct(self._corpus.span_keys(starts, ends))
        owners, positions = Matches(self._corpus, self._corpus.phrases(starts[firsts], ends[firsts])).sample(_HITS)
        counts = np.bincount(owners, minlength=len(firsts))
        rows, spans = spread(offsets_of(counts)[same], counts[same])
        return spans, positions[rows]

    def _fill(self, starts: Ints, ends: Ints, keys: Keys) -> None:
        corpus = self._corpus
        first, last = corpus.bounds(corpus.passage_at(starts))
        before, after = starts - first, last - ends
        by_prefix = before > after
        sources, positions = self._find(np.where(by_prefix, first, ends), np.where(by_prefix, starts, last))
        opening, closing = corpus.bounds(corpus.passage_at(positions))
        begin, end = opening + before[sources], closing - after[sources]
        fits = (
            (positions == np.where(by_prefix[sources], opening, end)) & (end > begin) & (end - begin <= _LONGEST_FILLER)
        )
        sources, begin, end = sources[fits], begin[fits], end[fits]
        # A leading article is no part of a name.
        worded = template_keys(corpus, begin, end) == keys[sources]
        begin = begin + (has(corpus.traits(begin), t.ARTICLE) & (end - begin > 1))
        worded &= ~has(corpus.traits(begin), t.STOP | t.PUNCTUATION) & ~has(
            corpus.traits(end - 1), t.STOP | t.PUNCTUATION
        )
        texts = [
            f"{a} _ {b}".strip() for a, b in zip(corpus.texts(first, starts), corpus.texts(ends, last), strict=True)
        ]
        found = Yield(sources, corpus.span_keys(begin, end), begin, end - begin, np.ones(len(begin)))
        self._sources.add(found.where(worded), texts)
