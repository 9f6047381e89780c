"""What an extractor found: patterns (lists, rules, wrappers, templates), and the names that each one yields."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, mix, order_by, run_starts, sum_by, take_rows, with_tiebreak
from harvester.index.corpus import Corpus
from harvester.model.feedback import list_id, pattern_id
from harvester.model.harvest import Evidence
from harvester.state.kinds import Family, Kind
from harvester.text.tokens import Phrase, name_keys

NOWHERE = -1  # the start of a name that was read from markup, not from tokens


class Extractions(NamedTuple):
    """One row for each name that a pattern gave."""

    patterns: Ints
    keys: Keys
    starts: Ints
    lengths: Ints
    shares: Floats  # how likely it is that this reading, and not one that overlaps it, is the name

    def where(self, rows: Ints) -> Extractions:
        return Extractions(*take_rows(self, rows))

    def distinct(self) -> Extractions:
        """Each name once for each pattern, at its best reading."""
        order = order_by(self.patterns, with_tiebreak(mix(self.keys), self.shares))
        return self.where(order[run_starts(self.patterns.take(order), self.keys.take(order))])


def join_extractions(parts: Sequence[Extractions]) -> Extractions:
    nothing = Extractions(
        np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    )
    return Extractions(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class Spelled(NamedTuple):
    """A name that has no place among the tokens."""

    name: str
    phrase: Phrase


@dataclass(frozen=True)
class Findings:
    kind: Kind
    corpus: Corpus
    found: Extractions
    # One entry for each pattern:
    sizes: Floats  # how many names it yields
    texts: Sequence[str] | Callable[[Ints], list[str]]  # what to call it, or a way to look that up
    priors: Floats | float = 0.0  # how strongly its wording or caption says that it lists the class
    relevance: Floats | float = 0.0  # how much its surroundings are about the class
    weights: Floats | float = 1.0  # below 1 where it is not independent of others
    copies: Floats | float = 1.0
    documents: Ints | None = None
    outright: Mask | bool = False  # its wording is the class's name and hardly more, so it is a plain statement
    captions: Ints | None = None  # the passages that introduce them
    contents: Keys | None = None  # of lists, equal for copies
    rules: Ints | None = None  # the number of the rule that each is a match of
    # For the names that are NOWHERE, by key:
    spelled: Mapping[int, Spelled] = field(default_factory=dict)
    # The evidence for some rows of `found`, where that is not simply the sentence of each.
    quote: Callable[[Extractions], list[Evidence]] | None = None

    @cached_property
    def last_traits(self) -> Ints:
        """Of the last token of each name that was found; none for one that is NOWHERE."""
        placed, traits = self.found.starts != NOWHERE, np.zeros(len(self.found.starts), np.int64)
        traits[placed] = self.corpus.traits((self.found.starts + self.found.lengths - 1)[placed])
        return traits

    @cached_property
    def keys(self) -> Keys:
        """Of each name that was found. An extractor need only give the key of its phrase."""
        return name_keys(self.found.keys, self.last_traits)

    def describe(self, patterns: Ints) -> list[str]:
        return self.texts(patterns) if callable(self.texts) else [self.texts[pattern] for pattern in patterns.tolist()]

    @property
    def is_source(self) -> bool:
        """Whether its patterns can be told apart, and so be trusted or muted one by one."""
        is_list = self.contents is not None and (self.kind.family is Family.SIBLINGS or self.kind.display.siblings)
        return is_list or self.kind.display.summarised or self.kind.family is Family.RULES

    def identify(self, patterns: Ints) -> list[str]:
        """Ids that stay the same from harvest to harvest. All the matches of one rule share one."""
        if self.contents is None:
            return list(map(cache(pattern_id), self.describe(patterns)))
        return [list_id(self.kind.name, contents) for contents in self.contents[patterns].tolist()]

    def list_documents(self, patterns: Ints) -> list[str]:
        """Where each stands, if they are lists."""
        if self.contents is None or self.documents is None:
            return [""] * len(patterns)
        return self.corpus.sources(self.documents[patterns])

    def each(self, values: Floats | float) -> Floats:
        """One value for each pattern."""
        return values if isinstance(values, np.ndarray) else np.full(len(self.sizes), values)


class GatheredPatterns:
    """The patterns that an extractor has tried so far, round by round, and what they gave."""

    def __init__(self, kind: Kind, corpus: Corpus) -> None:
        self._kind, self._corpus = kind, corpus
        self._texts: list[str] = []
        self._found: list[Extractions] = []

    def add(self, found: Extractions, texts: list[str], muted: Container[str]) -> None:
        """The new patterns are numbered from 0. Those that the user has muted give nothing."""
        audible = np.array([text not in muted for text in texts], bool)
        found = found.where(audible[found.patterns]).distinct()
        self._found.append(found._replace(patterns=found.patterns + len(self._texts)))
        self._texts += texts

    def findings(self) -> Findings:
        found, texts = join_extractions(self._found), list(self._texts)
        return Findings(self._kind, self._corpus, found, sum_by(found.patterns, found.shares, len(texts)), texts)
