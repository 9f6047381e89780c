"""Runs the productive rules for subclasses, other labels and rival classes. Each label is one pattern."""

from __future__ import annotations

import numpy as np

from harvester.arrays import sum_by
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.rules import run_rules
from harvester.index import Index
from harvester.state import Extractions, Family, Findings, Kind, State, Trust
from harvester.state.findings import join_extractions
from harvester.state.labels import Label

_HITS = 100  # of each query
_SOUND_PRECISION = 0.6
_SUBCLASS_PRIOR = 0.75

RELATED_LABEL = Kind(
    "related label", Family.RULES, trust=Trust(named=0.9, agreed=0.3, repeated=0), noisy=True, minor=True
)


class RelatedLabels(Extractor):
    name = "subclasses"
    kinds = (RELATED_LABEL,)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._labels: list[Label] = []
        self._found: list[Extractions] = []

    def propose(self, state: State) -> Proposal:
        queries: list[str] = []
        if new := [label for label in state.related if label not in self._labels]:
            chosen = range(len(state.rules)) if state.productive is None else state.productive
            sound = [number for number in chosen if state.rules[number].precision > _SOUND_PRECISION]
            run = run_rules(state, new, sound, _HITS)
            patterns = run.labels[run.found.patterns] + len(self._labels)
            self._found.append(run.found._replace(patterns=patterns).distinct())
            self._labels += new
            queries = run.queries
        if not self._labels:
            return Proposal()
        found, texts = join_extractions(self._found), [label.plural for label in self._labels]
        sizes = sum_by(found.patterns, found.shares, len(texts))
        priors = np.array([_SUBCLASS_PRIOR * (label in state.subclasses) for label in self._labels])
        return Proposal([Findings(RELATED_LABEL, self.index.documents, found, sizes, texts, priors)], queries)
