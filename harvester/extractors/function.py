"""The simplest plug-in extractor: a function from the members' names to more names."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from harvester.extractors.base import Extractor, Proposal
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.index.variants import ANY_VARIANT, CAPITALISED, LOWER_CASE, count_variants
from harvester.model.errors import UsageError
from harvester.state import Display, Extractions, Findings, Kind, State
from harvester.text.tokens import Phrase, name_phrase, phrase_keys

ProposeNames = Callable[[list[str]], Iterable[str]]

_QUOTA = 100_000  # the user asked for these names, so all are assessed


def extractor_from(function: ProposeNames, called: str) -> type[Extractor]:
    kind = Kind(called, quota=_QUOTA, display=Display(worth=0.5), minor=True)

    class FunctionExtractor(Extractor):
        name = called
        kinds = (kind,)

        def __init__(self, index: Index) -> None:
            super().__init__(index)
            self._names: dict[Phrase, str] = {}

        def propose(self, state: State) -> Proposal:
            members = [state.pool.names[row] for row in state.beliefs.leaders(len(state.pool)).tolist()]
            for name in _strings(function(members), called):
                if phrase := name_phrase(name, self.index.language):
                    self._names.setdefault(phrase, name)
            return Proposal([find_names(kind, self.index.main, self._names)])

    return FunctionExtractor


def find_names(kind: Kind, corpus: Corpus, names: dict[Phrase, str]) -> Findings:
    """One sighting of each name that occurs, in its own letter case if any has that. Each is a pattern of its own."""
    matches = Matches(corpus, list(names))
    written = np.array([CAPITALISED if name[:1].isupper() else LOWER_CASE for name in names.values()], np.int64)
    owners, starts = matches.sample(1, np.where(count_variants(matches.counts, written), written, ANY_VARIANT))
    ones = np.ones(len(owners))
    found = Extractions(np.arange(len(owners)), phrase_keys(list(names))[owners], starts, matches.lengths[owners], ones)
    return Findings(kind, corpus, found, ones, [""] * len(owners))


def _strings(answer: Iterable[str], called: str) -> list[str]:
    names = list(answer) if isinstance(answer, Iterable) and not isinstance(answer, str) else None
    if names is None or not all(isinstance(name, str) for name in names):
        raise UsageError(f"The extractor {called!r} must return a list of names, and gave {answer!r:.60}.")
    return names
