"""The views' quick scores, against the same sums written out with whole matrices."""

import numpy as np
import pytest

from harvester.arrays import mix
from harvester.sweep.views import DenseView, SparseView

NAMES = 60


@pytest.fixture(params=range(3))
def draw(request):
    return np.random.default_rng(request.param)


def a_class(draw):
    """Some examples, their weights in three fits, and those of all names."""
    rows = np.sort(draw.choice(NAMES, 20, replace=False))
    weights = (draw.random((20, 3)) * (draw.random((20, 3)) > 0.3)).astype(np.float32)
    everyone = np.zeros((NAMES, 3))
    everyone[rows] = weights
    return rows, weights, everyone


def test_a_dense_view_scores_a_name_by_the_examples_outside_its_group(draw):
    groups, background = draw.integers(0, 35, NAMES), draw.random(NAMES, np.float32)
    view = DenseView(draw.standard_normal((NAMES, 8), np.float32), background, groups)
    rows, weights, everyone = a_class(draw)
    features, apart = view.features, groups[:, None] != groups
    covariance = features.T * background / background.sum() @ features
    covariance += 0.7 * covariance.diagonal().mean() * np.eye(8)
    likeness = features @ features.T * apart @ everyone
    discriminant = features @ np.linalg.solve(covariance, features.T) * apart @ everyone[:, -1]
    assert view.scores(rows, weights) == pytest.approx(np.column_stack([likeness, discriminant]), abs=1e-3)


@pytest.mark.parametrize("entries", [0, 1, 400])
def test_a_sparse_view_scores_a_name_by_the_examples_outside_its_group(draw, entries):
    groups, holders = draw.integers(0, 35, NAMES), draw.random(NAMES, np.float32)
    owners, columns, values = draw.integers(0, NAMES, entries), draw.integers(0, 150, entries), draw.random(entries)
    view = SparseView(owners, mix(columns), values, holders, groups)
    rows, weights, everyone = a_class(draw)
    counts = np.zeros((NAMES, 150))
    np.add.at(counts, (owners, columns), values)
    matrix = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 1))
    typical = matrix[matrix > 0].mean() if entries else 1
    likeness = matrix / (holders @ matrix + 2 * typical) @ matrix.T * (groups[:, None] != groups)
    chance = np.outer(holders / holders.sum(), weights.sum(axis=0))
    assert view.scores(rows, weights) == pytest.approx(likeness @ (everyone - chance), abs=1e-4)
