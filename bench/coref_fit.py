"""Fits the networks of harvester.coref.network, by Adagrad on the rows that each batch touches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from harvester.arrays import run_starts
from harvester.coref.network import Network, one_hot

# Table slots, and which of their rows each example takes; None where there is one row for each.
Part = tuple[np.ndarray, np.ndarray | None]


def new_network(bits: int, *widths: int) -> Network:
    """The table starts at almost nothing, so that a feature never seen in training has no say."""
    random = np.random.default_rng(0)
    layers = [
        (random.normal(0, a**-0.5, (a, b)).astype(np.float32), np.zeros(b, np.float32)) for a, b in pairwise(widths)
    ]
    return Network(random.normal(0, 1e-3, (1 << bits, widths[0])).astype(np.float32), layers)


class Fitter:
    def __init__(self, network: Network, dropout: float, rate: float = 0.04) -> None:
        self.network, self.dropout, self.rate = network, dropout, rate
        self.random = np.random.default_rng(0)
        self._table_squares = np.full(len(network.table), 0.1, np.float32)
        self._squares = [[np.full_like(array, 0.1) for array in layer] for layer in network.layers]

    def batches(self, count: int, size: int) -> list[np.ndarray]:
        return np.array_split(self.random.permutation(count), max(count // size, 1))

    def step(self, parts: Sequence[Part], gradient: Callable[[np.ndarray], np.ndarray]) -> None:
        """`gradient` takes the outputs, and gives the loss's derivative with respect to each."""
        network = self.network
        used = np.zeros(len(network.table), bool)
        for slots, _ in parts:
            used[slots] = True
        touched, renumbered = np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1
        table, inputs, hidden = network.table[touched], [], 0
        for slots, rows in parts:
            kept = (self.random.random(slots.size, np.float32) >= self.dropout) / np.float32(1 - self.dropout)
            inputs.append(one_hot(renumbered[slots], len(touched), kept))
            hidden = hidden + (inputs[-1] @ table)[slice(None) if rows is None else rows]
        activations = []
        for weights, biases in network.layers:
            activations.append(np.maximum(hidden, 0))
            hidden = activations[-1] @ weights + biases
        error = gradient(hidden).astype(np.float32)
        for layer, squares, active in reversed(list(zip(network.layers, self._squares, activations, strict=True))):
            changes = active.T @ error, error.sum(axis=0)
            error = (error @ layer[0].T) * (active > 0)
            for array, square, change in zip(layer, squares, changes, strict=True):
                square += change**2
                array -= self.rate * change / np.sqrt(square)
        change = sum(
            matrix.T @ (error if rows is None else one_hot(rows[:, None], len(slots)).T @ error)
            for matrix, (slots, rows) in zip(inputs, parts, strict=True)
        )
        self._table_squares[touched] += (change**2).mean(axis=1)
        network.table[touched] = table - change * (self.rate / np.sqrt(self._table_squares[touched]))[:, None]


def class_gradient(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of cross-entropy. A label of -1 is unknown."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    shares[np.arange(len(labels)), labels] -= 1
    return shares * (labels >= 0)[:, None]


def choice_gradient(scores: np.ndarray, owners: np.ndarray, right: np.ndarray, may_abstain: bool) -> np.ndarray:
    """Of the likelihood that each owner chooses one of its right rows. The easiest of them takes most of the credit."""
    groups = np.cumsum(run_starts(owners)) - 1
    odds = np.exp(np.clip(scores, -30, 30), dtype=np.float64)
    return (
        odds / (np.bincount(groups, odds) + may_abstain)[groups]
        - odds * right / (np.bincount(groups, odds * right) + 1e-30)[groups]
    )
