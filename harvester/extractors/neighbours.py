"""Names that are unusually common near members, near the class's name or on its pages, whatever the sentence says."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, distinct, first_rows, mix, rank_in_run, sum_by, top
from harvester.extractors.base import Extractor, Proposal
from harvester.index import Index
from harvester.index.search import term_counts, word_counts
from harvester.state import Display, Extractions, Findings, Kind, State
from harvester.state.class_mentions import ClassMentions
from harvester.state.findings import join_extractions
from harvester.state.orthography import orthography_fit
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import NATURAL, any_part
from harvester.text.tokens import span_keys

_MEMBERS, _PAGES = 100, 150
_WINDOWS, _MEMBER_WINDOWS = 350, 150  # new ones in a round, in all and around one member
_PAGE_WEIGHT = 0.5  # of standing on a page about the members, against standing near a seed
_REPEAT_POWER = 1.3  # a name that is seen near several members counts for more than their sum
_HALF_RELEVANT = 0.3  # the score at which a name's relevance is one half
_REACH = 25
_PAGE_TOKENS = 14_000  # read in a round
_KEPT = 900
_BY_NAME, _BY_PAGE = -1, -2  # stand for a member's row


NEIGHBOUR = Kind("neighbour", quota=200, display=Display(worth=0.2))


class Neighbours(Extractor):
    name = "neighbours"
    kinds = (NEIGHBOUR,)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._corpus = index.documents
        self._asked: set[int] = set()
        self._read: set[int] = set()
        self._class_mentions: ClassMentions | None = None
        self._seen: list[Extractions] = []  # the pattern is the row of the member that each was near
        self._rarities: Floats = np.empty(0)  # of each name, at the row of its first sighting

    def propose(self, state: State) -> Proposal:
        pool = state.pool
        if not self._corpus.size("tokens"):
            return Proposal()
        new = np.array([row for row in state.beliefs.leaders(_MEMBERS).tolist() if row not in self._asked], np.int64)
        if len(new):
            self._asked.update(new.tolist())
            owners, starts = pool.mention_column("starts", of=new)
            few = rank_in_run(owners) < min(_WINDOWS // len(new), _MEMBER_WINDOWS)
            self._look_around(starts[few], owners[few])
        if state.class_mentions and state.class_mentions is not self._class_mentions:
            self._class_mentions = state.class_mentions
            starts = state.class_mentions.whole.starts[:_WINDOWS]
            self._look_around(starts, np.full(len(starts), _BY_NAME))
        if state.member_pages and state.plan.reads_member_pages:
            self._read_pages(state.member_pages.best_documents(_PAGES))

        seen = join_extractions(self._seen)
        keys, firsts, same = distinct(seen.keys)
        weights = np.append(state.beliefs.members, [_PAGE_WEIGHT, 1.0])[seen.patterns] * seen.shares
        best = seen.where(firsts)
        unknown = np.flatnonzero(firsts >= len(self._rarities))
        self._rarities = np.append(self._rarities, np.zeros(len(seen.keys) - len(self._rarities)))
        self._rarities[firsts[unknown]] = self._rarity(best.where(unknown))
        fits = orthography_fit(state, self._corpus, best.starts, best.lengths)
        scores = sum_by(same, weights, len(keys)) ** _REPEAT_POWER * self._rarities[firsts] * fits
        kept = top(scores, _KEPT)
        found = best.where(kept)._replace(patterns=np.arange(len(kept)), shares=np.ones(len(kept)))
        relevance = scores[kept] / (scores[kept] + _HALF_RELEVANT)
        texts = ["near the class"] * len(kept)
        return Proposal([Findings(NEIGHBOUR, self._corpus, found, np.ones(len(kept)), texts, relevance=relevance)])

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
        self._seen.append(Extractions(owners[readings.owners], keys, places, readings.lengths, shares).where(once))

    def _rarity(self, names: Extractions) -> Floats:
        corpus = self._corpus
        rarest, longer = word_counts(corpus, corpus.words(names.starts)), np.flatnonzero(names.lengths > 1)
        last_words = corpus.words(names.starts[longer] + names.lengths[longer] - 1)
        rarest[longer] = np.minimum(rarest[longer], word_counts(corpus, last_words))
        terms = term_counts(corpus, names.keys)
        # A phrase of common words that is never an item anywhere is seldom a name.
        usual = np.where(names.lengths == 1, rarest, np.minimum(rarest, 4 * terms.items + rarest**0.6))
        listed = 1 + np.minimum(terms.listed + terms.exact, 3) / 3
        return np.asarray(listed / (usual + 5) ** 0.6)
