"""Patterns learned from the words around members, ranked by estimated precision."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, distinct, mask_of, mix, sum_by, top
from harvester.index.corpus import Corpus
from harvester.index.search import Matches, word_counts
from harvester.index.variants import ANY_VARIANT
from harvester.inquiry.boundaries import weigh_excerpts
from harvester.inquiry.findings import Findings, GatheredSources
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.readings import combine, phrase_ends, whole_phrases
from harvester.text.tokens import Phrase

_TRIED, _KEPT = 70, 30  # patterns in a round
_HITS = 80
_COMMONEST = 15_000  # a pattern needs one word that is rarer than this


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
        self._effort = 2 if self._is_log else 1  # a log has little else to go by
        self._tried: set[tuple[bool, Phrase]] = set()
        self._sources = GatheredSources("query pattern" if self._is_log else "pattern", corpus, inquiry.muted)

    def propose(self) -> Findings:
        members = self._inquiry.leaders(100)
        if len(members):
            for precedes in (True, False):
                self._learn(members, precedes)
        return self._sources.findings()

    def _learn(self, members: Ints, precedes: bool) -> None:
        phrases, support = self._shared_contexts(members, precedes)
        matches = Matches(self._corpus, phrases)
        precision = support / (matches.counts.sum(axis=1) + 10) ** 0.5
        kept = top(precision, _KEPT * self._effort)
        self._tried.update((precedes, phrases[row]) for row in kept.tolist())
        hits = matches.sample(_HITS * self._effort, ANY_VARIANT * mask_of(kept, len(phrases)))
        _, firsts, sources = distinct(hits.owners)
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
        self._sources.add(found._replace(sources=sources[found.sources]), texts)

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
