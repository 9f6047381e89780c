"""The names under consideration. A name keeps its row for the whole harvest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, mask_of, offsets_of
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.variants import count_variants
from harvester.inquiry.mentions import Mentions, read_mentions
from harvester.text.tokens import Phrase, sum_words

_SAMPLE = 40
_LOG_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class Intake:
    """Names that joined the pool together, and what the index says of them."""

    first: int  # row in the pool
    phrases: Sequence[Phrase]
    words: Keys  # of the phrases, end to end
    edges: Ints  # where each one starts among them, and one more for the end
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
        self._table = HashTable(self.keys)

    def __len__(self) -> int:
        return len(self.phrases)

    def rows_of(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        return self._table.rows_of(keys)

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
        hits = count_variants(matches.counts, variants).astype(float)
        log_hits = in_log.counts.sum(axis=1).astype(float)
        words, keys = matches.words, sum_words(matches.words, matches.lengths)
        self.intakes.append(
            Intake(
                len(self),
                phrases,
                words,
                offsets_of(matches.lengths),
                spelled,
                keys,
                variants,
                matches.counts,
                hits,
                log_hits,
                text,
                log,
            )
        )
        self.phrases += phrases
        self.names += spelled
        self.keys, self.variants = np.append(self.keys, keys), np.append(self.variants, variants)
        self.hits, self.log_hits = np.append(self.hits, hits), np.append(self.log_hits, log_hits)
        self.volumes = np.append(self.volumes, in_log.weights())
        self.rounds = np.append(self.rounds, np.full(len(phrases), round))
        self._table = HashTable(self.keys)

    def mention_column(self, column: str, *, log: bool = False, of: Ints | None = None) -> tuple[Ints, Ints]:
        """The pool row of each mention, and one of its attributes: for all names, or those of some rows."""
        wanted = None if of is None else mask_of(of, len(self))
        owners, values = [], []
        for intake in self.intakes:
            mentions = intake.log if log else intake.text
            rows = slice(None) if wanted is None else mentions.rows_of(wanted[intake.first :][: mentions.count])
            owners.append(mentions.owners[rows] + intake.first)
            values.append(getattr(mentions, column)[rows])
        return np.concatenate(owners), np.concatenate(values)
