"""What an extractor found: sources (lists, rules, wrappers, templates), and the names that each one yields."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, order_by, run_starts, sum_by, take_rows
from harvester.index.corpus import Corpus
from harvester.model.harvest import Evidence
from harvester.text.tokens import Phrase

NOWHERE = -1  # the start of a name that was read from markup, not from tokens


class Yield(NamedTuple):
    """One row for each name that a source gave."""

    sources: Ints
    keys: Keys
    starts: Ints
    lengths: Ints
    shares: Floats  # how likely it is that this reading, and not one that overlaps it, is the name

    def where(self, rows: Ints) -> Yield:
        return Yield(*take_rows(self, rows))

    def distinct(self) -> Yield:
        """Each name once for each source, at its best reading."""
        order = order_by(self.sources, self.keys >> np.uint64(32) << np.uint64(32) | _worst_last(self.shares))
        return self.where(order[run_starts(self.sources.take(order), self.keys.take(order))])


def _worst_last(shares: Floats) -> Keys:
    return np.asarray(((1 - shares) * 255).astype(np.uint64) << np.uint64(24))


def join_yields(parts: Sequence[Yield]) -> Yield:
    nothing = Yield(
        np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    )
    return Yield(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class Spelled(NamedTuple):
    """A name that has no place among the tokens."""

    name: str
    phrase: Phrase


@dataclass(frozen=True, slots=True)
class Findings:
    kind: str  # shown in evidence, and the prefix of its signals
    corpus: Corpus
    found: Yield
    # One entry for each source:
    sizes: Floats  # how many names it yields
    texts: Sequence[str] | Callable[[Ints], list[str]]  # what to call it, or a way to look that up
    priors: Floats | float = 0.0  # how strongly its wording or label says that it lists the class
    topics: Floats | float = 0.0  # how much of the class name its surroundings hold
    weights: Floats | float = 1.0  # below 1 where it is not independent of others
    copies: Floats | float = 1.0
    documents: Ints | None = None
    labels: Ints | None = None  # the passages that introduce them
    # Only for names that are NOWHERE:
    spelled: Mapping[int, Spelled] = field(default_factory=dict)
    quote: Callable[[int, int], Evidence] | None = None  # from a source and a key

    def describe(self, sources: Ints) -> list[str]:
        return self.texts(sources) if callable(self.texts) else [self.texts[source] for source in sources.tolist()]

    def each(self, values: Floats | float) -> Floats:
        """A per-source value for every source."""
        return values if isinstance(values, np.ndarray) else np.full(len(self.sizes), values)


class GatheredSources:
    """The sources that an extractor has tried so far, round by round, and what they gave."""

    def __init__(self, kind: str, corpus: Corpus, muted: frozenset[str]) -> None:
        self._kind, self._corpus, self._muted = kind, corpus, muted
        self._texts: list[str] = []
        self._found: list[Yield] = []

    def add(self, found: Yield, texts: list[str]) -> None:
        """The new sources are numbered from 0. Those that the user has muted give nothing."""
        audible = np.array([text not in self._muted for text in texts], bool)
        found = found.where(audible[found.sources]).distinct()
        self._found.append(found._replace(sources=found.sources + len(self._texts)))
        self._texts += texts

    def findings(self) -> Findings:
        found, texts = join_yields(self._found), list(self._texts)
        return Findings(self._kind, self._corpus, found, sum_by(found.sources, found.shares, len(texts)), texts)
