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
class Encoder:
    layers: Sequence[Layer]

    def encode(self, parts: Sequence[Floats]) -> Floats:
        blocks = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(parts[0]), ROWS_AT_ONCE))
        return np.vstack([forward(self.layers, np.hstack([part[rows] for part in parts]))[-1] for rows in blocks])


@dataclass(frozen=True)
class Encoders:
    types: Encoder  # from a name's vectors, contexts and form to a space in which names of any one type lie together
    # The typer, whose two halves map a name and the name of a class that it belongs to onto the same place:
    names: Encoder
    labels: Encoder

    def save(self, path: Path) -> None:
        save_arrays({name: store_layers(encoder.layers) for name, encoder in vars(self).items()}, path)

    @staticmethod
    def load(path: Path) -> Encoders:
        return Encoders(**{name: Encoder(restore_layers(arrays)) for name, arrays in load_arrays(path).items()})


@dataclass(frozen=True)
class Weights:
    encoder: Encoders
    networks: Mapping[str, Network]  # for each step, one that orders the names and one that calibrates


@cache
def load_weights(folder: Path = SHIPPED) -> Weights:
    return Weights(Encoders.load(folder / ENCODER), load_networks(folder / NETWORKS))
