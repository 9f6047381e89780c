"""Some of a corpus's documents, each with a score."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, mix, pick
from harvester.index.corpus import Corpus


class ScoredPages:
    relevance: Floats  # for each of `documents`

    def __init__(self, corpus: Corpus, documents: Ints) -> None:
        self.corpus, self.documents = corpus, documents
        # Zeros take no memory until they are written, so this costs little however large the corpus is.
        self._places = np.zeros(corpus.size("documents"), np.int32)
        self._places[documents] = np.arange(1, len(documents) + 1)

    def places_of(self, documents: Ints) -> Ints:
        """Where each is in `documents`, or -1."""
        return np.asarray(self._places.take(documents) - np.int64(1))

    def relevance_of(self, documents: Ints) -> Floats:
        return pick(self.relevance, self.places_of(documents))

    def best_documents(self, count: int) -> Ints:
        order = np.lexsort((mix(self.corpus.get("documents.content", self.documents)), -self.relevance))
        return np.asarray(self.documents[order[:count]])
