"""The names under consideration. A name keeps its row for the whole harvest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Floats, Ints, Keys, directory_of, seek, with_sentinel
from harvester.index import Index
from harvester.index.search import Matches
from harvester.inquiry.mentions import Mentions, read_mentions
from harvester.text.spelling import VARIANTS
from harvester.text.tokens import Phrase, phrase_keys

_SAMPLE = 40
_LOG_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class Intake:
    """Names that joined the pool together, and what the index says of them."""

    first: int  # row in the pool
    phrases: Sequence[Phrase]
    names: list[str]
    keys: Keys
    variants: Ints
    counts: Ints  # in the documents, by variant
    hits: Floats  # in the documents, of the chosen variants
    log_hits: Floats
    text: Mentions
    log: Mentions


class Pool:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.intakes: list[Intake] = []
        self.phrases: list[Phrase] = []
        self.names: list[str] = []
        self.keys: Keys = np.empty(0, np.uint64)
        self.variants: Ints = np.empty(0, np.int64)
        self.rounds: Ints = np.empty(0, np.int64)
        self.hits: Floats = np.empty(0)
        self.log_hits: Floats = np.empty(0)
        self.volumes: Floats = np.empty(0)  # searches
        self._sort_keys()

    def __len__(self) -> int:
        return len(self.phrases)

    def rows_of(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        at = seek(self._sorted, self._directory, keys)
        return np.where(self._sorted[at] == keys, self._order[at], -1)

    def _sort_keys(self) -> None:
        order = np.argsort(self.keys)
        self._order, self._sorted = np.append(order, -1), with_sentinel(self.keys[order])
        self._directory = directory_of(self._sorted)

    def admit(
        self,
        phrases: Sequence[Phrase],
        matches: Matches,
        variants: Ints,
        names: Sequence[str],
        round: int,
        depth: int = 1,
    ) -> None:
        """Add new, distinct names. `names` serve where the text never spells one; `depth` multiplies the sample."""
        in_log = Matches(self.index.queries, phrases)
        text = read_mentions(self.index.documents, matches.sample(_SAMPLE * depth, variants), matches.lengths)
        log = read_mentions(self.index.queries, in_log.sample(_LOG_SAMPLE * depth), in_log.lengths)
        spelled = text.names()
        if not all(spelled):
            spelled = [a or b or c for a, b, c in zip(spelled, names, log.names(), strict=True)]
        hits = (matches.counts * (variants[:, None] >> np.arange(VARIANTS) & 1)).sum(axis=1).astype(float)
        log_hits = in_log.counts.sum(axis=1).astype(float)
        keys = phrase_keys(phrases)
        self.intakes.append(
            Intake(len(self), phrases, spelled, keys, variants, matches.counts, hits, log_hits, text, log)
        )
        self.phrases += phrases
        self.names += spelled
        self.keys, self.variants = np.append(self.keys, keys), np.append(self.variants, variants)
        self.hits, self.log_hits = np.append(self.hits, hits), np.append(self.log_hits, log_hits)
        self.volumes = np.append(self.volumes, in_log.weights())
        self.rounds = np.append(self.rounds, np.full(len(phrases), round))
        self._sort_keys()

    def mention_column(self, column: str, *, log: bool = False, of: Ints | None = None) -> tuple[Ints, Ints]:
        """The pool row of each mention, and one of its attributes: for all names, or those of some rows."""
        wanted = np.ones(len(self), bool) if of is None else np.isin(np.arange(len(self)), of)
        owners, values = [], []
        for intake in self.intakes:
            mentions = intake.log if log else intake.text
            rows = mentions.owners + intake.first
            owners.append(rows[wanted[rows]])
            values.append(getattr(mentions, column)[wanted[rows]])
        return np.concatenate(owners), np.concatenate(values)
