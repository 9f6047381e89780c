"""Sparse matrices of classes, names and labels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from harvester.arrays import Floats

Matrix: TypeAlias = "sparse.csr_array[Any]"


def row_sums(matrix: Matrix) -> Floats:
    return np.asarray(matrix.sum(axis=1))


def stacked(parts: Iterable[Matrix]) -> Matrix:
    matrix: Matrix = sparse.vstack(list(parts), format="csr", dtype=np.float32)
    return matrix


def relative(matrix: Matrix) -> Matrix:
    """Each row as shares of its largest entry."""
    return sparse.csr_array(matrix / matrix.max(axis=1).toarray()[:, None])
