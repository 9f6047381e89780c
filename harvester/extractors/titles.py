"""The subjects of pages that open with the class's name, or that speak much of its members."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, distinct, mix, sum_by, tally_pairs
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.boundaries import weigh_excerpts
from harvester.state import Findings, Kind, State, Trust
from harvester.text.readings import EXACT, leading_names

_MEMBERS, _PAGES = 150, 400
_DEFINING_WORDS = 45


TITLE = Kind("title", trust=Trust(named=0.5, agreed=0.0))


class Titles(Extractor):
    name = "titles"
    kinds = (TITLE,)

    def propose(self, state: State) -> Proposal:
        corpus, class_mentions = self.index.documents, state.class_mentions
        if not corpus.size("tokens"):
            return Proposal()
        pages, scores = self._pages_of_members(state)
        if class_mentions:
            pages, scores = np.append(pages, class_mentions.documents), np.append(scores, class_mentions.relevance)
        pages, _, same = distinct(pages)
        scores = sum_by(same, scores, len(pages)) * (corpus.get("documents.subject", pages) > 0)
        order = np.lexsort((corpus.get("documents.name", pages), mix(corpus.get("documents.content", pages)), -scores))
        order = order[scores[order] > 0][:_PAGES]
        pages, scores = pages[order], scores[order]

        priors: Floats | float = 0.0
        if class_mentions:
            heads, shares = class_mentions.match(corpus.leads(pages, _DEFINING_WORDS))
            priors = (heads + 1) * shares**2 / 4
        text = corpus.excerpts(*corpus.bounds(corpus.get("documents.first", pages)))
        readings = leading_names(text.traits, text.starts[:-1], text.starts[1:] - 1)
        found = weigh_excerpts(state, corpus, text, readings.where(readings.fits == EXACT))
        sizes, texts, relevance = np.ones(len(pages)), ["page title"] * len(pages), scores / (scores + 1)
        return Proposal([Findings(TITLE, corpus, found, sizes, texts, priors, relevance, documents=pages)])

    def _pages_of_members(self, state: State) -> tuple[Ints, Floats]:
        members = state.beliefs.leaders(_MEMBERS)
        if not len(members):
            return np.empty(0, np.int64), np.empty(0)
        owners, documents = state.pool.mention_column("documents", of=members)
        owners, documents, _ = tally_pairs(owners, documents)
        weights = state.beliefs.members
        return documents, weights[owners] / np.sqrt(weights.sum() + 1) / 2
