"""The network's code for each spelling, remembered between batches."""

from __future__ import annotations

from threading import Lock

import numpy as np

from harvester.arrays import Ints, Keys, locate, sort_stably
from harvester.names.network import Network
from harvester.text.spelling import hash_text
from harvester.text.vocabulary import Tokens

_MOST_REMEMBERED = 600_000  # spellings; about 120 MB
_ENCODED_AT_ONCE = 8192


class CodeCache:
    """When it is full it starts again. What it holds changes no result."""

    def __init__(self, network: Network) -> None:
        self._network, self._lock = network, Lock()
        self._keys: Keys = np.empty(0, np.uint64)  # in order
        self._rows: Ints = np.empty(0, np.int64)  # of each one's code
        self._codes: Ints = np.empty((0, network.embeddings.shape[1]), np.int16)

    def codes_of(self, tokens: Tokens) -> Ints:
        hashes = np.fromiter(map(hash_text, tokens.spellings), np.uint64, len(tokens.spellings))
        keys, order = sort_stably(hashes + tokens.spelling_traits.astype(np.uint64))
        with self._lock:
            if len(self._keys) + len(keys) > len(self._codes):
                self._keys, self._rows = self._keys[:0], self._rows[:0]
                self._codes = np.empty((max(len(keys), _MOST_REMEMBERED), self._codes.shape[1]), np.int16)
            is_new = locate(self._keys, keys) < 0
            self._learn(keys[is_new], order[is_new], tokens)
            rows = np.empty_like(order)
            rows[order] = self._rows.take(np.searchsorted(self._keys, keys))
            return self._codes.take(rows, axis=0)

    def _learn(self, keys: Keys, forms: Ints, tokens: Tokens) -> None:
        rows, places = len(self._keys) + np.arange(len(keys)), np.searchsorted(self._keys, keys)
        for first in range(0, len(keys), _ENCODED_AT_ONCE):
            block = slice(first, first + _ENCODED_AT_ONCE)
            spellings = [tokens.spellings[form] for form in forms[block].tolist()]
            self._codes[rows[block]] = self._network.encode(spellings, tokens.spelling_traits[forms[block]])
        self._keys, self._rows = np.insert(self._keys, places, keys), np.insert(self._rows, places, rows)
