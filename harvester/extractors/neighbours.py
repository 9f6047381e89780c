"""Names that are unusually common near members or near the class's name, whatever the sentence says."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, mix, rank_in_run, sum_by, top
from harvester.index.search import CAPITALISED, term_counts, word_counts
from harvester.inquiry.findings import Findings, Yield, join_yields
from harvester.inquiry.state import Inquiry
from harvester.inquiry.topic import Topic
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import NATURAL, any_part
from harvester.text.tokens import span_keys

_WINDOWS = 700  # new ones in a round
_REACH = 25
_KEPT = 500


class Neighbours:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._corpus = inquiry, inquiry.index.documents
        self._asked: set[int] = set()
        self._topic: Topic | None = None
        self._seen: list[Yield] = []  # the source is the member's row, or -1 for the class's name

    def propose(self) -> list[Findings]:
        inquiry, pool = self._inquiry, self._inquiry.pool
        if not self._corpus.size("tokens"):
            return []
        new = np.array([row for row in inquiry.leaders(100).tolist() if row not in self._asked], np.int64)
        if len(new):
            self._asked.update(new.tolist())
            owners, starts = pool.mention_column("starts", of=new)
            few = rank_in_run(owners) < _WINDOWS // len(new)
            self._look_around(starts[few], owners[few])
        if inquiry.topic and inquiry.topic is not self._topic:
            self._topic = inquiry.topic
            starts = inquiry.topic.whole.starts[:_WINDOWS]
            self._look_around(starts, np.full(len(starts), -1))

        seen = join_yields(self._seen)
        keys, firsts, same = np.unique(seen.keys, return_index=True, return_inverse=True)
        weights = np.append(inquiry.members, 1.0)[seen.sources] * seen.shares
        best = seen.where(firsts)
        scores = self._surprise(best, sum_by(same, weights, len(keys)))
        kept = top(scores, _KEPT)
        found = best.where(kept)._replace(sources=np.arange(len(kept)), shares=np.ones(len(kept)))
        topics = scores[kept] / (scores[kept] + 1)
        return [
            Findings(
                "neighbour", self._corpus, found, np.ones(len(kept)), ["near the class"] * len(kept), topics=topics
            )
        ]

    def _look_around(self, positions: Ints, owners: Ints) -> None:
        """Windows cross passages, since a table saved as text has a passage for each row."""
        corpus = self._corpus
        documents = corpus.document_at(positions)
        first = corpus.get("passages.start", corpus.get("documents.first", documents))
        last = first + corpus.get("documents.tokens", documents) - 1
        text = corpus.excerpts(np.maximum(positions - _REACH, first), np.minimum(positions + _REACH, last))
        starts, ends = noun_phrases(text.traits)
        window = text.owners[starts]
        cut_off = (starts == text.starts[window]) & ~has(text.traits[starts], t.INITIAL)
        cut_off |= (ends == text.starts[window + 1] - 1) & (text.positions[ends] < last[window])
        whole = ~cut_off & ~has(text.traits[starts - 1], t.NEGATOR)
        readings = any_part(text.traits, starts[whole], ends[whole]).owned_by(window[whole])
        readings = readings.where((readings.fits == NATURAL) | (readings.lengths < 3))
        places = text.positions[readings.starts]
        keys = span_keys(text.words, readings.starts, readings.lengths)
        shares = np.where(readings.fits == NATURAL, 1.0, 0.5)
        # Windows overlap, and a place counts once.
        once = np.sort(np.unique(mix(places) + keys, return_index=True)[1])
        self._seen.append(Yield(owners[readings.owners], keys, places, readings.lengths, shares).where(once))

    def _surprise(self, names: Yield, counts: Floats) -> Floats:
        inquiry, corpus = self._inquiry, self._corpus
        usual = np.where(
            names.lengths == 1,
            word_counts(corpus, corpus.words(names.starts)),
            4 * term_counts(corpus, names.keys).items + 20,
        )
        scores = counts**1.5 / (usual + 5) ** 0.6
        if inquiry.members.any():
            proper = np.average(inquiry.pool.variants & CAPITALISED > 0, weights=inquiry.members)
            scores *= 0.1 + np.where(has(corpus.traits(names.starts), t.CAPITAL), proper, 1 - proper)
        return np.asarray(scores)
