"""Trains the sweep's typer on what unlabelled text says of its names: "the painter X", "X is a river", column headers.

One network maps a name, and another a class's name, to a space in which the two lie together if the text pairs them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from harvester.arrays import offsets_of, top
from harvester.discovery.lists import read_lists
from harvester.discovery.sightings import Sightings, Source, find_sightings
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.learning.layers import Layer
from harvester.state.labels import make_label
from harvester.sweep import features
from harvester.sweep.candidates import Candidates
from harvester.sweep.weights import Encoder
from harvester.sweep.windows import LEFT, Windows
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.vectors import load_vectors

_NAMES = 350_000
_SOURCES = {Source.RULE: 1.0, Source.CAPTION: 0.5, Source.ADJOINING: 0.7, Source.OWN_END: 0.15}
_FEWEST_NAMES, _FEWEST_PLURALS = 6, 1  # of a label
_HIDDEN, _DIMENSIONS = 256, 64
_STEPS, _BATCH, _RATE, _DECAY, _DROPOUT = 4000, 512, 4e-3, 0.1, 0.2
_INPUT_SCALE, _SHARPNESS = 4.0, 10.0
_BALANCE, _CORPUS_BALANCE = 0.5, 0.3  # 1 would draw every label, or every corpus, equally often
_WITHOUT_CASE = 0.2  # the share of names whose capitals are hidden, as a query's are


class Pairs(NamedTuple):
    features: np.ndarray  # of each name
    is_case: np.ndarray  # for each feature
    names: np.ndarray
    labels: list[str]
    weights: np.ndarray


def gather_pairs(index: Index) -> Pairs:
    lexicon, corpus = index.lexicon, index.lexicon.corpus
    names = Candidates.from_lexicon(lexicon, np.sort(top(lexicon.confidence, _NAMES)))
    windows = Windows(corpus, names)
    form, seen = features.form(windows), find_sightings(windows, read_lists(corpus, names), index.language)
    seen[Source.ADJOINING] = _titles(windows, index.language)
    trusted = [seen[source]._replace(weights=seen[source].weights * trust) for source, trust in _SOURCES.items()]
    rows, heads, weights = map(np.concatenate, zip(*trusted, strict=True))
    # The word that gave a name its label must not be among its features.
    is_label = np.isin(windows.positions, heads)
    windows.positions = np.where(is_label, corpus.bounds(windows.passages)[1][:, None], windows.positions)
    windows.is_content &= ~is_label
    matrix = np.hstack(list(features.dense_features(windows, form).values()), dtype=np.float16)
    is_case = np.append(np.zeros(matrix.shape[1] - len(form), bool), ["capital" in name for name in form])

    phrases = corpus.texts(heads - _is_modified(corpus, heads), heads + 1)
    pairs = list(zip(np.tile(rows, 2).tolist(), [*corpus.spellings(heads), *phrases], np.tile(weights, 2), strict=True))
    labels = _labels(index, [text for _, text, _ in pairs])
    best: dict[tuple[int, str], float] = {}
    for row, text, weight in pairs:
        if label := labels.get(text):
            best[row, label] = max(best.get((row, label), 0), weight * names.confidence[row])
    used, rows = np.unique([row for row, _ in best], return_inverse=True)
    return Pairs(matrix[used], is_case, rows, [label for _, label in best], np.array(list(best.values())))


def joined(parts: Sequence[Pairs]) -> Pairs:
    """A small corpus counts for more than its size, since it speaks of other things. Rare labels are left out."""
    firsts = offsets_of(np.array([len(part.features) for part in parts]))
    names = np.concatenate([part.names + first for part, first in zip(parts, firsts, strict=False)])
    weights = np.concatenate([part.weights * part.weights.sum() ** -_CORPUS_BALANCE for part in parts])
    labels = [label for part in parts for label in part.labels]
    counts = Counter(labels)
    kept = np.array([counts[label] >= _FEWEST_NAMES for label in labels])
    matrix = np.vstack([part.features for part in parts])
    return Pairs(matrix, parts[0].is_case, names[kept], list(compress(labels, kept)), weights[kept])


def _titles(windows: Windows, language: Language) -> Sightings:
    """A common word just before a proper name, as in "the painter X"."""
    columns = LEFT + has(windows.traits[:, LEFT], t.QUOTE)
    bits = windows.traits[np.arange(len(columns)), columns]
    is_proper = has(windows.corpus.traits(windows.names.starts), t.CAPITAL) & (windows.names.probabilities > 0.5)
    is_common = has(bits, t.CAPITAL) == language.capitalises_nouns
    mentions = np.flatnonzero(is_proper & is_common & ~has(bits, t.NOT_A_WORD | t.VERB))
    heads = windows.positions[mentions, columns[mentions]]
    return Sightings(windows.names.owners[mentions], heads, np.sqrt(windows.shares[mentions]))


def _is_modified(corpus: Corpus, heads: np.ndarray) -> np.ndarray:
    return ~has(corpus.traits(np.maximum(heads - 1, 0)), t.NOT_A_WORD) & (heads > 0)


def _labels(index: Index, texts: Sequence[str]) -> dict[str, str]:
    """Each phrase as the sweep would spell it, if its head is a noun that the text also has in the plural."""
    made = {text: make_label(text.lower(), index.language) for text in dict.fromkeys(texts)}
    written = Counter(map(str.lower, texts))
    return {
        text: f"{label.singular} {label.plural}"
        for text, label in made.items()
        if label and label.singular.replace(" ", "").isalpha()
        if written[label.plural.split()[-1]] >= _FEWEST_PLURALS or written[label.singular] >= _FEWEST_NAMES
    }


def train_typer(pairs: Pairs) -> tuple[Encoder, Encoder]:
    """For names, and for the names of classes."""
    texts, labels = np.unique(pairs.labels, return_inverse=True)
    vectors = torch.tensor(load_vectors().embed(texts.tolist(), features.NAME_DIMENSIONS))
    mass = np.bincount(labels, pairs.weights)
    chances = pairs.weights * mass.take(labels) ** -_BALANCE
    chances /= chances.sum()
    # With each label's frequency as an offset, a cosine stands for pointwise mutual information.
    offsets = torch.tensor(np.log(np.bincount(labels, chances) + 1e-9), dtype=torch.float32)

    torch.manual_seed(0)
    of_names, of_labels = _tower(pairs.features.shape[1]), _tower(vectors.shape[1])
    optimiser = torch.optim.AdamW([*of_names.parameters(), *of_labels.parameters()], weight_decay=_DECAY)
    random = np.random.default_rng(0)
    for step, batch in enumerate(random.choice(len(labels), (_STEPS, _BATCH), p=chances)):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / _STEPS)
        inputs = pairs.features[pairs.names[batch]].astype(np.float32)
        inputs[np.ix_(random.random(_BATCH) < _WITHOUT_CASE, pairs.is_case)] = 0
        present, wanted = np.unique(labels[batch], return_inverse=True)
        codes = normalize(of_names(torch.tensor(inputs) * _INPUT_SCALE))
        cosines = codes @ normalize(of_labels(vectors[present] * _INPUT_SCALE)).T
        optimiser.zero_grad()
        # A label's chance of being in the batch at all already stands for part of its frequency.
        frequencies = offsets[present] - torch.log(-torch.expm1(-_BATCH * offsets[present].exp()))
        cross_entropy(_SHARPNESS * cosines + frequencies, torch.tensor(wanted)).backward()
        optimiser.step()
    return _encoder(of_names), _encoder(of_labels)


def _tower(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(inputs, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, _DIMENSIONS))


def _encoder(tower: nn.Sequential) -> Encoder:
    first, second = (Layer(each.weight.data.numpy().T, each.bias.data.numpy()) for each in (tower[1], tower[3]))
    return Encoder([first._replace(weights=first.weights * _INPUT_SCALE), second])
