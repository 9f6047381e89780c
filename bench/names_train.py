"""Trains the name detector: python -m bench.names_train [--data FOLDER] [--folds FOLDER]

docs/training.md lists the data. It needs torch and jieba, and a few minutes for each model.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from bench.data import parse_with_data
from bench.names_chinese import with_dictionary_names
from bench.names_data import SOURCES, read_source
from bench.names_examples import Examples, to_examples, with_lists
from harvester.arrays import Floats, Ints, distinct, locate, offsets_of, spread
from harvester.names.detector import KIND_SCORES, SHIPPED
from harvester.names.features import AFFIXES, WORD, feature_keys
from harvester.names.network import OFFSETS, VECTOR_SIZE, Network, spacing_of, vectors_of, window_forms
from harvester.names.spans import STATES
from harvester.sequence.lattice import IMPOSSIBLE, Lattice, Posterior
from harvester.sequence.states import OUTSIDE
from harvester.text import traits as t
from harvester.text.language import load_language
from harvester.text.phrases import has
from harvester.text.spelling import describe

# The corpora that each model for cross-validation never sees. The only Chinese set that may be trained on is in all.
FOLDS = (
    ("encyclopedia", "encyclopedia-2", "ingredient-lists", "german", "anatomy", "ai"),
    ("drug-abstracts", "few-abstracts", "forum", "music", "short-german", "film-queries", "chinese", "manual"),
    ("job-ads", "genes", "science", "politics", "short-english"),
)
_AS_WRITTEN, _LOWER, _TITLE, _UPPER, _TITLED_NAMES = range(5)
_TRANSITIONS = np.where(STATES.permitted, 0.0, IMPOSSIBLE)


@dataclass(frozen=True)
class Recipe:
    code: int = 96
    hidden: int = 48
    layers: int = 2
    features: int = 20_000
    steps: int = 6000
    passages: int = 128  # in a batch
    rate: float = 6e-3
    decay: float = 0.05
    dropout: float = 0.1
    hidden_words: float = 0.35  # the share of spellings whose own embedding is hidden, as that of an unseen name is
    hidden_affixes: float = 0.15
    hidden_vectors: float = 0.05
    foreign_words: float = 0.04  # of which only shape and traits are seen, as in a language that no set has
    cases: tuple[float, ...] = (0.68, 0.17, 0.045, 0.025, 0.08)  # as written, lower, title, upper and titled names
    balance: float = 0.55  # a set's share of the batches grows with this power of its size
    kind_weight: float = 0.3
    noun_weight: float = 0.5


class Batch(NamedTuple):
    vectors: torch.Tensor  # for each spelling
    features: torch.Tensor
    windows: torch.Tensor  # for each token
    spacing: torch.Tensor
    is_break: Ints
    evidence: Floats
    kinds: torch.Tensor


class TrainingSet:
    """Several sets end to end, with each spelling in each case."""

    def __init__(self, sets: dict[str, Examples], recipe: Recipe) -> None:
        self._recipe = recipe
        numbers: dict[tuple[str, str], int] = defaultdict(count().__next__)
        forms, chances = [], []
        for name, examples in sets.items():
            tokens, source = examples.tokens, SOURCES[name]
            cased = [[numbers[each, source.language] for each in _cases(word)] for word in tokens.spellings]
            forms.append(np.array(cased, np.int32)[tokens.forms])
            share = source.weight * len(tokens.forms) ** (recipe.balance - 1)
            chances.append(np.full(len(tokens.starts) - 1, share))
        self._forms, self._chances = np.concatenate(forms), np.cumsum(np.concatenate(chances))
        self._traits = np.concatenate([examples.tokens.traits for examples in sets.values()])
        self._evidence = np.concatenate([examples.evidence for examples in sets.values()])
        self._kinds = np.concatenate([examples.kinds for examples in sets.values()])
        self._starts = np.append(0, np.flatnonzero(has(self._traits, t.BREAK)) + 1)

        spellings = [spelling for spelling, _ in numbers]
        keys = feature_keys(spellings, np.array([describe(word, load_language(code))[1] for word, code in numbers]))
        uses = np.bincount(self._forms[:, :_TITLE].ravel(), minlength=len(spellings)) + 0.1
        known, _, same = distinct(keys.ravel())
        commonest = np.argsort(-np.bincount(same, uses.repeat(keys.shape[1])) * (known != 0), kind="stable")
        self.features = np.sort(known[commonest[: recipe.features]])
        self._rows = locate(self.features, keys) % (len(self.features) + 1)
        self._vectors = vectors_of(spellings).astype(np.float16)

    def draw(self, random: np.random.Generator) -> Batch:
        recipe = self._recipe
        passages = np.searchsorted(self._chances, random.random(recipe.passages) * self._chances[-1])
        tokens, owners = spread(self._starts[passages], self._starts[passages + 1] - self._starts[passages])
        cases = random.choice(len(recipe.cases), len(passages), p=recipe.cases)[owners]
        # Like a query, half of the lower-cased text has no punctuation.
        is_bare = (cases == _LOWER) & (owners % 2 == 0)
        kept = ~(is_bare & has(self._traits[tokens], t.PUNCTUATION) & (self._kinds[tokens] < 0))
        tokens, cases, is_bare = tokens[kept], cases[kept], is_bare[kept]
        bits = self._traits[tokens]
        bits[is_bare & (np.diff(tokens, prepend=0) > 1)] &= ~t.GLUED
        titled = cases == _TITLED_NAMES
        cases[titled] = np.where(self._evidence[tokens[titled], 0, OUTSIDE] < 0, _TITLE, _AS_WRITTEN)
        cases[(cases == _TITLE) & has(bits, t.STOP)] = _AS_WRITTEN
        used, _, forms = distinct(self._forms[tokens, cases])

        chances = np.zeros(self._rows.shape[1])
        chances[WORD], chances[AFFIXES] = recipe.hidden_words, recipe.hidden_affixes
        rows = np.where(random.random((len(used), len(chances))) < chances, len(self.features), self._rows[used])
        vectors = torch.from_numpy(self._vectors[used]).float()
        is_foreign = random.random(len(used)) < recipe.foreign_words
        rows[is_foreign, : AFFIXES.stop] = len(self.features)
        vectors[is_foreign | (random.random(len(used)) < recipe.hidden_vectors)] = 0
        is_break = has(bits, t.BREAK)
        windows = (np.stack(window_forms(forms, is_break), axis=1) + 1) * len(OFFSETS) + np.arange(len(OFFSETS))
        rows, windows, spacing, kinds = map(torch.from_numpy, (rows, windows, spacing_of(bits), self._kinds[tokens]))
        return Batch(vectors, rows, windows, spacing.long(), is_break, self._evidence[tokens], kinds)


def _cases(word: str) -> tuple[str, ...]:
    return word, word.lower(), word[0].upper() + word[1:], word.upper()


class Trainable(torch.nn.Module):
    """`Network`, with gradients and dropout."""

    def __init__(self, features: int, recipe: Recipe) -> None:
        super().__init__()
        code, hidden = recipe.code, recipe.hidden

        def weights(*shape: int, inputs: float) -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.randn(shape) / inputs**0.5)

        self.dropout = recipe.dropout
        self.embeddings = weights(features + 1, code, inputs=1000)
        self.from_vector = weights(VECTOR_SIZE, code, inputs=VECTOR_SIZE)
        self.windows = weights(len(OFFSETS), code, hidden, inputs=len(OFFSETS) * code)
        self.spacings = weights(4, hidden, inputs=100)
        self.layers = weights(recipe.layers, 3, hidden, hidden, inputs=3 * hidden)
        self.biases = torch.nn.Parameter(torch.zeros(recipe.layers, hidden))
        self.outputs = weights(hidden, KIND_SCORES.stop, inputs=10 * hidden)
        self.output_biases = torch.nn.Parameter(torch.zeros(KIND_SCORES.stop))

    def forward(self, batch: Batch) -> torch.Tensor:
        codes = torch.relu(batch.vectors @ self.from_vector + _summed_rows(self.embeddings, batch.features))
        codes = functional.pad(functional.dropout(codes, self.dropout), (0, 0, 1, 0))
        tables = (codes @ self.windows.transpose(0, 1).flatten(1)).view(-1, self.windows.shape[-1])
        hidden = torch.relu(_summed_rows(tables, batch.windows) + self.spacings.index_select(0, batch.spacing))
        inside = torch.from_numpy(~batch.is_break).float()[:, None]
        for layer, bias in zip(self.layers, self.biases, strict=True):
            hidden = hidden * inside
            seen = torch.cat([hidden.roll(1, 0), hidden, hidden.roll(-1, 0)], dim=1)
            hidden = hidden + torch.relu(torch.addmm(bias, seen, layer.flatten(0, 1)))
        return torch.addmm(self.output_biases, hidden, self.outputs)


def _summed_rows(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return functional.embedding_bag(rows, table, mode="sum")


def _gradient(scores: Floats, batch: Batch, recipe: Recipe) -> tuple[Floats, float]:
    """Of the negative log likelihood of the labels, summed over all paths; and that loss for a token."""
    words = np.flatnonzero(~batch.is_break)
    lengths = np.diff(np.flatnonzero(batch.is_break), prepend=-1) - 1
    lattice = Lattice(offsets_of(np.tile(lengths, 2)))
    free = scores[words].reshape(len(words), 2, -1).transpose(1, 0, 2).reshape(-1, len(STATES))
    evidence = batch.evidence[words].transpose(1, 0, 2).reshape(free.shape)
    prior, posterior = (Posterior(lattice, each, _TRANSITIONS) for each in (free, free + evidence))
    names, nouns = np.split(prior.marginals() - posterior.marginals(), 2)
    gradient = np.zeros_like(scores)
    gradient[words] = np.hstack([names, recipe.noun_weight * nouns])
    return gradient, (prior.log_total - posterior.log_total) / len(words)


def train(sets: dict[str, Examples], recipe: Recipe) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    random, data = np.random.default_rng(0), TrainingSet(sets, recipe)
    model = Trainable(len(data.features), recipe)
    optimiser = torch.optim.AdamW(model.parameters(), recipe.rate, (0.9, 0.99), weight_decay=recipe.decay, fused=True)
    losses = []
    for step in range(recipe.steps):
        optimiser.param_groups[0]["lr"] = recipe.rate * min((step + 1) / 100, 1 - step / recipe.steps)
        batch = data.draw(random)
        states, kinds = model(batch).split(KIND_SCORES.start, dim=1)
        gradient, loss = _gradient(states.detach().numpy(), batch, recipe)
        of_kinds = functional.cross_entropy(kinds, batch.kinds.clamp(min=-1), ignore_index=-1, reduction="sum")
        optimiser.zero_grad()
        (((states * torch.from_numpy(gradient)).sum() + recipe.kind_weight * of_kinds) / len(gradient)).backward()
        optimiser.step()
        losses.append(loss)
        if len(losses) % 500 == 0:
            print(f"step {len(losses)}: loss {np.mean(losses[-500:]):.4f}", file=sys.stderr, flush=True)
    return Network(data.features, **{name: values.detach().numpy() for name, values in model.named_parameters()})


def read_sets() -> dict[str, Examples]:
    sets = {}
    for name, source in SOURCES.items():
        passages = read_source(name)
        passages = with_dictionary_names(passages) if source.language == "zh" else passages
        sets[name] = to_examples(with_lists(passages, source.language), source)
    return sets


def without(sets: dict[str, Examples], held_out: Sequence[str]) -> dict[str, Examples]:
    return {name: examples for name, examples in sets.items() if name not in held_out}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=Path, help="write the models for cross-validation here, and no shipped one")
    options = parse_with_data(parser)
    sets = read_sets()
    if not options.folds:
        train(sets, Recipe()).save(SHIPPED)
        return
    options.folds.mkdir(parents=True, exist_ok=True)
    for number, held_out in enumerate(FOLDS):
        train(without(sets, held_out), Recipe()).save(options.folds / f"fold-{number}.npz")
    files = {corpus: f"fold-{number}.npz" for number, held_out in enumerate(FOLDS) for corpus in held_out}
    (options.folds / "folds.json").write_text(json.dumps(files, indent=1))


if __name__ == "__main__":
    main()
