"""The small convolutional network that gives the detector's CRF its scores.

Weights and activations are multiples of a power of two, small enough for every sum to be exact in single precision.
A product therefore has the same value in whatever order its terms are added: on any processor, and in any batch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, locate
from harvester.files import replacing
from harvester.names.features import feature_keys
from harvester.text import traits as t
from harvester.vectors import load_vectors

OFFSETS = (-2, -1, 0, 1, 2)  # of the spellings that the first layer sees
VECTOR_SIZE = 256
_VECTOR_SCALE = np.float32(8)  # brings the entries of a unit vector near to 1
_WEIGHT_STEPS, _ACTIVATION_STEPS = 256, 64  # to the unit
_ROUNDER = np.float32(1.5 * 2**23 / _ACTIVATION_STEPS)  # adding it pushes finer bits out of a float
_BLOCK = 2048  # tokens at a time, to stay in the processor's cache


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

    def encode(self, spellings: Sequence[str], traits: Ints) -> Floats:
        """A code for each spelling: all that the later layers know of it."""
        codes = vectors_of(spellings) @ self.from_vector
        for rows in locate(self.features, feature_keys(spellings, traits).T):
            codes += self.embeddings.take(rows, axis=0)
        return _activated(codes).astype(np.float16)

    def scores(self, codes: Floats, forms: Ints, traits: Ints) -> Floats:
        """A column of scores for each token of passages that lie end to end. `forms` are rows of `codes`."""
        tables = np.vstack([codes, np.zeros_like(codes[:1])]).astype(np.float32) @ self.windows
        is_break = traits & t.BREAK != 0
        neighbours, spacing = window_forms(forms, is_break), spacing_of(traits)
        scores = np.empty((len(self.output_biases), len(forms)), np.float32)
        for start in range(0, len(forms), _BLOCK):
            first = max(start - len(self.layers), 0)
            block = slice(first, start + _BLOCK + len(self.layers))
            hidden = self.spacings.take(spacing[block], axis=0)
            for table, rows in zip(tables, neighbours, strict=True):
                hidden += table.take(rows[block], axis=0)
            hidden = self._convolve(_activated(hidden), np.flatnonzero(is_break[block]))
            scores[:, start : start + _BLOCK] = (hidden[start - first :][:_BLOCK] @ self.outputs).T
        scores += self.output_biases[:, None]
        return scores

    def _convolve(self, hidden: Floats, breaks: Ints) -> Floats:
        for (previous, own, following), bias in zip(self.layers, self.biases, strict=True):
            hidden[breaks] = 0
            summed = hidden @ own
            summed[1:] += hidden[:-1] @ previous
            summed[:-1] += hidden[1:] @ following
            summed += bias
            hidden += _activated(summed)
        return hidden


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


def _activated(values: Floats) -> Floats:
    return _rounded(np.maximum(values, 0, out=values))


def _rounded(values: Floats) -> Floats:
    values += _ROUNDER
    values -= _ROUNDER
    return values
