"""Small networks over hashed features, for inputs such as words that take too many values to list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from xxhash import xxh3_64_intdigest

from harvester.arrays import Floats, Ints, Keys
from harvester.learning.layers import ROWS_AT_ONCE, Layer, forward, restore_layers, store_layers
from harvester.learning.storage import load_arrays, save_arrays

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Features: TypeAlias = dict[str, Ints]  # for each feature, every row's value: a small number, a flag or a hash
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_TABLE_STEPS = 63  # whole steps to each side of zero, in which the table is stored


def both(*columns: Ints) -> Keys:
    """One value for each combination of values."""
    combined = columns[0].astype(np.uint64)
    for column in columns[1:]:
        combined = combined * _SPREAD + column.astype(np.uint64)
    return combined


def bucket(values: Ints, *edges: int) -> Ints:
    """How many of the ascending edges each value has reached."""
    return np.asarray(np.searchsorted(edges, np.arange(edges[-1] + 1), "right")[np.clip(values, 0, edges[-1])])


def one_hot(slots: Ints, width: int, weights: Floats | None = None) -> csr_array:
    from scipy.sparse import csr_array

    weights = np.ones(slots.size, np.float32) if weights is None else weights
    edges = np.arange(len(slots) + 1, dtype=np.int32) * slots.shape[1]
    return csr_array((weights, slots.astype(np.int32, order="C").ravel(), edges), (len(slots), width))


def _hash_into(size: int, name: str, values: Ints) -> Ints:
    """Multiply-shift hashing, salted by the feature's name, into a power of two that is at most 65,536."""
    salt = np.uint64(xxh3_64_intdigest(name.encode()) | 1)
    return np.asarray((values.astype(np.uint64) + salt) * salt >> np.uint64(65 - size.bit_length()), np.uint16)


@dataclass(slots=True)
class HashedNetwork:
    """Each feature's value picks a row of the table. The rows are summed, and pass through dense layers."""

    table: Floats  # its length is a power of two
    layers: Sequence[Layer]
    pruned: frozenset[str] = frozenset()  # features that did not earn their place

    def slots(self, features: Features) -> Ints:
        """The row of the table that each feature picks, for each example."""
        names = [name for name in features if name not in self.pruned]
        return np.array([_hash_into(len(self.table), name, features[name]) for name in names]).T

    def embed(self, features: Features) -> Floats:
        return np.asarray(one_hot(self.slots(features), len(self.table)) @ self.table)

    def finish(self, hidden: Floats) -> Floats:
        return forward(self.layers, np.maximum(hidden, 0))[-1] if self.layers else hidden

    def __call__(self, features: Features) -> Floats:
        slots = self.slots(features)
        blocks = np.array_split(slots, len(slots) // ROWS_AT_ONCE + 1)
        return np.vstack([self.finish(one_hot(block, len(self.table)) @ self.table) for block in blocks])


def save_hashed_networks(networks: Mapping[str, HashedNetwork], path: Path) -> None:
    models = {}
    for name, network in networks.items():
        step = np.abs(network.table).max() / _TABLE_STEPS
        table = {"table": np.round(network.table / step).astype(np.int8), "step": step}
        models[name] = table | {"pruned": np.array(sorted(network.pruned), str)} | store_layers(network.layers)
    save_arrays(models, path)
    load_hashed_networks.cache_clear()


@cache
def load_hashed_networks(path: Path) -> Mapping[str, HashedNetwork]:
    return {
        name: HashedNetwork(
            (arrays["table"] * arrays["step"]).astype(np.float32),
            restore_layers(arrays),
            frozenset(arrays["pruned"].tolist()),
        )
        for name, arrays in load_arrays(path).items()
    }
