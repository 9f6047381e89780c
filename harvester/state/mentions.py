"""A sample of each name's occurrences, with the words around them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harvester.arrays import (
    Floats,
    Ints,
    Keys,
    Mask,
    best_by,
    first_rows,
    mask_of,
    offsets_of,
    order_by,
    pair_keys,
    run_starts,
    spread,
    sum_by,
)
from harvester.index.corpus import Corpus
from harvester.index.sampling import Found
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import sum_words

# How much a capital that opens a sentence, and a plural, count in choosing how to write a name.
_INITIAL_VOTE, _PLURAL_VOTE = 0.3, 0.2
# "The" is part of a name if this share of its mentions has it, and this share has it in mid-sentence or as an item.
_USUAL_ARTICLE, _MEANT_ARTICLE = 0.6, 0.3
REACH = 5  # tokens kept on each side
LENGTHS = 4  # that are told apart
END_CASES = 4  # the first and the last word, each with a capital or not
CASINGS = 2 * END_CASES  # and in capitals throughout or not
ORTHOGRAPHIES = LENGTHS * CASINGS


def orthography_of(first: Ints, last: Ints, lengths: Ints) -> Ints:
    """How many words a name has and which are capitalised, from the traits of its first and last tokens."""
    cases = has(first, t.CAPITAL) + 2 * has(last, t.CAPITAL | t.NUMBER) + END_CASES * has(first, t.UPPER)
    return np.asarray((np.minimum(lengths, LENGTHS) - 1) * CASINGS + cases)


@dataclass(frozen=True)
class Mentions:
    """Rows are occurrences. Column 0 of a side is the token next to the name; beyond the passage are breaks."""

    corpus: Corpus
    count: int  # of names
    owners: Ints
    starts: Ints
    ends: Ints
    passages: Ints
    first_traits: Ints
    last_traits: Ints
    left_words: Keys
    left_traits: Ints
    right_words: Keys
    right_traits: Ints
    copied: Floats  # for each name, the share of its sample that repeated an earlier passage

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.owners, minlength=self.count)

    @cached_property
    def _firsts(self) -> Ints:
        return offsets_of(self.sizes)[:-1]

    @cached_property
    def orthographies(self) -> Floats:
        """For each name, the share of its mentions that have each orthography."""
        cells = self.owners * ORTHOGRAPHIES + orthography_of(
            self.first_traits, self.last_traits, self.ends - self.starts
        )
        counts = np.bincount(cells, minlength=self.count * ORTHOGRAPHIES).reshape(-1, ORTHOGRAPHIES)
        return np.asarray(counts / np.maximum(self.sizes, 1)[:, None])

    @cached_property
    def documents(self) -> Ints:
        return self.corpus.get("passages.document", self.passages)

    @cached_property
    def roles(self) -> Ints:
        return self.corpus.get("passages.role", self.passages)

    def mean(self, values: Floats) -> Floats:
        sums, seen = np.zeros(self.count), self.sizes > 0
        sums[seen] = np.add.reduceat(values, self._firsts[seen], dtype=np.int32 if values.dtype == bool else None)
        return np.asarray(sums / np.maximum(self.sizes, 1))

    def rows_of(self, names: Mask) -> Ints:
        return spread(self._firsts[names], self.sizes[names])[0]

    def names(self) -> list[str]:
        """Each name as it is usually written, or "" where it has no mention."""
        lengths = self.ends - self.starts
        tokens = self.corpus.forms(spread(self.starts, lengths)[0])
        spellings = sum_words(self.corpus.get("spellings.hash", tokens), lengths)
        order = order_by(self.owners, spellings)
        runs = run_starts(self.owners[order], spellings[order])
        telling = np.where(has(self.first_traits, t.INITIAL) & has(self.first_traits, t.CAPITAL), _INITIAL_VOTE, 1.0)
        telling *= np.where(has(self.last_traits, t.PLURAL), _PLURAL_VOTE, 1.0)
        votes = np.bincount(np.cumsum(runs) - 1, telling[order])
        usual = order[runs][best_by(self.owners[order][runs], votes)]

        article = has(self.left_traits[:, 0], t.ARTICLE) & has(self.left_traits[:, 0], t.CAPITAL)
        meant = article & (~has(self.left_traits[:, 0], t.INITIAL) | (self.roles != Role.PROSE))
        titled = (self.mean(article) > _USUAL_ARTICLE) & (self.mean(meant) > _MEANT_ARTICLE)
        with_article = np.flatnonzero(meant & titled[self.owners] & has(self.first_traits, t.CAPITAL))
        rows = np.full(self.count, -1)
        rows[self.owners[usual]] = usual
        rows[self.owners[with_article]] = with_article
        seen = rows[rows >= 0]
        texts = iter(
            self.corpus.texts(self.starts[seen] - mask_of(with_article, len(self.starts))[seen], self.ends[seen])
        )
        return [next(texts) if row >= 0 else "" for row in rows.tolist()]


def read_mentions(corpus: Corpus, found: Found, lengths: Ints) -> Mentions:
    """Copies of a passage count once."""
    passages = corpus.passage_at(found.rows)
    offsets = found.rows - corpus.get("passages.start", passages)
    places = corpus.get("passages.content", passages).astype(np.int64) + offsets
    kept = first_rows(pair_keys(found.owners, places))
    owners, starts = found.owners[kept], found.rows[kept]
    ends = starts + lengths[owners]
    first, last = corpus.bounds(passages[kept])
    steps = np.arange(REACH)
    # The token before a passage is a break too, except at the very start, so both sides use the one after it.
    left = starts[:, None] - 1 - steps
    left = np.where(left < first[:, None], last[:, None], left)
    right = np.minimum(ends[:, None] + steps, last[:, None])
    drawn = sum_by(found.owners, None, len(lengths))
    copied = (drawn - sum_by(owners, None, len(lengths))) / np.maximum(drawn, 1)
    edges = corpus.traits(starts), corpus.traits(ends - 1)
    return Mentions(
        corpus,
        len(lengths),
        owners,
        starts,
        ends,
        passages[kept],
        *edges,
        *corpus.tokens(left),
        *corpus.tokens(right),
        copied,
    )
