"""Each formula against scipy, networkx or a worked example."""

import networkx
import numpy as np
import pytest
from scipy import optimize, spatial, special, stats

from harvester.arrays import mix
from harvester.assessors.pmi import naive_bayes, pmi
from harvester.assessors.redundancy import urns
from harvester.assessors.vectors import Vectors
from harvester.assessors.walk import walk_with_restart
from harvester.learning.gaussian import posterior_weights
from harvester.ranking.cut import cut


@pytest.fixture(params=range(3))
def counted(request):
    """A matrix of counts, the same as Vectors filled in two steps, and member weights."""
    random = np.random.default_rng(request.param)
    counts = random.poisson(0.6, (9, 25)) + np.eye(9, 25, dtype=int)
    rows, features = np.nonzero(counts)
    rows, features = np.repeat(rows, counts[rows, features]), np.repeat(features, counts[rows, features])
    vectors = Vectors()
    for part in (rows < 4, rows >= 4):
        vectors.add(rows[part], mix(features[part] + 1))
    return counts, vectors, np.append(random.uniform(0.2, 1, 4), np.zeros(5))


def test_jensen_shannon_divergence_leaves_each_name_out(counted):
    counts, vectors, weights = counted
    shares = counts / counts.sum(axis=1, keepdims=True)
    expected = [
        spatial.distance.jensenshannon(shares[row], (weights * (np.arange(9) != row)) @ shares, base=2) ** 2
        for row in range(9)
    ]
    assert vectors.overlap(weights).divergence() == pytest.approx(expected, abs=1e-5)


def test_cosine_leaves_each_name_out(counted):
    counts, vectors, weights = counted
    weighted = np.sqrt(counts) * np.log(10 / np.maximum((counts > 0).sum(axis=0), 1))
    units = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    expected = [1 - spatial.distance.cosine(units[row], (weights * (np.arange(9) != row)) @ units) for row in range(9)]
    assert vectors.overlap(weights).cosine() == pytest.approx(expected, abs=1e-5)
    assert vectors.cosines(np.array([2, 5]), 9) == pytest.approx(units @ units[[2, 5]].T, abs=1e-5)


def test_pmi_and_naive_bayes_on_a_worked_example():
    assert pmi(np.array([[3, 0], [6, 1]]), np.array([60, 4])).tolist() == [[0.05, 0], [0.1, 0.25]]
    passes = np.array([[True, False], [True, True]])
    # Odds of 1/4, times 0.8/0.1 and 0.5/0.25 for the first name, and times 0.2/0.9 and 0.5/0.25 for the second.
    assert naive_bayes(passes, np.array([0.8, 0.5]), np.array([0.1, 0.25]), 0.2) == pytest.approx([4 / 5, 1 / 10])


def test_the_walk_is_personalised_pagerank():
    edges = [(0, 3, 1.0), (1, 3, 2.0), (1, 4, 0.5), (2, 4, 1.0), (3, 5, 1.0), (4, 5, 1.0)]
    graph = networkx.Graph()
    graph.add_weighted_edges_from(edges)
    expected = networkx.pagerank(graph, alpha=0.7, personalization={0: 0.75, 1: 0.25}, tol=1e-12, max_iter=500)
    left, right, weights = map(np.array, zip(*edges, strict=True))
    visits = walk_with_restart(left, right, weights, np.array([0.75, 0.25, 0, 0, 0, 0]), 0.3, 80)
    assert visits == pytest.approx([expected[node] for node in range(6)], abs=1e-8)


def test_urns_is_the_posterior_of_two_poisson_rates():
    repeats, draws, members, errors, precision = np.arange(6), 300, 100, 2000, 0.8
    right = members * stats.poisson.pmf(repeats, draws * precision / members)
    wrong = errors * stats.poisson.pmf(repeats, draws * (1 - precision) / errors)
    assert urns(repeats, draws, members, errors, precision) == pytest.approx(right / (right + wrong))


def test_the_cut_falls_in_the_gap():
    assert cut(np.array([0.95, 0.9, 0.85, 0.2, 0.1])) == 3
    assert cut(np.array([0.2, 0.1])) == cut(np.array([])) == 0


def test_marks_move_the_odds_to_the_posterior_mode():
    kernel, prior, labels = (
        np.array([[2, 1, 0.5], [1, 2, 0.5], [0.5, 0.5, 2]]),
        np.array([0.5, 0, -0.5]),
        np.array([0, 0, 1]),
    )

    def loss(shift):
        return shift @ np.linalg.solve(kernel, shift) / 2 - special.log_expit((2 * labels - 1) * (prior + shift)).sum()

    assert kernel @ posterior_weights(kernel, prior, labels) == pytest.approx(
        optimize.minimize(loss, np.zeros(3)).x, abs=1e-3
    )
