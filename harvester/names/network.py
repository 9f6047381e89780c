"""The small convolutional network that gives the detector's CRF its scores.

Weights and activations are multiples of a power of two, small enough for every sum to be exact in single precision.
A product therefore has the same value in whatever order its terms are added: on any processor, and in any batch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, Mask
from harvester.files import replacing
from harvester.names.features import feature_keys
from harvester.text import traits as t
from harvester.vectors import load_vectors

OFFSETS = (-2, -1, 0, 1, 2)  # of the spellings that the first layer sees
VECTOR_SIZE = 256
_VECTOR_SCALE = np.float32(8)  # brings the entries of a unit vector near to 1
_WEIGHT_STEPS, _ACTIVATION_STEPS = 256, 64  # to the unit
_ROUNDER = np.float32(1.5 * 2**23 / _ACTIVATION_STEPS)  # adding it pushes finer bits out of a float
_BLOCK, _PAIRS = 1024, 512  # spellings, and pairs of tokens, at a time: few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Network:
    features: Keys  # in order
    embeddings: Floats  # a row for each feature, and a last one for the unknown
    from_vector: Floats  # [vector, code]
    windows: Floats  # [offset, code, hidden]
    spacings: Floats  # [whether a space is missing before and after a token, hidden]
    layers: Floats  # [layer, previous or own or next token, hidden, hidden]
    biases: Floats  # [layer, hidden]
    outputs: Floats  # [hidden, score]
    output_biases: Floats

    @classmethod
    def load(cls, path: Path) -> Network:
        with np.load(path, allow_pickle=False) as stored:
            weights = {name: stored[name] / np.float32(_WEIGHT_STEPS) for name in cls._weight_names()}
            return cls(stored["features"], **weights)

    def save(self, path: Path) -> None:
        weights = {name: np.rint(getattr(self, name) * _WEIGHT_STEPS).astype(np.int16) for name in self._weight_names()}
        with replacing(path) as file:
            np.savez_compressed(file, allow_pickle=False, features=self.features, **weights)

    @classmethod
    def _weight_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name != "features"]

    @cached_property
    def _feature_table(self) -> HashTable:
        return HashTable(self.features)

    def encode(self, spellings: Sequence[str], traits: Ints) -> Ints:
        """A code for each spelling, in steps of activation: all that the later layers know of it."""
        keys, codes = feature_keys(spellings, traits), vectors_of(spellings) @ self.from_vector
        features = self._feature_table.rows_of(keys.ravel()).reshape(keys.shape)
        for first in range(0, len(codes), _BLOCK):
            block = codes[first : first + _BLOCK]
            for rows in features[first : first + _BLOCK].T:
                block += self.embeddings.take(rows, axis=0)
        return np.asarray(np.rint(codes * _ACTIVATION_STEPS).astype(np.int16).clip(0))

    def scores(self, codes: Ints, forms: Ints, traits: Ints) -> Floats:
        """A column of scores for each token of passages that lie end to end. `forms` are rows of `codes`."""
        tables = self._first_layer(codes)
        is_break = traits & t.BREAK != 0
        # Each block is read with a margin, in which the values go wrong by up to a pair of tokens at each layer.
        margin = len(self.layers)
        step, pairs = _PAIRS - 2 * margin, -(-len(forms) // 2)

        def in_pairs(values: Ints, outside: int) -> Ints:
            return np.pad(values, (2 * margin, 2 * _PAIRS + len(forms) % 2), constant_values=outside).reshape(-1, 2).T

        neighbours = [in_pairs(rows, -1) for rows in window_forms(forms, is_break)]
        spacing, is_break = in_pairs(spacing_of(traits), 0), in_pairs(is_break, True)
        # numpy is several times quicker with operands of the same shape than with a row or a number.
        hidden, summed, zeros = np.zeros((3, 2, _PAIRS, self.biases.shape[1]), np.float32)
        convolutions = [_Convolution(layer, bias) for layer, bias in zip(self.layers, self.biases, strict=True)]
        scores = np.empty((len(self.output_biases), pairs + step, 2), np.float32)
        for start in range(0, pairs, step):
            block = np.s_[:, start : start + _PAIRS]
            self.spacings.take(spacing[block], axis=0, out=hidden, mode="wrap")
            for table, rows in zip(tables, neighbours, strict=True):
                hidden += table.take(rows[block], axis=0, out=summed, mode="wrap")
            _rounded(np.maximum(hidden, zeros, out=hidden))
            breaks = is_break[block].nonzero()
            for convolution in convolutions:
                hidden[breaks] = 0
                convolution.apply(hidden, out=summed)
                hidden += _rounded(np.maximum(summed, zeros, out=summed))
            for parity, rows in enumerate(hidden):
                scores[:, start : start + step, parity] = self.outputs.T @ rows[margin:-margin].T
        scores = scores.reshape(len(scores), -1)[:, : len(forms)]
        scores += self.output_biases[:, None]
        return scores

    def _first_layer(self, codes: Ints) -> list[Floats]:
        """What each spelling adds at each of the `OFFSETS`. The last row, for no spelling, adds nothing."""
        windows = self.windows / _ACTIVATION_STEPS
        tables = [np.empty((len(codes) + 1, window.shape[1]), np.float32) for window in windows]
        for first in range(0, len(codes), _BLOCK):
            block = codes[first : first + _BLOCK].astype(np.float32)
            for table, window in zip(tables, windows, strict=True):
                np.matmul(block, window, out=table[first : first + len(block)])
        for table in tables:
            table[-1] = 0
        return tables


class _Convolution:
    """Winograd's F(2, 3), which takes four products for two tokens where the plain sum takes six."""

    def __init__(self, layer: Floats, bias: Floats) -> None:
        before, own, after = layer
        self._weights = np.stack([before, (before + own + after) / 2, (before - own + after) / 2, after])
        self._bias = np.tile(bias, (_PAIRS - 1, 1))
        self._terms, self._products = np.empty((2, len(self._weights), *self._bias.shape), np.float32)

    def apply(self, hidden: Floats, out: Floats) -> None:
        """Both have the even tokens and then the odd ones. The first token and the last get no value."""
        (a, b), (c, d), terms = hidden[:, :-1], hidden[:, 1:], self._terms
        np.subtract(a, c, out=terms[0])
        np.add(b, c, out=terms[1])
        np.subtract(c, b, out=terms[2])
        np.subtract(b, d, out=terms[3])
        first, shared, opposed, last = np.matmul(terms, self._weights, out=self._products)
        shared += self._bias
        first += shared
        shared -= last
        np.add(first, opposed, out=out[1, :-1])
        np.subtract(shared, opposed, out=out[0, 1:])


def vectors_of(spellings: Sequence[str]) -> Floats:
    return _rounded(load_vectors().embed(spellings, VECTOR_SIZE) * _VECTOR_SCALE)


def window_forms(forms: Ints, is_break: Mask) -> list[Ints]:
    """For each of the `OFFSETS`, the form that stands there, or -1 outside the token's own passage."""
    inside = np.where(is_break, -1, forms)
    before, after = np.roll(inside, 1), np.roll(inside, -1)
    further_before, further_after = np.roll(before, 1), np.roll(after, -1)
    return [np.where(before < 0, -1, further_before), before, inside, after, np.where(after < 0, -1, further_after)]


def spacing_of(traits: Ints) -> Ints:
    glued = (traits & t.GLUED != 0).astype(np.uint8)
    return np.asarray(glued + 2 * np.roll(glued, -1))


def _rounded(values: Floats) -> Floats:
    values += _ROUNDER
    values -= _ROUNDER
    return values
