"""Small networks over hashed features, stored as plain arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from harvester.arrays import Floats, Ints, Keys
from harvester.text.spelling import hash_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Features: TypeAlias = dict[str, Ints]  # for each feature, every row's value: a small number, a flag or a hash
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_ROWS_AT_ONCE = 4096  # few enough to stay in the processor's cache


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


@dataclass(slots=True)
class Network:
    """Each feature's value picks a row of the table. The rows are summed, and pass through dense layers."""

    table: Floats  # its length is a power of two
    layers: Sequence[tuple[Floats, Floats]]
    pruned: frozenset[str] = frozenset()  # features that did not earn their place

    def slots(self, features: Features) -> Ints:
        names = [name for name in features if name not in self.pruned]
        slots = np.empty((len(names), len(features[names[0]])), np.uint16)
        shift = np.uint64(65 - len(self.table).bit_length())
        for row, name in enumerate(names):
            salt = np.uint64(hash_text(name) | 1)
            slots[row] = (features[name].astype(np.uint64) + salt) * salt >> shift
        return slots.T

    def embed(self, features: Features) -> Floats:
        return np.asarray(one_hot(self.slots(features), len(self.table)) @ self.table)

    def finish(self, hidden: Floats) -> Floats:
        for weights, biases in self.layers:
            hidden = np.maximum(hidden, 0) @ weights + biases
        return hidden

    def __call__(self, features: Features) -> Floats:
        slots = self.slots(features)
        blocks = np.array_split(slots, len(slots) // _ROWS_AT_ONCE + 1)
        return np.vstack([self.finish(one_hot(block, len(self.table)) @ self.table) for block in blocks])


def save_networks(networks: Mapping[str, Network], path: Path) -> None:
    arrays: dict[str, Floats] = {}
    for name, network in networks.items():
        step = np.abs(network.table).max() / 63
        arrays[f"{name}/table"], arrays[f"{name}/step"] = np.round(network.table / step).astype(np.int8), step
        arrays[f"{name}/pruned"] = np.array(sorted(network.pruned), str)
        for depth, (weights, biases) in enumerate(network.layers):
            arrays |= {f"{name}/weights{depth}": weights, f"{name}/biases{depth}": biases}
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_networks(path: Path) -> dict[str, Network]:
    with np.load(path, allow_pickle=False) as arrays:
        networks = {}
        for name in (key.removesuffix("/table") for key in arrays if key.endswith("/table")):
            depths = range(sum(key.startswith(f"{name}/weights") for key in arrays))
            layers = [(arrays[f"{name}/weights{depth}"], arrays[f"{name}/biases{depth}"]) for depth in depths]
            table = (arrays[f"{name}/table"] * arrays[f"{name}/step"]).astype(np.float32)
            networks[name] = Network(table, layers, frozenset(arrays[f"{name}/pruned"].tolist()))
        return networks
