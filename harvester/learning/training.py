"""Trains networks on small batches: Adam, with dropout of inputs and weight decay."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.learning.layers import Layer, backward, forward, new_layers
from harvester.learning.linear import fit_logistic
from harvester.learning.network import Network, standardise
from harvester.learning.odds import logit, sigmoid

_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.99  # Adam's two betas
_WARM_UP_STEPS = 50
_FEWEST_STEPS = 200
_SAMPLED_ROWS = 100_000  # from which each signal's mean and deviation are taken
_LEAST_SCALE = 0.01  # so that a signal that hardly varied in training is not magnified
_MASK_BATCHES = 8  # dropout masks are cut from one drawn block, since drawing costs more than the step itself
_OFFSET_PENALTY = 0.005


@dataclass(frozen=True, slots=True)
class Recipe:
    hidden: tuple[int, ...] = (96,)  # the width of each hidden layer
    members: int = 2  # of the ensemble
    epochs: float = 8.5
    most_steps: int = 6000
    batch: int = 512
    rate: float = 3e-3
    dropout: float = 0.15
    decay: float = 0.3
    # How fast each group of rows learns an offset of its own, which is then thrown away. The network then learns the
    # order within groups, and does not spend itself on telling them apart.
    offset_rate: float = 0.0
    # The deviation of the noise that is added to signals which are the same throughout each group. There are only as
    # many examples of those as there are groups, so they are soon learned by heart.
    group_noise: float = 0.0


class Trainer:
    """Changes layers in place, one batch at a time, under any loss."""

    def __init__(self, layers: Sequence[Layer], decay: float = 0.0) -> None:
        self._layers, self._decay, self._steps = layers, decay, 0
        self._parameters = [array for layer in layers for array in layer]
        self._means = [np.zeros_like(array) for array in self._parameters]
        self._squares = [np.zeros_like(array) for array in self._parameters]

    def step(self, inputs: Floats, slope_of: Callable[[Floats], Floats], rate: float) -> Floats:
        """`slope_of` gives the loss's slope at the outputs. Returns its slope at the first layer's outputs."""
        activations = forward(self._layers, inputs)
        slopes, first = backward(self._layers, activations, slope_of(activations[-1]).astype(np.float32))
        self._steps += 1
        rate *= min(self._steps / _WARM_UP_STEPS, 1)
        flat = (array for layer in slopes for array in layer)
        for parameter, slope, mean, square in zip(self._parameters, flat, self._means, self._squares, strict=True):
            mean += (1 - _MEAN_MEMORY) * (slope - mean)
            square += (1 - _SQUARE_MEMORY) * (slope * slope - square)
            parameter -= rate * mean / (np.sqrt(square / (1 - _SQUARE_MEMORY**self._steps)) + 1e-8)
        for weights, _ in self._layers:
            weights *= 1 - rate * self._decay
        return first


@dataclass(frozen=True, slots=True)
class _Examples:
    matrix: Floats
    labels: Floats
    weights: Floats
    groups: Ints
    rows: Ints
    centres: Floats
    scales: Floats


def train_network(
    signals: Sequence[str],
    matrix: Floats,
    labels: Floats,
    *,
    weights: Floats | None = None,
    groups: Ints | None = None,
    rows: Ints | None = None,
    recipe: Recipe = Recipe(),
    start: Network | None = None,
    seed: int = 0,
) -> Network:
    """Minimises the weighted log loss of labels between 0 and 1, on the numbered `rows` or on all.

    Further columns of `labels`, if it has any, are side tasks. They shape the hidden layers, and are then dropped.

    The matrix has a column for each signal. It is never copied, and may be of half precision or mapped from a file.
    Training goes on from a copy of `start`, if that is given, whose shape and standardising are kept.
    """
    rows = np.arange(len(matrix)) if rows is None else rows
    if matrix.shape != (len(labels), len(signals)) or not len(rows):
        raise ValueError(f"Cannot train on {len(rows)} rows of {matrix.shape}, with {len(signals)} signals.")
    random = np.random.default_rng(seed)
    if start and list(start.signals) != list(signals):
        raise ValueError("Training can only go on from a network that has the same signals, in the same order.")
    centres, scales = (start.centres, start.scales) if start else _spread(matrix, rows, random)
    weights = np.ones(len(matrix)) if weights is None else weights
    groups = np.zeros(len(matrix), np.int64) if groups is None else groups
    examples = _Examples(matrix, labels.reshape(len(labels), -1), weights, groups, rows, centres, scales)
    members = _members_of(start) if start else [_new_member(examples, recipe, random) for _ in range(recipe.members)]
    for member in members:
        _train_member(member, examples, recipe, random)
        member[-1] = Layer(member[-1].weights[:, :1], member[-1].biases[:1])
    layers = [
        Layer(np.stack([each.weights for each in alike]), np.stack([each.biases[None] for each in alike]))
        for alike in zip(*members, strict=True)
    ]
    if not all(np.isfinite(layer.weights).all() for layer in layers):
        raise ValueError("Training met a signal, label or weight that is not a finite number.")
    return Network(list(signals), centres, scales, layers)


def train_linear_network(
    signals: Sequence[str], matrix: Floats, labels: Floats, weights: Floats, penalty: float
) -> Network:
    """A logistic regression, for when there are too few examples for a hidden layer."""
    centres, scales = _spread(matrix, np.arange(len(matrix)), np.random.default_rng(0))
    fitted = fit_logistic(standardise(matrix, centres, scales), labels, weights=weights, penalty=penalty)
    layer = Layer(*(values.astype(np.float32)[None, :, None] for values in fitted))
    return Network(list(signals), centres, scales, [layer])


def _spread(matrix: Floats, rows: Ints, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Each signal's centre and scale."""
    sample = matrix[np.sort(random.permutation(rows)[:_SAMPLED_ROWS])].astype(np.float32)
    centres = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    scales = (sample - centres).std(axis=0) + np.float32(_LEAST_SCALE)
    # A signal that never varied has taught nothing, so it must have no say later.
    scales[sample.min(axis=0) == sample.max(axis=0)] = np.inf
    return centres, scales


