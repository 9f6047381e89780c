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
SHARPNESS = 10.0  # times a cosine of the encoders' is a log probability, up to a constant


@dataclass(frozen=True)
class Encoder:
    layers: Sequence[Layer]

    def encode(self, parts: Sequence[Floats]) -> Floats:
        blocks = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(parts[0]), ROWS_AT_ONCE))
        return np.vstack([forward(self.layers, np.hstack([part[rows] for part in parts]))[-1] for rows in blocks])


@dataclass(frozen=True)
class Encoders:
    # From a name's vectors, contexts and form to two places: one among the names of its type, and one among the names
    # of the classes that it belongs to.
    names: Encoder
    labels: Encoder  # from the vector of a class's name to its place among those
    rivals: Encoder  # from a name's second place to its score for each of some common, nameless classes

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
