"""Paşca's query templates: what is asked before and after a member, and whatever else is asked in the same words."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, distinct, mix, offsets_of, spread, sum_by, top
from harvester.extractors.base import Extractor, Proposal
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.state import Display, Extractions, Family, Kind, State, Trust
from harvester.state.findings import GatheredPatterns
from harvester.text import traits as t
from harvester.text.phrases import has

_TEMPLATES = 300  # new ones in a round
_HITS = 400
_LONGEST_FILLER = 5
_MEMBERS = 100

# Each template is a different question, so a second one says more than a second list does.
TEMPLATE = Kind(
    "template",
    Family.QUERIES,
    quota=250,
    trust=Trust(named=0.0, agreed=0.39, repeated=4),
    display=Display(summarised=True),
)


def template_keys(corpus: Corpus, starts: Ints, ends: Ints) -> Keys:
    """One key for the rest of the query around each span."""
    first, last = corpus.bounds(corpus.passage_at(starts))
    return np.asarray(mix(corpus.span_keys(first, starts)) + corpus.span_keys(ends, last))


class QueryTemplates(Extractor):
    name = "templates"
    kinds = (TEMPLATE,)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._corpus = index.queries
        self._tried: Keys = np.empty(0, np.uint64)
        self._patterns = GatheredPatterns(TEMPLATE, self._corpus)

    def propose(self, state: State) -> Proposal:
        if not self._corpus.size("tokens"):
            return Proposal()
        if len(members := state.beliefs.leaders(_MEMBERS)):
            self._patterns.add(*self._fill(*self._choose(state, members)), state.muted)
        return Proposal([self._patterns.findings()])

    def _choose(self, state: State, members: Ints) -> tuple[Ints, Ints, Keys]:
        """A mention for each of the untried templates that most members share."""
        corpus = self._corpus
        owners, starts = state.pool.mention_column("starts", log=True, of=members)
        ends = state.pool.mention_column("ends", log=True, of=members)[1]
        keys, firsts, same = distinct(template_keys(corpus, starts, ends))
        support = sum_by(same, np.maximum(state.beliefs.members, state.beliefs.anchors)[owners], len(keys))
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

    def _fill(self, starts: Ints, ends: Ints, keys: Keys) -> tuple[Extractions, list[str]]:
        corpus = self._corpus
        first, last = corpus.bounds(corpus.passage_at(starts))
        before, after = starts - first, last - ends
        by_prefix = before > after
        patterns, positions = self._find(np.where(by_prefix, first, ends), np.where(by_prefix, starts, last))
        opening, closing = corpus.bounds(corpus.passage_at(positions))
        begin, end = opening + before[patterns], closing - after[patterns]
        fits = (
            (positions == np.where(by_prefix[patterns], opening, end))
            & (end > begin)
            & (end - begin <= _LONGEST_FILLER)
        )
        patterns, begin, end = patterns[fits], begin[fits], end[fits]
        # A leading article is no part of a name.
        worded = template_keys(corpus, begin, end) == keys[patterns]
        begin = begin + (has(corpus.traits(begin), t.ARTICLE) & (end - begin > 1))
        worded &= ~has(corpus.traits(begin), t.STOP | t.PUNCTUATION) & ~has(
            corpus.traits(end - 1), t.STOP | t.PUNCTUATION
        )
        texts = [
            f"{a} _ {b}".strip() for a, b in zip(corpus.texts(first, starts), corpus.texts(ends, last), strict=True)
        ]
        found = Extractions(patterns, corpus.span_keys(begin, end), begin, end - begin, np.ones(len(begin)))
        return found.where(worded), texts
