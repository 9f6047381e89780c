"""One learned ranker over every assessor's columns. Its weights are plain arrays that hold no words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from harvester.arrays import Floats

WEIGHTS = Path(__file__).with_name("ensemble.npz")
_THREADS = ThreadpoolController()


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def standardise(signals: Floats, centres: Floats, scales: Floats) -> Floats:
    """In place."""
    signals -= centres
    signals /= scales
    return signals.clip(-6, 6, out=signals)


@dataclass(frozen=True, slots=True)
class Ranker:
    """Several small networks, whose log odds are averaged. The first axis of each layer is the network."""

    signals: Sequence[str]
    centres: Floats
    scales: Floats
    layers: Sequence[tuple[Floats, Floats]]

    def logits(self, columns: Mapping[str, Floats]) -> Floats:
        """A signal that was not measured is zero, as it is in training."""
        absent = np.zeros(len(next(iter(columns.values()))), np.float32)
        signals = np.array([columns.get(name, absent) for name in self.signals], np.float32).T
        # For products this small, waking a second thread costs more than it saves.
        with _THREADS.limit(limits=1, user_api="blas"):
            return self.forward(standardise(signals, self.centres, self.scales))

    def forward(self, inputs: Floats) -> Floats:
        for weights, biases in self.layers[:-1]:
            inputs = inputs @ weights
            inputs += biases
            np.maximum(inputs, 0, out=inputs)
        weights, biases = self.layers[-1]
        return np.asarray((inputs @ weights + biases).mean(axis=0)[:, 0], np.float64)


def save_rankers(rankers: Mapping[str, Ranker], path: Path) -> None:
    arrays: dict[str, Floats] = {}
    for stage, ranker in rankers.items():
        arrays |= {
            f"{stage}/signals": np.array(ranker.signals),
            f"{stage}/centres": ranker.centres,
            f"{stage}/scales": ranker.scales,
        }
        for depth, (weights, biases) in enumerate(ranker.layers):
            arrays |= {f"{stage}/weights{depth}": weights.astype(np.float16), f"{stage}/biases{depth}": biases}
    np.savez(path, allow_pickle=False, **arrays)


@cache
def load_ranker(stage: str, path: Path = WEIGHTS) -> Ranker:
    with np.load(path, allow_pickle=False) as arrays:
        depths = range(sum(name.startswith(f"{stage}/weights") for name in arrays))
        layers = [(arrays[f"{stage}/weights{n}"].astype(np.float32), arrays[f"{stage}/biases{n}"]) for n in depths]
        return Ranker(
            arrays[f"{stage}/signals"].tolist(), arrays[f"{stage}/centres"], arrays[f"{stage}/scales"], layers
        )
