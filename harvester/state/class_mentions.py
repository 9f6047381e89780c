"""Where the corpus speaks of the class by name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, Mask, distinct, mask_of, sorted_set, sum_by
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.sampling import Found
from harvester.index.search import Matches
from harvester.model.document import Role
from harvester.state.labels import Label
from harvester.state.pages import ScoredPages
from harvester.text import traits as t
from harvester.text.phrases import has

_SAMPLE = 6000
_CAPTION_TOKENS = 25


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


class ClassMentions(ScoredPages):
    """The places of the class's labels and of their words. Scores pages by how much they hold of those."""

    def __init__(self, corpus: Corpus, labels: Sequence[Label]) -> None:
        self.labels = labels
        label = labels[0]
        self.whole = Places(corpus, list(dict.fromkeys(phrase for each in labels for phrase in each.spellings)))
        self.head = Places(corpus, [(label.head,)])
        self.modifiers = [Places(corpus, [(word,) for word in words]) for words in label.kin[:3]]
        super().__init__(corpus, sorted_set(*(places.documents for places in (self.whole, self.head, *self.modifiers))))
        # Each of these has a value for each of `documents`.
        self.whole_density = self._density(self.whole)
        self.head_density = np.maximum(self._density(self.head), self.whole_density)
        densities = [np.maximum(self._density(places), self.whole_density) for places in self.modifiers]
        self.modifier_density = np.min(densities, axis=0) if densities else self.head_density
        self.title_match = self.match_passages(corpus.get("documents.first", self.documents), titles_only=True)[1]
        self.relevance = self.whole_density + np.sqrt(self.head_density * self.modifier_density) + self.title_match**3

    def _density(self, places: Places) -> Floats:
        """From 0 to 1, saturating as in BM25."""
        counts = sum_by(self.places_of(places.documents), None, len(self.documents)) * places.scale
        return np.asarray(counts / (counts + 2 + self.corpus.get("documents.tokens", self.documents) / 1000))

    def match(self, text: Excerpts) -> tuple[Floats, Floats]:
        """For each excerpt: whether it holds a label's head, and the share of that label's words that it holds."""
        count = len(text.starts) - 1

        def holds(*words: int) -> Mask:
            at = np.flatnonzero(np.logical_or.reduce([text.words == np.uint64(word) for word in words]))
            owners = text.owners[at]
            for back in (1, 2):  # a negator just before it cancels it
                denied = has(text.traits[at - back], t.NEGATOR) & (at - back >= text.starts[owners])
                at, owners = at[~denied], owners[~denied]
            return mask_of(owners, count)

        heads, shares = np.zeros(count), np.zeros(count)
        for label in self.labels:
            head = holds(label.head)
            share = np.mean([head, *(holds(*words) for words in label.kin)], axis=0)
            for spelling in label.spellings[1:]:
                if spelling[-1] != label.head:
                    head, share = head | holds(spelling[-1]), np.maximum(share, holds(spelling[-1]))
            heads, shares = np.maximum(heads, head), np.maximum(shares, share)
        return heads, shares

    def are_labels(self, passages: Ints) -> Mask:
        """Whether each passage is a label with at most one word before it, like "Major rivers" or "List of rivers"."""
        passages, _, same = distinct(passages)
        starts, ends = self.corpus.bounds(passages)
        text = self.corpus.excerpts(starts, np.minimum(ends, starts + _CAPTION_TOKENS))
        words = np.flatnonzero(~has(text.traits, t.STOP | t.PUNCTUATION | t.BREAK))
        counts, found = sum_by(text.owners[words], None, len(passages)), np.zeros(len(passages), bool)
        lasts = np.zeros(len(passages), np.uint64)
        lasts[text.owners[words]] = text.words[words]
        for label in self.labels:
            extra = counts - 1 - len(label.modifiers)
            found |= (extra == 0) | ((extra == 1) & (lasts == np.uint64(label.head)))
        return np.asarray((found & (self.match(text)[1] == 1))[same])

    def match_passages(self, passages: Ints, *, titles_only: bool = False) -> tuple[Floats, Floats]:
        """As `match`, for the last words of passages."""
        passages, _, same = distinct(passages)
        starts, ends = self.corpus.bounds(passages)
        if titles_only:
            ends = np.where(self.corpus.get("passages.role", passages) == Role.TITLE, ends, starts)
        heads, shares = self.match(self.corpus.excerpts(np.maximum(starts, ends - _CAPTION_TOKENS), ends))
        return heads[same], shares[same]
