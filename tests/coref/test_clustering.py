from itertools import combinations

import numpy as np
import pytest

from harvester.coref.clustering import connected_clusters, correlation_clusters


def partitions(count):
    found = [[0]]
    for _ in range(count - 1):
        found = [[*each, cluster] for each in found for cluster in range(max(each) + 2)]
    return np.array(found)


def columns(*pairs):
    return [np.array(column) for column in zip(*pairs, strict=True)]


@pytest.mark.parametrize(("count", "share_solved"), [(4, 1), (7, 1), (8, 0.8)])
def test_correlation_clustering_is_close_to_exhaustive_search(count, share_solved):
    random, every = np.random.default_rng(count), partitions(count)
    reached, possible = [], []
    for _ in range(150):
        left, right = np.array([pair for pair in combinations(range(count), 2) if random.random() < 0.9]).T
        affinities = np.where(random.random(len(left)) < 0.05, -np.inf, random.normal(0, 1, len(left)))
        clusters = correlation_clusters(count, left, right, affinities)
        reached.append(affinities[clusters[left] == clusters[right]].sum())
        possible.append(np.where(every[:, left] == every[:, right], affinities, 0).sum(axis=1).max())
    assert np.isclose(reached, possible).mean() >= share_solved
    assert sum(reached) > 0.98 * sum(possible)


def test_a_conflict_keeps_a_shared_surname_from_joining_two_people():
    surname, first, second = 0, 1, 2
    pairs = columns((surname, first, 3.0), (surname, second, 2.0), (first, second, -np.inf))
    assert correlation_clusters(4, *pairs).tolist() == [0, 0, 1, 2]


def test_a_pair_listed_twice_counts_as_the_sum():
    assert correlation_clusters(2, *columns((0, 1, 1.0), (1, 0, -2.0))).tolist() == [0, 1]
    assert correlation_clusters(2, *columns((0, 1, 3.0), (1, 0, -2.0))).tolist() == [0, 0]


@pytest.mark.parametrize("count", [0, 3])
def test_items_without_pairs_stay_alone(count):
    nothing = np.zeros(0, int)
    assert correlation_clusters(count, nothing, nothing, np.zeros(0)).tolist() == list(range(count))


def test_a_long_shuffled_chain_is_one_cluster():
    chain = np.random.default_rng(0).permutation(50_000)
    assert not connected_clusters(len(chain), chain[:-1], chain[1:]).any()
