"""A space in which names of one class lie together, and clusters in it. Nothing is left to chance."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints
from harvester.sweep.profiles import Profiles
from harvester.vectors.table import unit_rows

_VIEW_WEIGHTS = {"type": 1.0, "meaning": 0.8, "usage": 0.7, "form": 0.3}
_DIMENSIONS = 160
_COVARIANCE_ROWS = 4_000
_ROUNDS = 8


def embed_names(profiles: Profiles) -> Floats:
    """A point of unit length for each name: the principal components of its dense views."""
    points = np.hstack([profiles.dense[view].features * np.float32(weight) for view, weight in _VIEW_WEIGHTS.items()])
    sample = points[:: -(-len(points) // _COVARIANCE_ROWS)]
    _, axes = np.linalg.eigh(sample.T @ sample)
    return unit_rows(points @ axes[:, -_DIMENSIONS:])


def cluster(points: Floats, weights: Floats, count: int) -> Ints:
    """Each point's cluster, by spherical k-means. The points are in order of hash, so evenly spaced ones start it."""
    rows = np.arange(len(points))
    centres = points[np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) / count * weights.sum())]
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(sparse.csr_array((weights, (nearest, rows)), (count, len(points))) @ points)
    return np.asarray((points @ centres.T).argmax(axis=1))
