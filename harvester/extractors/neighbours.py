"""Names that are unusually common near members, near the class's name or on its pages, whatever the sentence says."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, distinct, first_rows, mix, rank_in_run, sum_by, top
from harvester.index.search import term_counts, word_counts
from harvester.inquiry.findings import Findings, Yield, join_yields
from harvester.inquiry.outlines import outline_fit
from harvester.inquiry.state import Inquiry
from harvester.inquiry.topic import Topic
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import NATURAL, any_part
from harvester.text.tokens import span_keys

_WINDOWS = 350  # new ones in a round
_REACH = 25
_PAGE_TOKENS = 14_000  # read in a round
_KEPT = 900
_BY_NAME, _BY_PAGE = -1, -2  # stand for a member's row


class Neighbours:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._corpus = inquiry, inquiry.index.documents
        self._asked: set[int] = set()
        self._read: set[int] = set()
        self._topic: Topic | None = None
        self._seen: list[Yield] = []  # the source is the row of the member that each was near
        self._rarities: Floats = np.empty(0)  # of each name, at the row of its first sighting

    def propose(self) -> list[Findings]:
        inquiry, pool = self._inquiry, self._inquiry.pool
        if not self._corpus.size("tokens"):
            return []
        new = np.array([row for row in inquiry.leaders(100).tolist() if row not in self._asked], np.int64)
        if len(new):
            self._asked.update(new.tolist())
            owners, starts = pool.mention_column("starts", of=new)
            few = rank_in_run(owners) < min(_WINDOWS // len(new), 150)
            self._look_around(starts[few], owners[few])
        if inquiry.topic and inquiry.topic is not self._topic:
            self._topic = inquiry.topic
            starts = inquiry.topic.whole.starts[:_WINDOWS]
            self._look_around(starts, np.full(len(starts), _BY_NAME))
        if inquiry.theme and inquiry.round in (2, 3):
            self._read_pages(inquiry.theme.best_documents(150))

        seen = join_yields(self._seen)
        keys, firsts, same = distinct(seen.keys)
        weights = np.append(inquiry.members, [0.5, 1.0])[seen.sources] * seen.shares
        best = seen.where(firsts)
        unknown = np.flatnonzero(firsts >= len(self._rarities))
        self._rarities = np.append(self._rarities, np.zeros(len(seen.keys) - len(self._rarities)))
        self._rarities[firsts[unknown]] = self._rarity(best.where(unknown))
        fits = outline_fit(inquiry, self._corpus, best.starts, best.lengths)
        scores = sum_by(same, weights, len(keys)) ** 1.3 * self._rarities[firsts] * fits
        kept = top(scores, _KEPT)
        found = best.where(kept)._replace(sources=np.arange(len(kept)), shares=np.ones(len(kept)))
        topics = scores[kept] / (scores[kept] + 0.3)
        texts = ["near the class"] * len(kept)
        return [Findings("neighbour", self._corpus, found, np.ones(len(kept)), texts, topics=topics)]

    def _look_around(self, positions: Ints, owners: Ints) -> None:
        """Windows cross passages, since a table saved as text has a passage for each row."""
        first, last = self._corpus.extent(self._corpus.document_at(positions))
        self._collect(np.maximum(positions - _REACH, first), np.minimum(positions + _REACH, last), owners)

    def _read_pages(self, documents: Ints) -> None:
        documents = documents[~np.isin(documents, list(self._read))]
        first, last = self._corpus.extent(documents)
        last = np.minimum(last, first + _PAGE_TOKENS // 3)
        few = np.cumsum(last - first) < _PAGE_TOKENS
        self._read.update(documents[few].tolist())
        self._collect(first[few], last[few], np.full(int(few.sum()), _BY_PAGE))

    def _collect(self, begins: Ints, stops: Ints, owners: Ints) -> None:
        text = self._corpus.excerpts(begins, stops)
        starts, ends = noun_phrases(text.traits)
        window = text.owners[starts]
        cut_off = (starts == text.starts[window]) & ~has(text.traits[starts], t.INITIAL)
        cut_off |= (ends == text.starts[window + 1] - 1) & has(self._corpus.traits(stops), t.INSIDE)[window]
        whole = ~cut_off & ~has(text.traits[starts - 1], t.NEGATOR)
        readings = any_part(text.traits, starts[whole], ends[whole]).owned_by(window[whole])
        readings = readings.where((readings.fits == NATURAL) | (readings.lengths < 3))
        places = text.positions[readings.starts]
        keys = span_keys(text.words, readings.starts, readings.lengths)
        shares = np.where(readings.fits == NATURAL, 1.0, 0.5)
        # Windows overlap, and a place counts once.
        once = first_rows(mix(places) + keys)
        self._seen.append(Yield(owners[readings.owners], keys, places, readings.lengths, shares).where(once))

    def _rarity(self, names: Yield) -> Floats:
        corpus = self._corpus
        rarest, longer = word_counts(corpus, corpus.words(names.starts)), np.flatnonzero(names.lengths > 1)
        last_words = corpus.words(names.starts[longer] + names.lengths[longer] - 1)
        rarest[longer] = np.minimum(rarest[longer], word_counts(corpus, last_words))
        terms = term_counts(corpus, names.keys)
        # A phrase of common words that is never an item anywhere is seldom a name.
        usual = np.where(names.lengths == 1, rarest, np.minimum(rarest, 4 * terms.items + rarest**0.6))
        listed = 1 + np.minimum(terms.listed + terms.exact, 3) / 3
        return np.asarray(listed / (usual + 5) ** 0.6)
