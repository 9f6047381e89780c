"""Names, and how often the index holds each. A name keeps its row when more are added."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.variants import count_variants
from harvester.text.tokens import Phrase, sum_words


@dataclass(frozen=True)
class NameTable:
    phrases: tuple[Phrase, ...] = ()
    names: tuple[str, ...] = ()  # as they are usually written
    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    variants: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # which letter cases and numbers are meant
    hits: Floats = field(default_factory=lambda: np.empty(0))  # of those variants, in the documents
    log_hits: Floats = field(default_factory=lambda: np.empty(0))  # in the query logs
    volumes: Floats = field(default_factory=lambda: np.empty(0))  # searches
    rounds: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # in which each was first proposed

    @staticmethod
    def of(index: Index, phrases: Sequence[Phrase], names: Sequence[str], variants: Ints, round: int) -> NameTable:
        """Looks up distinct phrases."""
        matches = Matches(index.documents, phrases), Matches(index.queries, phrases)
        return NameTable.counted(phrases, names, variants, round, *matches)

    @staticmethod
    def counted(
        phrases: Sequence[Phrase], names: Sequence[str], variants: Ints, round: int, in_text: Matches, in_log: Matches
    ) -> NameTable:
        """For phrases that have been looked up already."""
        return NameTable(
            tuple(phrases),
            tuple(names),
            sum_words(in_text.words, in_text.lengths),
            variants,
            count_variants(in_text.counts, variants).astype(float),
            in_log.counts.sum(axis=1).astype(float),
            in_log.weights(),
            np.full(len(phrases), round),
        )

    def __len__(self) -> int:
        return len(self.phrases)

    def rows_of(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        return self._rows.rows_of(keys)

    def joined(self, other: NameTable) -> NameTable:
        """With the rows of a table of other names after these."""
        pairs = zip(self.columns().values(), other.columns().values(), strict=True)
        columns: list[Any] = [a + b if isinstance(a, tuple) else np.append(a, b) for a, b in pairs]
        return NameTable(*columns)

    def columns(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name) for column in fields(NameTable)}

    @cached_property
    def _rows(self) -> HashTable:
        return HashTable(self.keys)
