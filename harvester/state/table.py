"""Names, and how often the index holds each. A name keeps its row when more are added."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, Mask, pick
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.spellings import as_typed_in
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, count_variants
from harvester.text.tokens import Phrase, sum_words

_PLURAL_NAME = np.uint64(1)  # the bit by which the keys of "William" and "Williams" differ


def keys_of(matches: Matches, variants: Ints) -> Keys:
    """The key of each phrase, as the name that these variants of it are."""
    return np.asarray(sum_words(matches.words, matches.lengths) | (variants == CAPITALISED & PLURAL))


@dataclass(frozen=True)
class NameTable:
    phrases: tuple[Phrase, ...] = ()
    names: tuple[str, ...] = ()  # as they are usually written
    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))  # as `name_keys` gives them
    variants: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # which letter cases and numbers are meant
    hits: Floats = field(default_factory=lambda: np.empty(0))  # of those variants, in the documents
    log_hits: Floats = field(default_factory=lambda: np.empty(0))  # in the query logs
    volumes: Floats = field(default_factory=lambda: np.empty(0))  # searches
    rounds: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # in which each was first proposed

    @staticmethod
    def of(index: Index, phrases: Sequence[Phrase], names: Sequence[str], variants: Ints, round: int) -> NameTable:
        """Looks up distinct names."""
        in_log = Matches(index.queries, as_typed_in(index.queries, index.documents, phrases))
        return NameTable.counted(phrases, names, variants, round, Matches(index.documents, phrases), in_log)

    @staticmethod
    def counted(
        phrases: Sequence[Phrase], names: Sequence[str], variants: Ints, round: int, in_text: Matches, in_log: Matches
    ) -> NameTable:
        """For phrases that have been looked up already."""
        return NameTable(
            tuple(phrases),
            tuple(names),
            keys_of(in_text, variants),
            variants,
            count_variants(in_text.counts, variants).astype(float),
            in_log.counts.sum(axis=1).astype(float),
            in_log.weights(),
            np.full(len(phrases), round),
        )

    def __len__(self) -> int:
        return len(self.phrases)

    def rows_of(self, keys: Keys, capitalised: Mask | bool = False) -> Ints:
        """The row of each name's key, or -1.

        A common noun has one row for both numbers. "William" and "Williams" are two names, but where a sighting is not
        known to be `capitalised`, as in a query, it stands for whichever has a row.
        """
        rows = self._rows.rows_of(keys)
        missing = np.flatnonzero(rows < 0)
        wanted = keys[missing]
        twins = self._rows.rows_of(wanted ^ _PLURAL_NAME)
        is_proper = np.broadcast_to(capitalised, keys.shape)[missing] | (wanted & _PLURAL_NAME > 0)
        rows[missing] = np.where(is_proper & (pick(self.variants, twins) & LOWER_CASE == 0), -1, twins)
        return rows

    def holds(self, keys: Keys) -> Mask:
        """Whether a name with each of these keys would repeat a row."""
        return np.asarray(self.rows_of(keys, capitalised=True) >= 0)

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
