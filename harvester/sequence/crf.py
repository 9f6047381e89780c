"""Trains a linear-chain CRF: conditional log-likelihood with a Gaussian prior, by AdaGrad on small batches.

Labels may be partial. The likelihood is then that of all paths through the allowed states.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from harvester.arrays import Floats, Ints, Keys, Mask, offsets_of, run_starts, spread
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.finder import Finder
from harvester.sequence.lattice import Lattice, Posterior, restrict
from harvester.sequence.observations import ABSENT, Observations
from harvester.sequence.states import States

_FEWEST_BATCHES = 16  # so that a few examples still get enough steps


@dataclass(frozen=True, slots=True)
class Training:
    variance: float = 10.0  # of the prior on each weight
    epochs: int = 15
    dropout: float = 0.3  # the share of features hidden at each step, so that weak ones learn to stand in for strong
    step: float = 0.25
    batch_tokens: int = 600
    seed: int = 0


class _Batch(NamedTuple):
    lattice: Lattice
    features: Ints  # those that occur in it
    matrix: csr_array  # tokens by those features
    allowed: Mask


def find_features(seen: Observations, templates: Sequence[str], least: int = 1) -> dict[str, Keys]:
    """The values that each template takes at least so often."""
    counted = {template: np.unique(seen.values(template), return_counts=True) for template in templates}
    return {template: values[(counts >= least) & (values != ABSENT)] for template, (values, counts) in counted.items()}


def number_features(seen: Observations, features: Mapping[str, Keys]) -> Ints:
    """For each token and template, the number of its feature, or -1."""
    numbers, base = np.empty((len(features), len(seen)), np.int32), 0
    for row, (template, values) in zip(numbers, features.items(), strict=True):
        found = Finder(values).find(seen.values(template))
        row[:] = np.where(found < 0, -1, found + base)
        base += len(values)
    return np.ascontiguousarray(numbers.T)


def train_crf(
    seen: Observations, features: Mapping[str, Keys], states: States, allowed: Mask, training: Training
) -> Chain:
    """Sequences in which every state is allowed throughout teach nothing, and cost nothing."""
    edges = offsets_of(np.array([len(values) for values in features.values()]))
    numbers = number_features(seen, features)
    rows, transitions = fit(numbers, int(edges[-1]), seen.starts, allowed, states.permitted, training)
    parts = zip(features.items(), np.split(rows, edges[1:-1]), strict=True)
    return Chain(states, {template: Weights.of(values, part) for (template, values), part in parts}, transitions)


def fit(
    numbers: Ints, size: int, starts: Ints, allowed: Mask, permitted: Mask, training: Training
) -> tuple[Floats, Floats]:
    """The weights of `size` numbered features, and of the permitted transitions."""
    random = np.random.default_rng(training.seed)
    batches = _batches(numbers, size, starts, allowed, training.batch_tokens, random)
    weights, moves = np.zeros((size, allowed.shape[1]), np.float32), np.zeros(permitted.shape)
    weight_squares, move_squares = np.ones(size, np.float32), np.ones(permitted.shape)
    # A feature's prior is shared among the batches that hold it, so a step need not touch the other features.
    uses = np.zeros(size, np.float32)
    for batch in batches:
        uses[batch.features] += 1
    pulls = 1 / (training.variance * np.maximum(uses, 1))

    schedule = np.concatenate([random.permutation(len(batches)) for _ in range(training.epochs)])
    for done, number in enumerate(schedule.tolist()):
        batch = batches[number]
        if training.dropout:
            kept = random.random(batch.matrix.nnz, np.float32) >= training.dropout
            np.multiply(kept, np.float32(1 / (1 - training.dropout)), out=batch.matrix.data)
        own = weights.take(batch.features, axis=0)
        slope, move_slope = _slopes(batch, own, restrict(moves, permitted))
        slope -= own * pulls[batch.features, None]
        move_slope -= moves / (training.variance * len(batches))

        step = training.step * min(1.0, 2 - 2 * done / len(schedule))
        squares = weight_squares[batch.features] + np.einsum("ij,ij->i", slope, slope)
        weight_squares[batch.features] = squares
        slope *= (step / np.sqrt(squares))[:, None]
        weights[batch.features] = own + slope
        move_squares += move_slope**2
        moves += 2 * step * move_slope / np.sqrt(move_squares)
    return weights, restrict(moves, permitted)


def _slopes(batch: _Batch, weights: Floats, transitions: Floats) -> tuple[Floats, Floats]:
    """Of the log-likelihood: the counts that the labels imply, less those that the model expects."""
    scores = batch.matrix @ weights
    free = Posterior(batch.lattice, scores, transitions)
    if batch.allowed.sum() == len(batch.allowed):
        marginals, counts = batch.allowed, _count_transitions(batch.lattice, batch.allowed)
    else:
        labelled = Posterior(batch.lattice, restrict(scores, batch.allowed), transitions)
        marginals, counts = labelled.marginals(), labelled.transition_counts()
    return batch.matrix.T @ (marginals - free.marginals()).astype(np.float32), counts - free.transition_counts()


def _count_transitions(lattice: Lattice, allowed: Mask) -> Floats:
    path, edge = allowed.argmax(axis=1), allowed.shape[1]
    before = np.roll(path, 1)
    before[lattice.firsts] = edge
    counts = np.zeros((edge + 1, edge + 1))
    np.add.at(counts, (before, path), 1)
    np.add.at(counts[:, edge], path[lattice.lasts], 1)
    return counts


def _batches(
    numbers: Ints, size: int, starts: Ints, allowed: Mask, tokens: int, random: np.random.Generator
) -> list[_Batch]:
    labelled = np.diff(offsets_of(allowed.sum(axis=1) < allowed.shape[1])[starts]) > 0
    order, lengths = random.permutation(np.flatnonzero(labelled)), np.diff(starts)
    tokens = max(1, min(tokens, int(lengths[order].sum()) // _FEWEST_BATCHES))
    cuts = np.flatnonzero(run_starts(offsets_of(lengths[order])[:-1] // tokens))
    batches, local = [], np.zeros(size, np.int32)
    for sequences in np.split(order, cuts)[1:]:
        rows, _ = spread(starts[sequences], lengths[sequences])
        present = numbers[rows] >= 0
        fired = numbers[rows][present]
        ascending = np.sort(fired)
        features = ascending[run_starts(ascending)].astype(np.intp)
        local[features] = np.arange(len(features))
        parts = np.ones(len(fired), np.float32), local[fired], offsets_of(present.sum(axis=1)).astype(np.int32)
        matrix = csr_array(parts, shape=(len(rows), len(features)))
        batches.append(_Batch(Lattice(offsets_of(lengths[sequences])), features, matrix, allowed[rows]))
    return batches
