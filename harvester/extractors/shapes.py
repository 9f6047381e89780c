"""Names that are built like the members: on a word that several share, with a shared ending, or around a member."""

from __future__ import annotations

from collections import Counter

import numpy as np

from harvester.arrays import Ints, distinct, sum_by, top
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.boundaries import weigh_excerpts
from harvester.index import Index
from harvester.index.search import Matches, word_counts, words_ending
from harvester.state import Display, Extractions, Findings, Kind, State
from harvester.state.findings import GatheredPatterns, join_extractions
from harvester.text.phrases import noun_phrases
from harvester.text.readings import any_part
from harvester.text.tokens import span_keys

_WORDS, _ENDINGS = 6, 3  # new ones in a round
_MEMBERS, _EXPANDED = 150, 40
_LEAST_WORD_SUPPORT, _LEAST_ENDING_SUPPORT = 0.8, 1.2  # in members
_LEAST_LONGER_SHARE = 0.05  # of a member's mentions that a longer form must account for
_LONGER_FORM_PRIOR = 0.3
_HITS = 400
_ENDING_LETTERS = 4
_MOST_ALIKE = 600  # words with one ending; more, and it is grammar, not a family of names


SHAPE = Kind("shape", quota=120, display=Display(worth=0.2, summarised=True), noisy=True, minor=True)
LONGER_FORM = Kind("longer form", quota=30, display=Display(worth=0.2), minor=True)


class Shapes(Extractor):
    name = "shapes"
    kinds = (SHAPE, LONGER_FORM)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._corpus = index.main
        self._tried: set[int | str] = set()
        self._expanded: set[int] = set()
        self._shapes = GatheredPatterns(SHAPE, self._corpus)
        self._longer: list[Extractions] = []

    def propose(self, state: State) -> Proposal:
        members = state.beliefs.leaders(_MEMBERS)
        self._share_words(state, members)
        self._share_endings(state, members)
        self._expand(state, members[:_EXPANDED])
        longer, names = join_extractions(self._longer), state.pool.names
        longer_forms = Findings(
            LONGER_FORM,
            self._corpus,
            longer,
            sum_by(longer.patterns, longer.shares, len(names)),
            lambda rows: [f"_ holds “{names[row]}”" for row in rows.tolist()],
            priors=state.beliefs.members * _LONGER_FORM_PRIOR,
        )
        return Proposal([self._shapes.findings(), longer_forms])

    def _share_words(self, state: State, members: Ints) -> None:
        votes: Counter[int] = Counter()
        for row in members.tolist():
            if len(phrase := state.pool.phrases[row]) > 1:
                votes.update(
                    dict.fromkeys({phrase[0], phrase[-1], phrase[len(phrase) // 2]}, state.beliefs.members[row])
                )
        votes.update({word: 1 for label in state.labels for word in (label.head, *label.modifiers[-1:])})
        words = np.array(sorted(votes.keys() - self._tried), np.uint64)
        support = np.array([votes[word] for word in words.tolist()])
        chosen = words[
            top((support > _LEAST_WORD_SUPPORT) * support / np.log(word_counts(self._corpus, words) + 10), _WORDS)
        ].tolist()
        self._tried.update(chosen)
        hits = Matches(self._corpus, [(word,) for word in chosen]).sample(_HITS)
        _, firsts, patterns = distinct(hits.owners)
        found = self._enclosing(state, hits.rows, hits.rows + 1)
        texts = [f"_ holds “{word}”" for word in self._corpus.spellings(hits.rows[firsts])]
        # A name recurs, and a chance run of words does not.
        names = distinct(found.keys)
        shares = found.shares * (1 - 0.5 ** names.counts[names.numbers])
        self._shapes.add(found._replace(patterns=patterns[found.patterns], shares=shares), texts, state.muted)

    def _share_endings(self, state: State, members: Ints) -> None:
        votes: Counter[str] = Counter()
        for row in members.tolist():
            name = state.pool.names[row]
            if len(name) > _ENDING_LETTERS + 2 and name.isalpha():
                votes[name[-_ENDING_LETTERS:]] += state.beliefs.members[row]
        common = sorted(
            (-weight, ending)
            for ending, weight in votes.items()
            if weight > _LEAST_ENDING_SUPPORT and ending not in self._tried
        )
        for _, ending in common[:_ENDINGS]:
            self._tried.add(ending)
            words = words_ending(self._corpus, ending)
            if len(words) <= _MOST_ALIKE:
                hits = Matches(self._corpus, [(word,) for word in words.tolist()]).sample(1)
                ones = np.ones(len(hits.rows), np.int64)
                keys = span_keys(words, hits.owners, ones)
                found = Extractions(ones - 1, keys, hits.rows, ones, ones.astype(float))
                self._shapes.add(found, [f"_ ends in “{ending}”"], state.muted)

    def _expand(self, state: State, members: Ints) -> None:
        """A seed may be the short form of the name that lists use."""
        pool, is_log = state.pool, self._corpus is state.index.queries
        new = np.array([row for row in members.tolist() if row not in self._expanded], np.int64)
        if len(new):
            self._expanded.update(new.tolist())
            owners, starts = pool.mention_column("starts", log=is_log, of=new)
            found = self._enclosing(state, starts, pool.mention_column("ends", log=is_log, of=new)[1])
            found = found._replace(patterns=owners[found.patterns])
            names = distinct(found.keys)
            often = names.counts[names.numbers] >= np.maximum(
                2, _LEAST_LONGER_SHARE * sum_by(owners, None, len(pool))[found.patterns]
            )
            self._longer.append(found.where(often).distinct())

    def _enclosing(self, state: State, starts: Ints, ends: Ints) -> Extractions:
        """Readings that hold each span and something more, owned by the span."""
        text = self._corpus.around(starts, ends, 5, 5)
        begins, stops = noun_phrases(text.traits)
        spans = text.owners[begins]
        around = (text.positions[begins] <= starts[spans]) & (text.positions[stops] >= ends[spans])
        readings = any_part(text.traits, begins[around], stops[around]).owned_by(spans[around])
        first, owners = text.positions[readings.starts], readings.owners
        holds = (
            (first <= starts[owners])
            & (first + readings.lengths >= ends[owners])
            & (readings.lengths > (ends - starts)[owners])
        )
        return weigh_excerpts(state, self._corpus, text, readings.where(holds))
