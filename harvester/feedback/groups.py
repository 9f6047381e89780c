"""Clusters a list's rows, so that those which are right or wrong in one way can be dealt with together."""

from __future__ import annotations

import warnings
from math import isqrt

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.sparse.csgraph import connected_components

from harvester.arrays import Floats, Ints
from harvester.feedback.basis import Basis
from harvester.feedback.likeness import Likeness
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

_WEIGHTS = {"type": 1.0, "meaning": 0.8, "usage": 0.6}
_SOURCES_WEIGHT, _SOURCE_DIMENSIONS = 0.8, 64
_FEWEST_ROWS, _MOST_CLUSTERS = 3, 60
_SAME_GROUP, _BELONGS = 0.75, 0.45  # cosines: between two centres, and between a row and the others of its group


def similar_rows(basis: Basis, rows: Ints, doubt: Floats) -> list[Ints]:
    """Groups of places in `rows`, each with its most typical first. Those that hold most `doubt` lead."""
    if len(rows) < _FEWEST_ROWS:
        return []
    points = _points(basis, rows)
    groups = []
    for places in _clusters(points):
        likeness = np.einsum("ij,ij->i", points[places], unit_rows(points[places].sum(axis=0) - points[places]))
        order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= _BELONGS)]
        if len(order) >= _FEWEST_ROWS:
            groups.append((float(doubt[places[order]] @ likeness[order] ** 2), places[order]))
    return [places for _, places in sorted(groups, key=lambda group: -group[0])]


def _points(basis: Basis, rows: Ints) -> Floats:
    likeness = Likeness(basis)
    parts = [weight * likeness.views[name][rows] for name, weight in _WEIGHTS.items() if name in likeness.views]
    parts = parts or [_WEIGHTS["meaning"] * load_vectors().embed([basis.names[row] for row in rows.tolist()])]
    # A random projection keeps the angles between rows, in few columns however many sources there are.
    projection = np.random.default_rng(0).standard_normal((likeness.sources.shape[1], _SOURCE_DIMENSIONS))
    parts.append(_SOURCES_WEIGHT * unit_rows(likeness.sources[rows] @ projection))
    return unit_rows(np.hstack(parts, dtype=np.float32))


def _clusters(points: Floats) -> list[Ints]:
    """More are made than there are kinds of row, and those that lie close are joined again."""
    count = min(isqrt(len(points)), _MOST_CLUSTERS)
    with warnings.catch_warnings(action="ignore"):  # of a cluster that ends up empty, which does no harm
        centres, nearest = kmeans2(points, points[np.linspace(0, len(points) - 1, count).astype(int)], minit="matrix")
    centres = unit_rows(centres)
    labels = connected_components(centres @ centres.T > _SAME_GROUP)[1][nearest]
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
