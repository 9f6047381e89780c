"""Dense layers with ReLU between them: the forward pass, the backward pass and their stored form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats

ROWS_AT_ONCE = 4096  # few enough to stay in the processor's cache


class Layer(NamedTuple):
    weights: Floats
    biases: Floats


def new_layers(widths: Sequence[int], random: np.random.Generator) -> list[Layer]:
    return [
        Layer(random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(widths)
    ]


def forward(layers: Sequence[Layer], inputs: Floats) -> list[Floats]:
    """The input of each layer, and then the output of the last."""
    activations = [inputs]
    for depth, (weights, biases) in enumerate(layers, 1):
        outputs = activations[-1] @ weights
        outputs += biases
        activations.append(outputs if depth == len(layers) else np.maximum(outputs, 0, out=outputs))
    return activations


def backward(layers: Sequence[Layer], activations: Sequence[Floats], slope: Floats) -> tuple[list[Layer], Floats]:
    """From the loss's slope at the outputs, its slope at each layer's parameters and at the first layer's outputs."""
    slopes: list[Layer] = []
    for depth in reversed(range(len(layers))):
        slopes.insert(0, Layer(activations[depth].T @ slope, slope.sum(axis=0)))
        if depth:
            slope = (slope @ layers[depth].weights.T) * (activations[depth] > 0)
    return slopes, slope


def store_layers(layers: Sequence[Layer]) -> dict[str, Floats]:
    arrays: dict[str, Floats] = {}
    for depth, (weights, biases) in enumerate(layers):
        arrays |= {f"weights{depth}": weights.astype(np.float16), f"biases{depth}": biases}
    return arrays


def restore_layers(arrays: Mapping[str, Floats]) -> list[Layer]:
    depths = range(sum(key.startswith("weights") for key in arrays))
    return [Layer(arrays[f"weights{depth}"].astype(np.float32), arrays[f"biases{depth}"]) for depth in depths]
