"""Trains a hashed network: its dense layers as any others, and its table by AdaGrad on the rows in use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.learning.hashed import HashedNetwork, one_hot
from harvester.learning.layers import new_layers
from harvester.learning.training import Trainer

_FIRST_DEVIATION = 1e-3  # the table starts at almost nothing, so that a feature never seen in training has no say
_FIRST_SQUARES = 0.1
_LAYER_RATE = 0.05  # as a share of the table's


class Part(NamedTuple):
    """Some features of a batch. Where examples share them, `rows` says which row of slots each example takes."""

    slots: Ints
    rows: Ints | None = None


def new_hashed_network(bits: int, *widths: int, seed: int = 0) -> HashedNetwork:
    random = np.random.default_rng(seed)
    layers = new_layers(widths, random)
    return HashedNetwork(random.normal(0, _FIRST_DEVIATION, (1 << bits, widths[0])).astype(np.float32), layers)


class HashedTrainer:
    def __init__(self, network: HashedNetwork, dropout: float, seed: int = 0) -> None:
        self._network, self._dropout, self._random = network, dropout, np.random.default_rng(seed)
        self._layers = Trainer(network.layers)
        self._squares = np.full(len(network.table), _FIRST_SQUARES, np.float32)

    def batches(self, count: int, size: int) -> list[Ints]:
        return np.array_split(self._random.permutation(count), max(count // size, 1))

    def step(self, parts: Sequence[Part], slope_of: Callable[[Floats], Floats], rate: float) -> None:
        """`slope_of` gives the loss's slope at the outputs."""
        used = np.zeros(len(self._network.table), bool)
        for part in parts:
            used[part.slots] = True
        touched, renumbered = np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1
        table = self._network.table[touched]
        inputs = [one_hot(renumbered[part.slots], len(touched), self._kept(part.slots.size)) for part in parts]
        sums = [
            (matrix @ table)[slice(None) if part.rows is None else part.rows]
            for matrix, part in zip(inputs, parts, strict=True)
        ]
        slope = self._step_layers(sum(sums[1:], sums[0]), slope_of, rate)
        change = np.zeros_like(table)
        for matrix, (slots, rows) in zip(inputs, parts, strict=True):
            change += matrix.T @ (slope if rows is None else one_hot(rows[:, None], len(slots)).T @ slope)
        self._squares[touched] += (change**2).mean(axis=1)
        self._network.table[touched] = table - change * (rate / np.sqrt(self._squares[touched]))[:, None]

    def _kept(self, count: int) -> Floats:
        return (self._random.random(count, np.float32) >= self._dropout) / np.float32(1 - self._dropout)

    def _step_layers(self, embedded: Floats, slope_of: Callable[[Floats], Floats], rate: float) -> Floats:
        """Returns the loss's slope at the summed rows of the table."""
        if not self._network.layers:
            return slope_of(embedded).astype(np.float32)
        weights = self._network.layers[0].weights.copy()
        slope = self._layers.step(np.maximum(embedded, 0), slope_of, rate * _LAYER_RATE)
        return np.asarray((slope @ weights.T) * (embedded > 0))
