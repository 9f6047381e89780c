"""Fits the ranker's networks: weighted log loss, Adam, and heavy dropout, since classes are few."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from harvester.assessors.ensemble import sigmoid

HIDDEN = (96,)
_BATCH = 512
_RATE = 3e-3
_DECAY = 1.0
_DROPOUT = 0.25

Layers = list[tuple[np.ndarray, np.ndarray]]


def fit_network(
    inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, rows: np.ndarray, steps: int, seed: int
) -> Layers:
    """`inputs` holds quantised signals; batches are drawn from `rows` in proportion to the roots of their weights."""
    random = np.random.default_rng(seed)
    widths = (inputs.shape[1], *HIDDEN, 1)
    matrices = [random.normal(0, (1 / a) ** 0.5, (a, b)).astype(np.float32) for a, b in pairwise(widths)]
    biases = [np.zeros(width, np.float32) for width in widths[1:]]
    biases[-1] -= 3
    parameters = matrices + biases
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    roots = np.sqrt(weights)
    batches = random.choice(rows, (steps, _BATCH), p=roots[rows] / roots[rows].sum())
    masks = (random.random((8 * _BATCH, widths[0])) > _DROPOUT).astype(np.float32) / (1 - _DROPOUT) / QUANTUM
    for step, batch in enumerate(batches, 1):
        offset = random.integers(7 * _BATCH)
        outputs = [inputs[batch] * masks[offset : offset + _BATCH]]
        for matrix, bias in zip(matrices[:-1], biases, strict=False):
            outputs.append(np.maximum(outputs[-1] @ matrix + bias, 0))
        predicted = sigmoid((outputs[-1] @ matrices[-1] + biases[-1])[:, 0])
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


QUANTUM = 20  # standardised signals are kept as whole twentieths, in one byte each


def quantise(inputs: np.ndarray) -> np.ndarray:
    return np.rint(inputs * QUANTUM).astype(np.int8)