def _members_of(network: Network) -> list[list[Layer]]:
    """Copies."""
    return [
        [Layer(weights[member].copy(), biases[member, 0].copy()) for weights, biases in network.layers]
        for member in range(len(network.layers[0].weights))
    ]


def _new_member(examples: _Examples, recipe: Recipe, random: np.random.Generator) -> list[Layer]:
    layers, rows = new_layers((len(examples.centres), *recipe.hidden, examples.labels.shape[1]), random), examples.rows
    layers[-1].biases[:] = logit(np.average(examples.labels[rows], axis=0, weights=examples.weights[rows]))
    return layers


def _train_member(layers: list[Layer], examples: _Examples, recipe: Recipe, random: np.random.Generator) -> None:
    rows, size = examples.rows, recipe.batch
    trainer, offsets = Trainer(layers, recipe.decay), np.zeros(examples.groups.max() + 1)
    # Half of a row's weight, in logarithms, is its chance of being drawn; the other half scales its loss.
    roots = np.sqrt(examples.weights, dtype=np.float64)
    roots /= roots[rows].mean()
    steps = min(int(recipe.epochs * len(rows) / size) + _FEWEST_STEPS, recipe.most_steps)
    batches = random.choice(rows, (steps, size), p=roots[rows] / roots[rows].sum())
    kept = random.random((_MASK_BATCHES * size, len(examples.centres))) >= recipe.dropout
    masks = kept / np.float32(1 - recipe.dropout)
    noise = _group_noise(examples, recipe.group_noise, len(masks), random) if recipe.group_noise else None

    for step, batch in enumerate(batches):

        def slope_of(outputs: Floats, batch: Ints = batch) -> Floats:
            groups = examples.groups[batch]
            errors = (sigmoid(outputs + offsets[groups, None]) - examples.labels[batch]) * roots[batch, None]
            if recipe.offset_rate:
                slopes = errors[:, 0] + _OFFSET_PENALTY * offsets[groups]
                np.subtract.at(offsets, groups, recipe.offset_rate * slopes)
            return np.asarray(errors / roots[batch].sum())

        inputs = standardise(examples.matrix[batch], examples.centres, examples.scales)
        start = random.integers(len(masks) - size)
        if noise is not None:
            inputs += noise[start : start + size]
        inputs *= masks[start : start + size]
        trainer.step(inputs, slope_of, recipe.rate * (1 - step / steps))


def _group_noise(examples: _Examples, deviation: float, count: int, random: np.random.Generator) -> Floats:
    _, firsts, groups = np.unique(examples.groups, return_index=True, return_inverse=True)
    is_shared = (examples.matrix == examples.matrix[firsts[groups]]).all(axis=0)
    return np.asarray(random.normal(0, deviation, (count, len(is_shared))) * is_shared, np.float32)
