"""The sweep's learned parts. None holds a word or a class. `python -m bench.sweep_train` fits them again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from harvester.arrays import Floats
from harvester.learning import Network, load_networks
from harvester.learning.layers import ROWS_AT_ONCE, Layer, forward, restore_layers, store_layers
from harvester.learning.storage import load_arrays, save_arrays

SHIPPED = Path(__file__).parent
ENCODER, NETWORKS = "encoder.npz", "networks.npz"


@dataclass(frozen=True)
class TypeEncoder:
    """Maps a name's vectors, contexts and form to a space in which names of any one type lie together."""

    layers: Sequence[Layer]

    def encode(self, parts: Sequence[Floats]) -> Floats:
        blocks = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(parts[0]), ROWS_AT_ONCE))
        return np.vstack([forward(self.layers, np.hstack([part[rows] for part in parts]))[-1] for rows in blocks])

    def save(self, path: Path) -> None:
        save_arrays({"types": store_layers(self.layers)}, path)

    @staticmethod
    def load(path: Path) -> TypeEncoder:
        return TypeEncoder(restore_layers(load_arrays(path)["types"]))


@dataclass(frozen=True)
class Weights:
    encoder: TypeEncoder
    networks: Mapping[str, Network]  # for each step, one that orders the names and one that calibrates


@cache
def load_weights(folder: Path = SHIPPED) -> Weights:
    return Weights(TypeEncoder.load(folder / ENCODER), load_networks(folder / NETWORKS))
