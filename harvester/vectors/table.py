"""A text's vector is the sum of its word pieces' vectors. `python -m bench.vectors` rebuilds the table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, distinct, offsets_of
from harvester.vectors.pieces import PieceTrie

FOLDER = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Vectors:
    trie: PieceTrie
    table: Ints  # a row for each piece; the leading columns say most

    def embed(self, texts: Sequence[str], dimensions: int = 128) -> Floats:
        """A vector of unit length for each text, or of zeros if no piece of it is known. There are 256 dimensions."""
        from scipy import sparse

        owners, pieces = self.trie.split(texts)
        used, _, columns = distinct(pieces)
        offsets = offsets_of(np.bincount(owners, minlength=len(texts)))
        counts = sparse.csr_array((np.ones(len(pieces), np.float32), columns, offsets), (len(texts), len(used)))
        return unit_rows(counts @ self.table[used, :dimensions].astype(np.float32))

    def save(self, folder: Path = FOLDER) -> None:
        np.savez(folder / "pieces.npz", keys=self.trie.keys, pieces=self.trie.pieces)
        np.save(folder / "table.npy", self.table, allow_pickle=False)


def unit_rows(matrix: Floats) -> Floats:
    """In place. A row of zeros stays so."""
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None] + 1e-9
    return matrix


@cache
def load_vectors(folder: Path = FOLDER) -> Vectors:
    with np.load(folder / "pieces.npz", allow_pickle=False) as stored:
        trie = PieceTrie(stored["keys"], stored["pieces"])
    return Vectors(trie, np.asarray(np.load(folder / "table.npy", mmap_mode="r", allow_pickle=False)))
