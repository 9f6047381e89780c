"""Trains the sweep's encoders. One network maps a name to two places.

The first lies near those of the names that a labelled corpus labels alike. Each such label has a prototype, which is
thrown away afterwards, so what stays knows only what makes types differ. The second lies near the names of its classes,
as text and a dictionary give them, and another network maps those there.
"""

from __future__ import annotations

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from bench.sweep_pairs import Pairs
from harvester.learning.layers import Layer
from harvester.sweep.features import NAME_DIMENSIONS
from harvester.sweep.weights import SHARPNESS, Encoder, Encoders
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

_HIDDEN, _LABEL_HIDDEN, _DIMENSIONS = 512, 256, 64
_STEPS, _WARM_UP, _RATE, _DECAY = 4000, 50, 4e-3, 0.1
_STATED, _DEFINED, _LABELLED = 256, 192, 112  # pairs of each sort in a batch
_DROPOUT, _LABEL_DROPOUT = 0.3, 0.2
_WITHOUT_CASE = 0.15  # the share of names whose capitals are hidden, as a query's are
_INPUT_SCALE = 4.0  # brings the entries of unit vectors nearer to 1
_BALANCE = 0.55  # 1 would draw every label equally often
_MASKS = 4096  # drawn once, since drawing costs more than a step
_RIVALS, _RIVAL_SAMPLE = 128, 20_000


class _Batches:
    """The pairs of one sort that each step sees."""

    def __init__(self, pairs: Pairs, size: int, random: np.random.Generator) -> None:
        self.texts, labels = np.unique(pairs.labels, return_inverse=True)
        chances = pairs.weights * np.bincount(labels, pairs.weights).take(labels) ** -_BALANCE
        drawn = random.choice(len(labels), (_STEPS, size), p=chances / chances.sum())
        self.labels, self._names, self._features = labels[drawn], pairs.names[drawn], pairs.features
        self.frequencies = torch.tensor(np.bincount(labels, chances) / chances.sum(), dtype=torch.float32)

    def features(self, step: int) -> torch.Tensor:
        return torch.from_numpy(self._features[self._names[step]])


def train_encoders(stated: Pairs, defined: Pairs, labelled: Pairs) -> Encoders:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    named = [_Batches(stated, _STATED, random), _Batches(defined, _DEFINED, random)]
    vectors = [torch.tensor(load_vectors().embed(each.texts.tolist(), NAME_DIMENSIONS)) for each in named]
    typed = _Batches(labelled, _LABELLED, random)
    corpora = np.array([label.partition("/")[0] for label in typed.texts])
    foreign = torch.tensor(np.where(corpora[:, None] == corpora, 0, -np.inf), dtype=torch.float32)

    of_names = _tower(len(stated.is_case), _HIDDEN, 2 * _DIMENSIONS)
    of_labels = _tower(NAME_DIMENSIONS, _LABEL_HIDDEN, _DIMENSIONS)
    prototypes = nn.Parameter(torch.randn(len(corpora), _DIMENSIONS) / 10)
    parameters = [*of_names.parameters(), *of_labels.parameters(), prototypes]
    optimiser = torch.optim.AdamW(parameters, weight_decay=_DECAY, fused=True)
    name_masks, label_masks = _masks(len(stated.is_case), _DROPOUT), _masks(NAME_DIMENSIONS, _LABEL_DROPOUT)
    name_masks[np.ix_(random.random(_MASKS) < _WITHOUT_CASE, stated.is_case)] = 0

    def encoded(tower: nn.Sequential, inputs: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        first = random.integers(_MASKS - len(inputs))
        return tower(inputs * masks[first : first + len(inputs)])

    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP, 1) * (1 - step / _STEPS)
        inputs = torch.cat([each.features(step) for each in (*named, typed)])
        *of_named, of_typed = encoded(of_names, inputs, name_masks).split([_STATED, _DEFINED, _LABELLED])
        wanted = torch.tensor(typed.labels[step])
        cosines = normalize(of_typed[:, :_DIMENSIONS]) @ normalize(prototypes).T
        loss = cross_entropy(SHARPNESS * cosines + foreign[wanted], wanted)
        for batches, own_vectors, codes in zip(named, vectors, of_named, strict=True):
            present, places = np.unique(batches.labels[step], return_inverse=True)
            labels = encoded(of_labels, own_vectors[present], label_masks)
            cosines = normalize(codes[:, _DIMENSIONS:]) @ normalize(labels).T
            # With each label's frequency as an offset, a cosine stands for pointwise mutual information. Its chance of
            # being in the batch at all already stands for part of that frequency.
            frequencies = batches.frequencies[present]
            offsets = torch.log(frequencies / -torch.expm1(-len(codes) * frequencies))
            loss += cross_entropy(SHARPNESS * cosines + offsets, torch.tensor(places))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    label_encoder = _encoder(of_labels)
    met = [
        each[batches.labels.ravel()[: _RIVAL_SAMPLE // 2]].numpy() for each, batches in zip(vectors, named, strict=True)
    ]
    return Encoders(_encoder(of_names), label_encoder, _rivals(unit_rows(label_encoder.encode([np.vstack(met)]))))


def _rivals(labels: np.ndarray) -> Encoder:
    """A few nameless classes that stand for all of a sample, each with its share of it."""
    centres, clusters = kmeans2(labels, _RIVALS, minit="++", seed=0)
    shares = (np.bincount(clusters, minlength=_RIVALS) + 1) / len(labels)
    return Encoder([Layer(SHARPNESS * unit_rows(centres).T, np.log(shares, dtype=np.float32))])


def _masks(width: int, dropout: float) -> torch.Tensor:
    return (torch.rand(_MASKS, width) > dropout) * (_INPUT_SCALE / (1 - dropout))


def _tower(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _encoder(tower: nn.Sequential) -> Encoder:
    first, second = (Layer(each.weight.data.numpy().T, each.bias.data.numpy()) for each in (tower[0], tower[2]))
    return Encoder([first._replace(weights=first.weights * _INPUT_SCALE), second])
