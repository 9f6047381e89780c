"""The pages that are about the same things as the members, whatever the class is called."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, locate, mix, pick, sum_by, top
from harvester.index.search import Matches, word_counts
from harvester.inquiry.pool import Pool
from harvester.text import traits as t
from harvester.text.phrases import has

_WORDS = 16
_HITS = 1200


class Theme:
    """Scores pages by the words that stand near many members and are otherwise rare."""

    def __init__(self, pool: Pool, weights: Floats) -> None:
        corpus = self._corpus = pool.index.documents
        members = top(weights, 40)
        owners = pool.mention_column("starts", of=members)[0]
        words, bits = (
            np.hstack([pool.mention_column(f"{side}_{column}", of=members)[1] for side in ("left", "right")])
            for column in ("words", "traits")
        )
        rows, columns = np.nonzero(~has(bits, t.NOT_A_WORD))
        owners, words = owners[rows], words[rows, columns]
        _, firsts, counts = np.unique(mix(words) + owners.astype(np.uint64), return_index=True, return_counts=True)
        distinct, same = np.unique(words[firsts], return_inverse=True)
        near = sum_by(same, weights[owners[firsts]] * np.sqrt(counts), len(distinct)) * (np.bincount(same) > 1)
        totals = word_counts(corpus, distinct)
        lift = near / max(weights[owners].sum(), 1) * corpus.size("tokens") / (totals + 30)
        chosen = top(near * np.log(np.maximum(lift, 1)), _WORDS)

        matches = Matches(corpus, [(word,) for word in distinct[chosen].tolist()])
        found = matches.sample(_HITS)
        scales = totals[chosen] / np.maximum(sum_by(found.owners, None, len(chosen)), 1)
        pairs, counts = np.unique(found.owners << 32 | corpus.document_at(found.rows), return_counts=True)
        pages, counts = pairs & (1 << 32) - 1, counts * scales[pairs >> 32]
        self.documents, same = np.unique(pages, return_inverse=True)
        density = counts / (counts + 1 + corpus.get("documents.tokens", pages) / 1000)
        self.scores = sum_by(same, density, len(self.documents)) / _WORDS

    def of_documents(self, documents: Ints) -> Floats:
        return pick(self.scores, locate(self.documents, documents))

    def best_documents(self, count: int) -> Ints:
        order = np.lexsort((mix(self._corpus.get("documents.content", self.documents)), -self.scores))
        return np.asarray(self.documents[order[:count]])
