"""Says in words why the sweep took a name: the contexts that it shares with members, and the members most like it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, distinct, locate, pick, rank_in_run, spread, sum_by, top
from harvester.index.quoting import quote_spans
from harvester.model.harvest import Evidence
from harvester.state import Kind
from harvester.state.findings import Extractions, Findings
from harvester.state.kinds import Display
from harvester.sweep.features import CONTEXT_REACHES, context_features
from harvester.sweep.profiles import Profiles
from harvester.sweep.windows import Windows
from harvester.text.tokens import phrase_keys_of

SWEEP = Kind("sweep", display=Display(worth=0.5))
_QUOTES = 3  # of one name
_COMPARED, _NEAREST = 500, 3  # members
_LIKELY = 0.5
_PRIOR_HOLDERS = 3.0
_LEAST_PRECISION = 0.1  # of a context that is worth naming


class Reasons:
    """`beliefs` are the probabilities of the candidates."""

    def __init__(self, profiles: Profiles, beliefs: Floats) -> None:
        self._profiles, self._names = profiles, profiles.names
        self._members = top(beliefs, max(_NEAREST + 1, int((beliefs >= _LIKELY).sum())))

    def findings(self, rows: Ints, confidence: Floats) -> Findings:
        """A few mentions of each of some candidates, whose rows serve as the patterns."""
        names = self._names
        mentions, owners = spread(names.firsts[rows], names.counts[rows])
        order = np.lexsort((-names.probabilities[mentions], owners))
        kept = order[rank_in_run(owners[order]) < _QUOTES]
        found = rows[owners[kept]]
        keys = phrase_keys_of(names.keys[found])
        extractions = Extractions(found, keys, names.starts[mentions[kept]], names.lengths[found], np.ones(len(found)))
        priors = sum_by(rows, confidence, len(names))
        return Findings(SWEEP, self._profiles.corpus, extractions, np.ones(len(names)), (), priors, quote=self._quote)

    def _quote(self, found: Extractions) -> list[Evidence]:
        corpus, ends = self._profiles.corpus, found.starts + found.lengths
        rows, _, numbers = distinct(found.patterns)
        nearest = [f"most like {', '.join(names)}" if names else "" for names in self._nearest(rows)]
        reasons = [
            f"{context}; {nearest[number]}" if context and nearest[number] else context or nearest[number]
            for context, number in zip(self._shared_contexts(found), numbers.tolist(), strict=True)
        ]
        return quote_spans(corpus, found.starts, ends, SWEEP.name, reasons)

    def _nearest(self, rows: Ints) -> list[list[str]]:
        members, groups, names = self._members[:_COMPARED], self._profiles.groups, self._member_names
        likeness = self._profiles.likeness(rows, members)
        likeness[groups[rows][:, None] == groups[members]] = 0
        nearest = np.full((len(rows), _NEAREST), -1)
        for place in range(min(_NEAREST, len(members))):
            best = np.arange(len(rows)), likeness.argmax(axis=1)
            nearest[:, place] = np.where(likeness[best] > 0, best[1], -1)
            likeness[best] = 0
        return [[names[member] for member in chosen if member >= 0] for chosen in nearest.tolist()]

    def _shared_contexts(self, found: Extractions) -> list[str]:
        """For each mention, the context round it that marks the members best."""
        corpus, view, count = self._profiles.corpus, self._profiles.sparse["contexts"], len(found.starts)
        mentions = replace(self._names.take(found.patterns), counts=np.ones(count, np.int64), starts=found.starts)
        windows = Windows(corpus, replace(mentions, probabilities=np.ones(count)))
        columns = locate(view.keys, np.column_stack(context_features(windows)[: len(CONTEXT_REACHES)]))
        members, holders = (pick(each, columns) for each in self._context_counts)
        members = members - np.isin(found.patterns, self._members)[:, None]
        precision = members / (holders + _PRIOR_HOLDERS)
        best = (precision * np.log1p(members.clip(0))).argmax(axis=1)
        before, after = np.array(CONTEXT_REACHES)[best].T
        first, last = corpus.bounds(windows.passages)
        lefts = corpus.texts(np.maximum(found.starts - before, first), found.starts)
        rights = corpus.texts(mentions.ends, np.minimum(mentions.ends + after, last))
        shared = zip(
            lefts, rights, *(each[np.arange(count), best].tolist() for each in (members, precision)), strict=True
        )
        return [
            f"stands in “{f'{left} _ {right}'.strip()}”, as {_members_do(others)}"
            if share >= _LEAST_PRECISION and (left or right)
            else ""
            for left, right, others, share in shared
        ]

    @cached_property
    def _context_counts(self) -> tuple[Floats, Floats]:
        """How many members have each context, and how many names of any class."""
        matrix = self._profiles.sparse["contexts"].matrix
        holders = self._profiles.weights.repeat(np.diff(matrix.indptr))
        return np.bincount(matrix[self._members].indices, minlength=matrix.shape[1]), sum_by(matrix.indices, holders, 0)

    @cached_property
    def _member_names(self) -> list[str]:
        firsts = self._names.firsts[self._members[:_COMPARED]]
        return self._profiles.corpus.texts(self._names.starts[firsts], self._names.ends[firsts])


def _members_do(count: int) -> str:
    return "1 member does" if count == 1 else f"{count:,} members do"
