"""Patterns learned from the words around members, ranked by estimated precision."""

from __future__ import annotations

from itertools import product

import numpy as np

from harvester.arrays import Floats, Ints, Keys, distinct, mask_of, mix, sum_by, top
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.boundaries import weigh_excerpts
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches, word_counts
from harvester.index.variants import ANY_VARIANT
from harvester.state import Display, Family, Kind, State, Trust
from harvester.state.findings import GatheredPatterns
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import combine, phrase_ends, whole_phrases
from harvester.text.tokens import Phrase

_TRIED, _KEPT = 70, 30  # patterns in a round
_HITS = 80
_COMMONEST = 15_000  # a pattern needs one word that is rarer than this
_MEMBERS = 100
_SHOWN_QUERIES = 3

PATTERN = Kind(
    "pattern",
    Family.CONTEXTS,
    trust=Trust(named=0.0, agreed=0.35, repeated=0),
    display=Display(summarised=True),
    in_prose=True,
    noisy=True,
)
QUERY_PATTERN = Kind(
    "query pattern",
    Family.CONTEXTS,
    quota=250,
    trust=Trust(named=0.0, agreed=0.3, repeated=0),
    display=Display(summarised=True),
)


class LearnedPatterns(Extractor):
    name = "patterns"
    kinds = (PATTERN, QUERY_PATTERN)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        corpora = zip(self.kinds, (index.documents, index.queries), strict=True)
        self._learners = [_Learner(kind, corpus) for kind, corpus in corpora if corpus.size("tokens")]

    def propose(self, state: State) -> Proposal:
        queries = []
        if len(members := state.beliefs.leaders(_MEMBERS)):
            for learner, precedes in product(self._learners, (True, False)):
                queries += [text.strip("_ ") for text in learner.learn(state, members, precedes)[:_SHOWN_QUERIES]]
        return Proposal([learner.patterns.findings() for learner in self._learners], queries)


class _Learner:
    def __init__(self, kind: Kind, corpus: Corpus) -> None:
        self._corpus, self._is_log = corpus, kind is QUERY_PATTERN
        self._effort = 2 if self._is_log else 1  # a log has little else to go by
        self._tried: set[tuple[bool, Phrase]] = set()
        self.patterns = GatheredPatterns(kind, corpus)

    def learn(self, state: State, members: Ints, precedes: bool) -> list[str]:
        """Runs the best new patterns on one side of a name, and returns them."""
        phrases, support = self._shared_contexts(state, members, precedes)
        matches = Matches(self._corpus, phrases)
        precision = support / (matches.counts.sum(axis=1) + 10) ** 0.5
        kept = top(precision, _KEPT * self._effort)
        self._tried.update((precedes, phrases[row]) for row in kept.tolist())
        hits = matches.sample(_HITS * self._effort, ANY_VARIANT * mask_of(kept, len(phrases)))
        _, firsts, patterns = distinct(hits.owners)
        ends = hits.rows + matches.lengths[hits.owners]
        texts = [
            f"{text} _" if precedes else f"_ {text}" for text in self._corpus.texts(hits.rows[firsts], ends[firsts])
        ]
        texts = [text.lower() for text in texts]

        text = self._corpus.around(ends, ends, 0, 8) if precedes else self._corpus.around(hits.rows, hits.rows, 8, 0)
        starts, stops = noun_phrases(text.traits)
        owners = text.owners[starts]
        adjacent = starts == text.starts[owners] if precedes else stops == text.starts[owners + 1] - 1
        span = text.traits, starts[adjacent], stops[adjacent]
        readings = combine([whole_phrases(*span), phrase_ends(*span, leading=precedes)]).owned_by(owners[adjacent])
        found = weigh_excerpts(state, self._corpus, text, readings)
        self.patterns.add(found._replace(patterns=patterns[found.patterns]), texts, state.muted)
        return texts

    def _shared_contexts(self, state: State, members: Ints, precedes: bool) -> tuple[list[Phrase], Floats]:
        """Untried runs of words next to two or more members, and the weight of those members."""
        side = "left" if precedes else "right"
        owners, words = state.pool.mention_column(f"{side}_words", log=self._is_log, of=members)
        bits = state.pool.mention_column(f"{side}_traits", log=self._is_log, of=members)[1]
        weights = np.maximum(state.beliefs.members, state.beliefs.anchors)
        contexts: list[tuple[Keys, Floats]] = []
        for width in (1, 2) if self._is_log else (2, 3):
            window = bits[:, :width]
            usable = ~has(window, t.BREAK).any(axis=1) & ~has(window, t.NOT_A_WORD).all(axis=1)
            usable &= ~has(window, t.NEGATOR).any(axis=1) & ~has(
                window[:, 0], t.SEPARATOR | t.CONJUNCTION | t.FULL_STOP
            )
            runs, owner = words[usable, :width], owners[usable]
            keys = np.zeros(len(runs), np.uint64)
            for column in runs.T:
                keys = mix(keys + column)
            once = distinct(keys + owner.astype(np.uint64)).firsts
            seen = distinct(keys[once])
            support = sum_by(seen.numbers, weights[owner[once]], 0) * (seen.counts > 1)
            shared = np.flatnonzero(support > 0)
            runs = runs[once[seen.firsts[shared]]]
            rarest = word_counts(self._corpus, runs.ravel()).reshape(runs.shape).min(axis=1)
            best = top(
                support[shared] / np.log(rarest + 10) * (rarest < _COMMONEST * self._effort), _TRIED * self._effort
            )
            contexts.append((runs[best, ::-1] if precedes else runs[best], support[shared][best]))
        untried = {
            tuple(run): weight
            for runs, support in contexts
            for run, weight in zip(runs.tolist(), support.tolist(), strict=True)
            if (precedes, tuple(run)) not in self._tried
        }
        return list(untried), np.array(list(untried.values()))
