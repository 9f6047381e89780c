"""Where the corpus speaks of the class by name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, Keys, locate, mix, offsets_of, pick, sum_by
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.search import Found, Matches
from harvester.inquiry.labels import Label
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has

_SAMPLE = 6000


class Places:
    """A sample of the occurrences of some phrases, taken together."""

    def __init__(self, corpus: Corpus, phrases: Sequence[tuple[int, ...]]) -> None:
        matches = Matches(corpus, phrases)
        found = matches.sample(_SAMPLE)
        order = np.argsort(corpus.stable_ids(found.rows), kind="stable") if len(phrases) > 1 else slice(None)
        found = Found(found.owners[order], found.rows[order])
        self.total = int(matches.counts.sum())
        self.starts, self.ends = found.rows, found.rows + matches.lengths[found.owners]
        self.passages = corpus.passage_at(self.starts)
        self.documents = corpus.get("passages.document", self.passages)
        self.scale = self.total / max(len(self.starts), 1)


class Topic:
    def __init__(self, corpus: Corpus, labels: Sequence[Label]) -> None:
        self.corpus = corpus
        self.labels = labels
        label = labels[0]
        self.whole = Places(corpus, list(dict.fromkeys(phrase for each in labels for phrase in each.spellings)))
        self.head = Places(corpus, [(label.head,)])
        self.modifiers = [Places(corpus, [(word,) for word in words]) for words in label.kin[:3]]
        self.documents = np.unique(np.concatenate([p.documents for p in (self.whole, self.head, *self.modifiers)]))
        # Each of these has a value for each of `documents`.
        self.whole_density = self._density(self.whole)
        self.head_density = np.maximum(self._density(self.head), self.whole_density)
        densities = [np.maximum(self._density(places), self.whole_density) for places in self.modifiers]
        self.modifier_density = np.min(densities, axis=0) if densities else self.head_density
        self.title_match = self.match_passages(corpus.get("documents.first", self.documents), titles_only=True)[1]
        self.relevance = self.whole_density + np.sqrt(self.head_density * self.modifier_density) + self.title_match**3

    def _density(self, places: Places) -> Floats:
        """From 0 to 1, saturating as in BM25."""
        counts = sum_by(locate(self.documents, places.documents), None, len(self.documents)) * places.scale
        return np.asarray(counts / (counts + 2 + self.corpus.get("documents.tokens", self.documents) / 1000))

    def of_documents(self, values: Floats, documents: Ints) -> Floats:
        return pick(values, locate(self.documents, documents))

    def best_documents(self, count: int) -> Ints:
        order = np.lexsort((mix(self.corpus.get("documents.content", self.documents)), -self.relevance))
        return np.asarray(self.documents[order[:count]])

    def match(self, text: Excerpts) -> tuple[Floats, Floats]:
        """For each excerpt: whether it holds a label's head, and the share of that label's words that it holds."""
        count = len(text.starts) - 1
        negated = offsets_of(has(text.traits, t.NEGATOR))
        at = np.arange(len(text.words))
        affirmed = negated[at] == negated[np.maximum(at - 2, text.starts[text.owners])]

        def holds(*words: int) -> Floats:
            found = np.logical_or.reduce([text.words == np.uint64(word) for word in words])
            return sum_by(text.owners[found & affirmed], None, count) > 0

        heads, shares = np.zeros(count), np.zeros(count)
        for label in self.labels:
            head = holds(label.head)
            share = np.mean([head, *(holds(*words) for words in label.kin)], axis=0)
            for spelling in label.spellings[1:]:
                if spelling[-1] != label.head:
                    head, share = head | holds(spelling[-1]), np.maximum(share, holds(spelling[-1]))
            heads, shares = np.maximum(heads, head), np.maximum(shares, share)
        return heads, shares

    def match_passages(self, passages: Ints, *, titles_only: bool = False) -> tuple[Floats, Floats]:
        """As `match`, for the last words of passages."""
        distinct, same = np.unique(passages, return_inverse=True)
        starts, ends = self.corpus.bounds(distinct)
        if titles_only:
            ends = np.where(self.corpus.get("passages.role", distinct) == Role.TITLE, ends, starts)
        heads, shares = self.match(self.corpus.excerpts(np.maximum(starts, ends - 25), ends))
        return heads[same], shares[same]


def tally(keys: Keys, values: Floats | None = None) -> tuple[Keys, Floats]:
    """Each distinct key in order, with its count or the sum of its values."""
    distinct, same = np.unique(keys, return_inverse=True)
    return distinct, sum_by(same, values, len(distinct))
