"""Fits the ranker's networks: weighted log loss, Adam, dropout and weight decay."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harvester.assessors.ensemble import sigmoid

QUANTUM = 20  # standardised signals are kept as whole twentieths, in one byte each
_BATCH = 512
_RATE = 3e-3
_DECAY = 0.3
_OFFSET_PULL = 0.005


class Recipe(NamedTuple):
    hidden: int
    dropout: float
    # How fast each round of each harvest learns an offset of its own, which is then thrown away. It keeps the network
    # from spending itself on telling the few classes apart.
    offset_rate: float
    most_steps: int


class Table(NamedTuple):
    inputs: np.ndarray  # quantised
    labels: np.ndarray
    weights: np.ndarray
    rounds: np.ndarray
    folds: np.ndarray


Layers = list[tuple[np.ndarray, np.ndarray]]


def quantise(inputs: np.ndarray) -> np.ndarray:
    return np.rint(inputs * QUANTUM).astype(np.int8)


def fit_network(table: Table, rows: np.ndarray, recipe: Recipe, seed: int) -> Layers:
    """Batches are drawn from `rows` in proportion to the roots of their weights."""
    inputs, labels, weights, rounds, _ = table
    steps = min(len(rows) // 60 + 200, recipe.most_steps)
    offsets = np.zeros(rounds.max() + 1)
    random = np.random.default_rng(seed)
    widths = (inputs.shape[1], recipe.hidden, 1)
    matrices = [random.normal(0, (1 / a) ** 0.5, (a, b)).astype(np.float32) for a, b in pairwise(widths)]
    biases = [np.zeros(width, np.float32) for width in widths[1:]]
    biases[-1] -= 3
    parameters = matrices + biases
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    roots = np.sqrt(weights) / np.sqrt(weights).mean()
    batches = random.choice(rows, (steps, _BATCH), p=roots[rows] / roots[rows].sum())
    masks = (
        (random.random((8 * _BATCH, widths[0])) > recipe.dropout).astype(np.float32) / (1 - recipe.dropout) / QUANTUM
    )
    for step, batch in enumerate(batches, 1):
        offset = random.integers(7 * _BATCH)
        outputs = [inputs[batch] * masks[offset : offset + _BATCH]]
        for matrix, bias in zip(matrices[:-1], biases, strict=False):
            outputs.append(np.maximum(outputs[-1] @ matrix + bias, 0))
        predicted = sigmoid((outputs[-1] @ matrices[-1] + biases[-1])[:, 0] + offsets[rounds[batch]])
        pull = (predicted - labels[batch]) * roots[batch] + _OFFSET_PULL * offsets[rounds[batch]]
        np.add.at(offsets, rounds[batch], -recipe.offset_rate * pull)
        error = ((predicted - labels[batch]) * roots[batch] / roots[batch].sum()).astype(np.float32)[:, None]
        matrix_slopes, bias_slopes = [], []
        for depth in reversed(range(len(matrices))):
            matrix_slopes.insert(0, outputs[depth].T @ error)
            bias_slopes.insert(0, error.sum(axis=0))
            if depth:
                error = (error @ matrices[depth].T) * (outputs[depth] > 0)
        rate = _RATE * min(step / 50, 1 - step / (steps + 1))
        for parameter, slope, mean, square in zip(parameters, matrix_slopes + bias_slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            parameter -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        for matrix in matrices:
            matrix *= 1 - rate * _DECAY
    return list(zip(matrices, biases, strict=True))
