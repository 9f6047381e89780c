"""Word clusters from an indexed corpus, through which a tagger knows words that its training text lacks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from harvester.arrays import Floats, Ints, Keys, locate, top
from harvester.index.schema import MARK_BITS
from harvester.model.errors import WorkspaceError
from harvester.sequence.finder import Finder
from harvester.sequence.observations import number_values
from harvester.text.spelling import hash_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from harvester.index import Index

SIZES = (24, 96, 256, 640, 1500)  # clusters at each level
LEVELS = [f"cluster{level}" for level in range(len(SIZES))]
_LEAST_COUNT = 4
_CONTEXT_WORDS = 4000
_OFFSETS = (-2, -1, 1, 2)
_FLATTENING, _WHITENING = 0.75, 0.25  # powers of the neighbours' frequencies, and of each direction's variance
_SUBSPACE_ROUNDS, _MEANS_ROUNDS, _CENTRE_STEP = 4, 12, 0.25
_LEAST_SAMPLE, _SAMPLE_EACH = 5000, 12  # words that move the centres in a round, and so many more for each centre
_DIMENSIONS = 96
_MOST_TOKENS = 50_000_000
_PIECE = 4_000_000


@dataclass(frozen=True)
class Clusters:
    spellings: Keys  # ascending hashes
    numbers: Ints  # for each spelling, its cluster at each level

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.spellings)

    def attributes(self, spelled: Mapping[str, Keys]) -> dict[str, Keys]:
        """A word in capitals is looked up as a title first, since headlines write every name so."""
        exact, titled, lowered = (self._finder.find(spelled[name]) for name in ("form", "title", "word"))
        shouted = (spelled["case"] == hash_text("upper")) & (titled >= 0)
        rows = np.where(shouted | (exact < 0), titled, exact)
        own, common = (np.where(at[:, None] < 0, -1, self.numbers.take(at, axis=0)) + 1 for at in (rows, lowered))
        return dict(zip(LEVELS, number_values(own.T), strict=True)) | {"lower_cluster": number_values(common[:, 1])}


def learn_clusters(indexes: Sequence[Index], most_words: int = 100_000) -> Clusters:
    """Cluster the commonest spellings by the words that stand next to them."""
    segments = [segment for index in indexes for segment in index.main.segments]
    spellings = np.unique(np.concatenate([segment["spellings.hash"] for segment in segments]))
    share = min(1.0, _MOST_TOKENS / max(sum(index.main.size("tokens") for index in indexes), 1))
    pieces = []
    for segment in segments:
        numbers, tokens = locate(spellings, segment["spellings.hash"]).astype(np.int32), segment["tokens.code"]
        pieces.append(numbers[tokens[: int(share * len(tokens))] >> MARK_BITS])
    stream = np.concatenate(pieces)
    counts = np.bincount(stream, minlength=len(spellings))
    ranked = top(counts * (counts >= _LEAST_COUNT), most_words)
    if len(ranked) < 2 * _DIMENSIONS:
        raise WorkspaceError("The index holds too little text to learn word clusters from. Index more, or do without.")
    ranks = np.full(len(spellings), -1, np.int32)
    ranks[ranked] = np.arange(len(ranked))

    random = np.random.default_rng(0)
    vectors = _reduce(_associations(ranks[stream], len(ranked)), random)
    levels = np.stack([_k_means(vectors, min(size, len(vectors) // 4), random) for size in SIZES], axis=1)
    return Clusters(np.sort(spellings[ranked]), levels[np.argsort(ranked)].astype(np.int16))


def _associations(stream: Ints, words: int) -> csr_array:
    """Positive pointwise mutual information of each word with each common neighbour at each offset."""
    from scipy.sparse import csr_array, hstack

    contexts, parts = min(words, _CONTEXT_WORDS), []
    for offset in _OFFSETS:
        counts = csr_array((words, contexts), dtype=np.float32)
        for start in range(0, len(stream), _PIECE):
            piece = stream[start : start + _PIECE]
            neighbours = np.roll(piece, -offset)
            kept = (piece >= 0) & (neighbours >= 0) & (neighbours < contexts)
            pairs, times = np.unique(piece[kept] * contexts + neighbours[kept], return_counts=True)
            amounts: Floats = times.astype(np.float32)
            counts = counts + csr_array((amounts, (pairs // contexts, pairs % contexts)), shape=(words, contexts))
        # Flattening the neighbours' frequencies keeps rare ones from seeming all-important.
        expected: Floats = np.asarray(counts.sum(axis=0)) ** _FLATTENING
        expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * (expected / expected.sum())[counts.indices]
        counts.data = np.maximum(np.log(counts.data / expected), 0) / abs(offset)
        counts.eliminate_zeros()
        parts.append(counts)
    return csr_array(hstack(parts))


def _reduce(matrix: csr_array, random: np.random.Generator) -> Floats:
    """Unit vectors along the leading singular directions, found by subspace iteration."""
    matrix.data /= np.repeat(np.sqrt((matrix * matrix).sum(axis=1)), np.diff(matrix.indptr))
    basis = random.standard_normal((matrix.shape[1], _DIMENSIONS), np.float32)
    for _ in range(_SUBSPACE_ROUNDS):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
    vectors = matrix @ basis
    powers, axes = np.linalg.eigh(vectors.T @ vectors)
    return _unit(vectors @ (axes / np.maximum(powers, 1e-6) ** _WHITENING))


def _k_means(vectors: Floats, size: int, random: np.random.Generator) -> Ints:
    """Centres move on samples, and every word is assigned once at the end."""
    centres = vectors[random.permutation(len(vectors))[:size]]
    for _ in range(_MEANS_ROUNDS):
        sample = vectors[random.permutation(len(vectors))[: _LEAST_SAMPLE + _SAMPLE_EACH * size]]
        np.add.at(centres, _nearest(sample, centres), sample * _CENTRE_STEP)
        centres = _unit(centres)
    return _nearest(vectors, centres)


def _nearest(vectors: Floats, centres: Floats) -> Ints:
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in np.array_split(vectors, 32)])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
