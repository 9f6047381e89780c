"""The subjects of pages that open with the class's name, or that speak much of its members."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, distinct, mix, sorted_set, sum_by
from harvester.inquiry.boundaries import weigh_excerpts
from harvester.inquiry.findings import Findings
from harvester.inquiry.state import Inquiry
from harvester.text.readings import EXACT, leading_names

_PAGES = 400
_DEFINING_WORDS = 45


class Titles:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._corpus = inquiry, inquiry.index.documents

    def propose(self) -> list[Findings]:
        inquiry, corpus, topic = self._inquiry, self._corpus, self._inquiry.topic
        if not corpus.size("tokens"):
            return []
        pages, scores = self._pages_of_members()
        if topic:
            pages, scores = np.append(pages, topic.documents), np.append(scores, topic.relevance)
        pages, _, same = distinct(pages)
        scores = sum_by(same, scores, len(pages)) * (corpus.get("documents.subject", pages) > 0)
        order = np.lexsort((corpus.get("documents.name", pages), mix(corpus.get("documents.content", pages)), -scores))
        order = order[scores[order] > 0][:_PAGES]
        pages, scores = pages[order], scores[order]

        priors: Floats | float = 0.0
        if topic:
            heads, shares = topic.match(corpus.leads(pages, _DEFINING_WORDS))
            priors = (heads + 1) * shares**2 / 4
        text = corpus.excerpts(*corpus.bounds(corpus.get("documents.first", pages)))
        readings = leading_names(text.traits, text.starts[:-1], text.starts[1:] - 1)
        found = weigh_excerpts(inquiry, corpus, text, readings.where(readings.fits == EXACT))
        return [
            Findings(
                "title",
                corpus,
                found,
                np.ones(len(pages)),
                ["page title"] * len(pages),
                priors,
                scores / (scores + 1),
                documents=pages,
            )
        ]

    def _pages_of_members(self) -> tuple[Ints, Floats]:
        members = self._inquiry.leaders(150)
        if not len(members):
            return np.empty(0, np.int64), np.empty(0)
        owners, documents = self._inquiry.pool.mention_column("documents", of=members)
        pairs = sorted_set(owners << 32 | documents)
        weights = self._inquiry.members
        return pairs & (1 << 32) - 1, weights[pairs >> 32] / np.sqrt(weights.sum() + 1) / 2
