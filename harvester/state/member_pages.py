"""The pages that are about the same things as the members, whatever the class is called."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, distinct, mix, sum_by, tally_pairs, top
from harvester.index.search import Matches, word_counts
from harvester.state.pages import ScoredPages
from harvester.state.pool import Pool
from harvester.text import traits as t
from harvester.text.phrases import has

_MEMBERS = 40
_WORDS = 16
_HITS = 600


class MemberPages(ScoredPages):
    """Scores pages by the words that stand near many members and are otherwise rare."""

    def __init__(self, pool: Pool, weights: Floats) -> None:
        corpus = pool.index.documents
        members = top(weights, _MEMBERS)
        owners = pool.mention_column("starts", of=members)[0]
        words, bits = (
            np.hstack([pool.mention_column(f"{side}_{column}", of=members)[1] for side in ("left", "right")])
            for column in ("words", "traits")
        )
        rows, columns = np.nonzero(~has(bits, t.NOT_A_WORD))
        owners, words = owners[rows], words[rows, columns]
        pairs = distinct(mix(words) + owners.astype(np.uint64))
        seen = distinct(words[pairs.firsts])
        shared = seen.counts > 1
        near = sum_by(seen.numbers, weights[owners[pairs.firsts]] * np.sqrt(pairs.counts), 0)[shared]
        totals = word_counts(corpus, seen.keys[shared])
        lift = near / max(weights[owners].sum(), 1) * corpus.size("tokens") / (totals + 30)
        chosen = top(near * np.log(np.maximum(lift, 1)), _WORDS)

        matches = Matches(corpus, [(word,) for word in seen.keys[shared][chosen].tolist()])
        found = matches.sample(_HITS)
        scales = totals[chosen] / np.maximum(sum_by(found.owners, None, len(chosen)), 1)
        on_words, pages, counts = tally_pairs(found.owners, corpus.document_at(found.rows))
        counts = counts * scales[on_words]
        documents, _, same = distinct(pages)
        super().__init__(corpus, documents)
        density = counts / (counts + 1 + corpus.get("documents.tokens", pages) / 1000)
        self.relevance = sum_by(same, density, len(documents)) / _WORDS
