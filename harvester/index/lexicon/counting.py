"""Counts every occurrence of a million names in one pass over the tokens."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from threading import Lock

import numpy as np

from harvester.arrays import Ints, Keys, directory_of, offsets_of, run_starts, seek, sorted_set, with_sentinel
from harvester.index.corpus import Corpus
from harvester.index.paging import by_segment
from harvester.index.schema import MARK_BITS, Arrays
from harvester.names.spans import LONGEST_NAME
from harvester.text.tokens import name_keys, sum_words
from harvester.workers.threads import in_threads

_BLOCK = 1 << 16  # tokens at a time, or one longer document
_DOCUMENT_BITS = _BLOCK.bit_length()
_FILTER_SPARE_BITS = 4
# What a word at each place of a name is multiplied by, in the name's key.
_PLACES = sum_words(np.eye(LONGEST_NAME, dtype=np.uint64).ravel(), np.full(LONGEST_NAME, LONGEST_NAME))
_IS_NAME, _BEGINS_NAME = 1, 2


class NameCounter:
    def __init__(self, corpus: Corpus, keys: Keys, starts: Ints, lengths: Ints) -> None:
        """The names' keys, in order, and one place where each stands."""
        self._keys = with_sentinel(keys)
        self._directory = directory_of(self._keys)
        bits = len(self._keys).bit_length() + _FILTER_SPARE_BITS
        # By the leading bits of its key, whether a phrase may be a name or begin one.
        self._filter, self._shift = np.zeros(1 << bits, np.uint8), np.uint64(64 - bits)
        self._filter[self._slots(keys)] = _IS_NAME
        for part, rows, own in by_segment(corpus, starts):
            self._add_prefixes(part, own, lengths.take(rows))
        self.hits, self.documents = np.zeros(len(keys), np.int64), np.zeros(len(keys), np.int64)

    def count(self, segment: Arrays) -> None:
        alone = name_keys(segment["spellings.word"] * _PLACES[0], segment["spellings.traits"])
        rows_alone, begins = self._rows_of(alone), self._filter.take(self._slots(alone)) >= _BEGINS_NAME
        starts = offsets_of(segment["documents.tokens"])
        edges = sorted_set(np.searchsorted(starts, np.arange(0, starts[-1], _BLOCK)), np.array([len(starts) - 1]))
        adding = Lock()

        def count_block(block: tuple[int, int]) -> None:
            first, last = block
            forms = np.right_shift(segment["tokens.code"][starts[first] : starts[last]], MARK_BITS, dtype=np.int64)
            documents = np.arange(last - first).repeat(np.diff(starts[first : last + 1]))
            longer = self._longer(segment, forms, np.flatnonzero(begins.take(forms)))
            found = [rows_alone.take(forms) << _DOCUMENT_BITS | documents]
            found += [rows << _DOCUMENT_BITS | documents.take(positions) for rows, positions in longer]
            pairs = np.sort(np.concatenate([pairs.compress(pairs >= 0) for pairs in found]))
            hits, holders = pairs >> _DOCUMENT_BITS, pairs[run_starts(pairs)] >> _DOCUMENT_BITS
            with adding:
                np.add.at(self.hits, hits, 1)
                np.add.at(self.documents, holders, 1)

        in_threads(count_block, pairwise(edges.tolist()))

    def _add_prefixes(self, corpus: Corpus, starts: Ints, lengths: Ints) -> None:
        names, prefixes = np.arange(len(starts)), np.zeros(len(starts), np.uint64)
        for place, factor in enumerate(_PLACES):
            longer = np.flatnonzero(lengths.take(names) > place + 1)
            names = names.take(longer)
            prefixes = prefixes.take(longer) + corpus.words(starts.take(names) + place) * factor
            self._filter[self._slots(prefixes)] |= _BEGINS_NAME

    def _longer(self, segment: Arrays, forms: Ints, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        """The rows and positions of the names of two words or more that begin at these positions."""
        words, traits = segment["spellings.word"].take(forms), segment["spellings.traits"].take(forms)
        positions = positions[words.take(positions) != 0]
        keys = words.take(positions) * _PLACES[0]
        for place, factor in enumerate(_PLACES[1:], 1):
            following = words.take(positions + place)
            keys += following * factor
            flags = self._filter.take(self._slots(keys)) * (following != 0)
            whole, going_on = np.flatnonzero(flags & _IS_NAME != 0), np.flatnonzero(flags >= _BEGINS_NAME)
            starts = positions.take(whole)
            yield self._rows_of(name_keys(keys.take(whole), traits.take(starts + place))), starts
            if not len(going_on):
                break
            positions, keys = positions.take(going_on), keys.take(going_on)

    def _slots(self, keys: Keys) -> Ints:
        return (keys >> self._shift).view(np.int64)

    def _rows_of(self, keys: Keys) -> Ints:
        at = seek(self._keys, self._directory, keys)
        return np.where(self._keys.take(at) == keys, at, -1)
