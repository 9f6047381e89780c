"""Patterns learned from the words around members, ranked by estimated precision."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, mix, sum_by, top
from harvester.index.corpus import Corpus
from harvester.index.search import Matches, word_counts
from harvester.inquiry.boundaries import weigh_excerpts
from harvester.inquiry.findings import Findings, Yield, join_yields
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import combine, phrase_ends, whole_phrases
from harvester.text.tokens import Phrase

_TRIED, _KEPT = 150, 30  # patterns in a round
_HITS = 120
_COMMONEST = 30_000  # a pattern needs one word that is rarer than this


class LearnedPatterns:
    def __init__(self, inquiry: Inquiry) -> None:
        index = inquiry.index
        self._learners = [
            _Learner(inquiry, corpus) for corpus in (index.documents, index.queries) if corpus.size("tokens")
        ]

    def propose(self) -> list[Findings]:
        return [learner.propose() for learner in self._learners]


class _Learner:
    def __init__(self, inquiry: Inquiry, corpus: Corpus) -> None:
        self._inquiry, self._corpus = inquiry, corpus
        self._is_log = corpus is inquiry.index.queries
        self._tried: set[tuple[bool, Phrase]] = set()
        self._texts: list[str] = []
        self._found: list[Yield] = []

    def propose(self) -> Findings:
        members = self._inquiry.leaders(100)
        if len(members):
            for precedes in (True, False):
                self._learn(members, precedes)
        found, texts = join_yields(self._found), list(self._texts)
        sizes = sum_by(found.sources, found.shares, len(texts))
        return Findings("query pattern" if self._is_log else "pattern", self._corpus, found, sizes, texts)

    def _learn(self, members: Ints, precedes: bool) -> None:
        phrases, support = self._shared_contexts(members, precedes)
        matches = Matches(self._corpus, phrases)
        precision = support / (matches.counts.sum(axis=1) + 10) ** 0.5
        kept = top(precision, _KEPT * (2 if self._is_log else 1))
        self._tried.update((precedes, phrases[row]) for row in kept.tolist())
        hits = matches.sample(_HITS, np.where(np.isin(np.arange(len(phrases)), kept), 0b1111, 0))
        _, firsts, sources = np.unique(hits.owners, return_index=True, return_inverse=True)
        ends = hits.rows + matches.lengths[hits.owners]
        texts = [
            f"{text} _" if precedes else f"_ {text}" for text in self._corpus.texts(hits.rows[firsts], ends[firsts])
        ]
        texts = [text.lower() for text in texts]
        self._inquiry.queries += [text.strip("_ ") for text in texts[:3]]

        text = self._corpus.around(ends, ends, 0, 8) if precedes else self._corpus.around(hits.rows, hits.rows, 8, 0)
        starts, stops = noun_phrases(text.traits)
        owners = text.owners[starts]
        adjacent = starts == text.starts[owners] if precedes else stops == text.starts[owners + 1] - 1
        span = text.traits, starts[adjacent], stops[adjacent]
        readings = combine([whole_phrases(*span), phrase_ends(*span, leading=precedes)]).owned_by(owners[adjacent])
        found = weigh_excerpts(self._inquiry, self._corpus, text, readings)
        found = found._replace(sources=sources[found.sources])
        audible = np.array([text not in self._inquiry.muted for text in texts], bool)
        found = found.where(audible[found.sources]).distinct()
        self._found.append(found._replace(sources=found.sources + len(self._texts)))
        self._texts += texts

    def _shared_contexts(self, members: Ints, precedes: bool) -> tuple[list[Phrase], Floats]:
        """Untried runs of words next to two or more members, and the weight of those members."""
        side = "left" if precedes else "right"
        owners, words = self._inquiry.pool.mention_column(f"{side}_words", log=self._is_log, of=members)
        bits = self._inquiry.pool.mention_column(f"{side}_traits", log=self._is_log, of=members)[1]
        weights = np.maximum(self._inquiry.members, self._inquiry.anchors)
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
            _, once = np.unique(keys + owner.astype(np.uint64), return_index=True)
            _, firsts, same, counts = np.unique(keys[once], True, True, True)
            support = sum_by(same, weights[owner[once]], len(firsts)) * (counts > 1)
            shared = np.flatnonzero(support > 0)
            runs = runs[once[firsts[shared]]]
            rarest = word_counts(self._corpus, runs.ravel()).reshape(runs.shape).min(axis=1)
            best = top(support[shared] / np.log(rarest + 10) * (rarest < _COMMONEST), _TRIED)
            contexts.append((runs[best, ::-1] if precedes else runs[best], support[shared][best]))
        untried = {
            tuple(run): weight
            for runs, support in contexts
            for run, weight in zip(runs.tolist(), support.tolist(), strict=True)
            if (precedes, tuple(run)) not in self._tried
        }
        return list(untried), np.array(list(untried.values()))
