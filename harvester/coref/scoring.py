"""MUC, B-cubed, CEAF-e and pairwise scores, as the CoNLL-2012 reference scorer defines them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from harvester.arrays import Ints, sum_by

METRICS = ("muc", "b_cubed", "ceaf_e", "pairwise")
Clustering = Mapping[Any, Hashable]  # from each mention to its cluster


@dataclass(frozen=True, slots=True)
class Score:
    """Kept as counts, which add up over documents. A ratio with nothing to count is zero, as in the reference."""

    recalled: float = 0.0
    in_key: float = 0.0
    correct: float = 0.0
    in_response: float = 0.0

    def __add__(self, other: Score) -> Score:
        return Score(
            self.recalled + other.recalled,
            self.in_key + other.in_key,
            self.correct + other.correct,
            self.in_response + other.in_response,
        )

    @property
    def recall(self) -> float:
        return self.recalled / self.in_key if self.in_key else 0.0

    @property
    def precision(self) -> float:
        return self.correct / self.in_response if self.in_response else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    @property
    def errors(self) -> float:
        return self.in_key - self.recalled + self.in_response - self.correct


def score_documents(documents: Iterable[tuple[Clustering, Clustering]]) -> dict[str, Score]:
    """Each metric over the key and the response of some documents."""
    totals = dict.fromkeys(METRICS, Score())
    for key, response in documents:
        for metric, score in zip(METRICS, _score(key, response), strict=True):
            totals[metric] += score
    return totals


def conll_f1(scores: Mapping[str, Score]) -> float:
    return (scores["muc"].f1 + scores["b_cubed"].f1 + scores["ceaf_e"].f1) / 3


def _score(key: Clustering, response: Clustering) -> tuple[Score, ...]:
    (in_key, key_sizes), (in_response, response_sizes) = _numbered(key), _numbered(response)
    overlaps = Counter((cluster, in_response[mention]) for mention, cluster in in_key.items() if mention in response)
    rows, columns = np.array(list(overlaps), np.int64).reshape(-1, 2).T
    shared = np.array(list(overlaps.values()), float)
    links, pairs = float((shared - 1).sum()), _pairs(shared)
    aligned = _best_alignment(rows, columns, 2 * shared / (key_sizes[rows] + response_sizes[columns]))
    return (
        Score(links, len(key) - len(key_sizes), links, len(response) - len(response_sizes)),
        Score(
            float((shared**2 / key_sizes[rows]).sum()),
            len(key),
            float((shared**2 / response_sizes[columns]).sum()),
            len(response),
        ),
        Score(aligned, len(key_sizes), aligned, len(response_sizes)),
        Score(pairs, _pairs(key_sizes), pairs, _pairs(response_sizes)),
    )


def _numbered(clustering: Clustering) -> tuple[dict[Hashable, int], Ints]:
    numbers: dict[Hashable, int] = {}
    numbered = {mention: numbers.setdefault(cluster, len(numbers)) for mention, cluster in clustering.items()}
    return numbered, sum_by(np.fromiter(numbered.values(), np.int64), None, len(numbers))


def _pairs(sizes: Ints) -> float:
    return float((sizes * (sizes - 1)).sum() / 2)


def _best_alignment(rows: Ints, columns: Ints, similarities: Ints) -> float:
    """The greatest total of a one-to-one alignment. Each row has a spare column, so that it may stay unaligned."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(rows):
        return 0.0
    every = np.arange(rows.max() + 1)
    places = np.concatenate([rows, every]), np.concatenate([columns, columns.max() + 1 + every])
    costs = csr_array((2 - np.concatenate([similarities, np.zeros(len(every))]), places))
    return float((2 - costs[min_weight_full_bipartite_matching(costs)]).sum())
