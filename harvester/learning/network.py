"""An ensemble of small networks that turns named signals into log odds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from harvester.arrays import Floats
from harvester.learning.blas import one_blas_thread
from harvester.learning.layers import ROWS_AT_ONCE, Layer, forward, restore_layers, store_layers
from harvester.learning.storage import load_arrays, save_arrays

_MOST_DEVIATIONS = 6  # a signal far outside its range in training must not decide alone


class MissingSignalError(LookupError):
    """A network was not given a signal on which it was trained."""


def standardise(matrix: Floats, centres: Floats, scales: Floats) -> Floats:
    inputs = np.subtract(matrix, centres, dtype=np.float32)
    inputs /= scales
    return np.asarray(inputs.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=inputs))


@dataclass(frozen=True, slots=True)
class Network:
    """The first axis of each layer runs over the members of the ensemble, whose log odds are averaged."""

    signals: Sequence[str]
    centres: Floats
    scales: Floats
    layers: Sequence[Layer]

    def logits(self, columns: Mapping[str, Floats]) -> Floats:
        """Columns on which the network was not trained are ignored."""
        if missing := [name for name in self.signals if name not in columns]:
            raise MissingSignalError(f"The network was trained on signals that it was not given: {', '.join(missing)}")
        return self.forward(np.array([columns[name] for name in self.signals], np.float32).T)

    def forward(self, matrix: Floats) -> Floats:
        """The log odds of each row of a matrix whose columns are the signals, in order."""
        logits = np.empty(len(matrix))
        with one_blas_thread():
            for start in range(0, len(matrix), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                outputs = forward(self.layers, standardise(matrix[rows], self.centres, self.scales))[-1]
                logits[rows] = outputs.mean(axis=0)[:, 0]
        return logits


def save_networks(networks: Mapping[str, Network], path: Path) -> None:
    models = {
        name: {"signals": np.array(each.signals), "centres": each.centres, "scales": each.scales}
        | store_layers(each.layers)
        for name, each in networks.items()
    }
    save_arrays(models, path)
    load_networks.cache_clear()


@cache
def load_networks(path: Path) -> Mapping[str, Network]:
    return {
        name: Network(arrays["signals"].tolist(), arrays["centres"], arrays["scales"], restore_layers(arrays))
        for name, arrays in load_arrays(path).items()
    }
