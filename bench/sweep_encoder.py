"""Trains the sweep's type encoder: names that one corpus labels alike are drawn together, and the others pushed apart.

Each label has a prototype, which is thrown away afterwards. What stays knows no label, only what makes types differ.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from bench.sweep_cases import span_labels
from harvester.index.lexicon.table import Lexicon
from harvester.learning.layers import Layer
from harvester.sweep import features
from harvester.sweep.candidates import Candidates
from harvester.sweep.weights import Encoder
from harvester.sweep.windows import Windows
from harvester.text.folding import fold_name

_HIDDEN, _DIMENSIONS = 256, 64
_STEPS, _BATCH, _RATE, _DECAY, _DROPOUT = 700, 256, 4e-3, 0.1, 0.25
_INPUT_SCALE = 4.0  # brings the entries of unit vectors nearer to 1
_SHARPNESS = 10.0  # of the softmax over cosines
_BALANCE = 0.6  # 1 would draw every label equally often


class Labelled(NamedTuple):
    features: np.ndarray
    labels: list[str]


def labelled_names(corpus: str, lexicon: Lexicon) -> Labelled:
    labels, _ = span_labels(corpus)
    texts = list(map(fold_name, lexicon.texts(np.arange(len(lexicon)))))
    rows = [row for row, text in enumerate(texts) if text in labels]
    windows = Windows(lexicon.corpus, Candidates.from_lexicon(lexicon, np.array(rows)))
    matrix = np.hstack(list(features.dense_features(windows, features.form(windows)).values()), dtype=np.float16)
    return Labelled(matrix, [labels[texts[row]].most_common(1)[0][0] for row in rows])


def train_encoder(sets: Mapping[str, Labelled]) -> Encoder:
    numbers: dict[tuple[str, str], int] = {}
    labels = np.array([numbers.setdefault((name, label), len(numbers)) for name in sets for label in sets[name].labels])
    matrix = np.vstack([each.features for each in sets.values()])
    # Corpora draw their lines differently, so a label competes only with those of its own.
    corpora = np.array([corpus for corpus, _ in numbers])
    foreign = torch.tensor(np.where(corpora[:, None] == corpora, 0, -np.inf), dtype=torch.float32)
    chances = np.bincount(labels).take(labels) ** -_BALANCE

    torch.manual_seed(0)
    first, second = nn.Linear(matrix.shape[1], _HIDDEN), nn.Linear(_HIDDEN, _DIMENSIONS)
    network = nn.Sequential(nn.Dropout(_DROPOUT), first, nn.ReLU(), second)
    prototypes = nn.Parameter(torch.randn(len(numbers), _DIMENSIONS) / 10)
    optimiser = torch.optim.AdamW([*network.parameters(), prototypes], weight_decay=_DECAY)
    batches = np.random.default_rng(0).choice(len(labels), (_STEPS, _BATCH), p=chances / chances.sum())
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / _STEPS)
        wanted, codes = torch.tensor(labels[batch]), network(torch.tensor(matrix[batch]).float() * _INPUT_SCALE)
        optimiser.zero_grad()
        cross_entropy(_SHARPNESS * normalize(codes) @ normalize(prototypes).T + foreign[wanted], wanted).backward()
        optimiser.step()
    first.weight.data *= _INPUT_SCALE
    return Encoder([Layer(each.weight.data.numpy().T, each.bias.data.numpy()) for each in (first, second)])
