"""Fits one network for each stage of a harvest, afresh or by adapting the shipped ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats
from harvester.learning import Network, Recipe, load_networks, train_network
from harvester.learning.layers import Layer
from harvester.ranking.ranker import CALIBRATION, WEIGHTS
from harvester.training.examples import Examples

_RANKING = Recipe(offset_rate=0.15)
_CALIBRATING = Recipe(hidden=(24,), dropout=0.1, most_steps=1500)
# A few classes should move the shipped weights only a little, or what hundreds taught would be lost.
_ADAPTING_RATE, _ADAPTING_EPOCHS = 3e-4, 3.0
_LEAST_USE = 0.02  # the share of rounds in which a signal must have been measured, to be learned
_LEAST_SCALE = 0.01


def fit_rankers(
    examples: Sequence[Examples], held_out: Sequence[int | None], *, afresh: bool
) -> dict[int | None, Mapping[str, Network]]:
    """For each fold, the networks that are fitted without it. None holds nothing out."""
    rankers: dict[int | None, dict[str, Network]] = {fold: {} for fold in held_out}
    for stage in sorted({each.stage for each in examples}):
        own = [each for each in examples if each.stage == stage]
        shipped = None if afresh else load_networks(WEIGHTS)[stage]
        uses = Counter(signal for each in own for signal in each.signals)
        common = sorted(signal for signal, count in uses.items() if count > _LEAST_USE * len(own))
        signals = list(dict.fromkeys([*(shipped.signals if shipped else ()), *common]))
        matrix, sizes = _tabulate(own, signals), [len(each.weights) for each in own]
        is_member = np.concatenate([each.is_member for each in own])
        weights = np.concatenate([each.weights for each in own])
        rounds, folds = np.repeat(np.arange(len(own)), sizes), np.repeat([each.fold for each in own], sizes)
        recipe = _CALIBRATING if stage == CALIBRATION else _RANKING
        if start := shipped and _widened(shipped, signals, matrix):
            recipe = replace(recipe, rate=_ADAPTING_RATE, epochs=_ADAPTING_EPOCHS)
        for fold in held_out:
            if len(rows := np.flatnonzero(folds != fold)):
                rankers[fold][stage] = train_network(
                    signals, matrix, is_member, weights=weights, groups=rounds, rows=rows, recipe=recipe, start=start
                )
    return {fold: networks for fold, networks in rankers.items() if networks}


def _tabulate(examples: Sequence[Examples], signals: Sequence[str]) -> Floats:
    places = {signal: place for place, signal in enumerate(signals)}
    matrix, first = np.zeros((sum(len(each.weights) for each in examples), len(signals)), np.float16), 0
    for each in examples:
        columns = np.array([places.get(signal, -1) for signal in each.signals])
        matrix[first : first + len(each.weights), columns[columns >= 0]] = each.values[:, columns >= 0]
        first += len(each.weights)
    return matrix


def _widened(network: Network, signals: Sequence[str], matrix: Floats) -> Network:
    """With inputs of no weight for the signals that follow its own, such as a plug-in's."""
    new = matrix[:, len(network.signals) :].astype(np.float32)
    scales = np.where(np.ptp(new, axis=0) > 0, new.std(axis=0) + _LEAST_SCALE, np.inf).astype(np.float32)
    (weights, biases), *later = network.layers
    first = Layer(np.pad(weights, ((0, 0), (0, new.shape[1]), (0, 0))), biases)
    centres = np.append(network.centres, new.mean(axis=0))
    return Network(signals, centres, np.append(network.scales, scales), [first, *later])
