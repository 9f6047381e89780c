"""Finds the passages that hold most of a question's words. A page's title counts for all its passages."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, Mask, locate, max_by, pick, top
from harvester.facts.spans import among
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.search import Matches
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

_HITS = 15_000  # of one word
_LONGEST = 400  # tokens of a passage that are read
_RAREST, _RARITY_POWER = 20, 1.5  # a count below which words are about equally rare, and how much rarity matters
_HALVING_LENGTH = 2000  # tokens of a passage that counts half
_LEAD = 0.1  # what is added for the first paragraph of a page that the question names
_IN_TITLE = 0.8  # what a word counts if it is only in the title
_OWN_PAGE = 0.5  # what is added for a title that the question names in full


@dataclass(frozen=True)
class Passages:
    """Best first."""

    corpus: Corpus
    rows: Ints
    text: Excerpts
    weights: Floats  # of the keywords: their inverse frequencies, summing to 1
    hits: Mask  # tokens by keywords
    titled: Mask  # passages by keywords
    named: Floats  # for each passage, the share of its title that the question holds
    scores: Floats

    @cached_property
    def sentences(self) -> Ints:
        """A number for each token."""
        bits = self.text.traits
        before = np.roll(bits, 1)
        return np.cumsum(has(before, t.BREAK) | (has(before, t.FULL_STOP) & has(bits, t.INITIAL))) - 1

    def held_by(self, groups: Ints) -> Mask:
        """For each group of tokens, which keywords it holds."""
        held = np.zeros((int(groups.max(initial=-1)) + 1, len(self.weights)), bool)
        tokens, keywords = np.nonzero(self.hits)
        held[groups[tokens], keywords] = True
        return held


def find_passages(corpus: Corpus, keywords: list[Phrase], count: int) -> Passages:
    matches = Matches(corpus, [(word,) for forms in keywords for word in forms])
    keyword_of = np.repeat(np.arange(len(keywords)), list(map(len, keywords)))
    frequencies = np.bincount(keyword_of, matches.counts.sum(axis=1), len(keywords))
    weights = np.log((corpus.size("tokens") + 2) / (frequencies + _RAREST) + 1) ** _RARITY_POWER
    weights /= weights.sum()

    forms, positions = matches.sample(_HITS)
    rows, same = np.unique(corpus.passage_at(positions), return_inverse=True)
    held = np.zeros((len(rows), len(keywords)), bool)
    held[same, keyword_of[forms]] = True
    documents = corpus.get("passages.document", rows)
    is_title = corpus.get("passages.role", rows) == Role.TITLE
    pages = np.flatnonzero(is_title)
    title_of = pick(pages + 1, locate(documents[pages], documents)) - 1
    lengths = corpus.get("passages.length", rows)
    titled = held[title_of] & (title_of >= 0)[:, None]
    named = np.minimum(titled.sum(axis=1) / np.maximum(lengths[title_of], 1), 1) ** 2

    scores = np.maximum(held, _IN_TITLE * titled) @ weights + _OWN_PAGE * named * (titled @ weights)
    scores += _LEAD * (rows == corpus.get("documents.lead", documents)) * named
    scores *= ~is_title * (lengths > held.sum(axis=1)) / (1 + lengths / _HALVING_LENGTH)
    # Copies count once, and the order of equals depends on the text alone.
    order = np.argsort(corpus.get("passages.salt", rows))
    distinct = order[np.sort(np.unique(corpus.get("passages.content", rows[order]), return_index=True)[1])]
    best = distinct[top(scores[distinct], count)]

    starts, ends = corpus.bounds(rows[best])
    first_hit = -max_by(same, -positions, len(rows), -corpus.size("tokens"))[best]
    starts = np.maximum(starts, np.minimum(first_hit - _LONGEST // 4, ends - _LONGEST))
    text = corpus.excerpts(starts, np.minimum(ends, starts + _LONGEST))
    hits = np.array([among(text.words, forms) for forms in keywords]).T
    return Passages(corpus, rows[best], text, weights, hits, titled[best], named[best], scores[best])
