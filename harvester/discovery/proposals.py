"""Guesses at classes: clusters of like names, the names that share a label, and long lists."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Mask, top
from harvester.discovery.clusters import cluster
from harvester.discovery.labels import Labels
from harvester.discovery.lists import Lists
from harvester.discovery.matrices import Matrix, row_sums, stacked
from harvester.discovery.pool import Pool
from harvester.discovery.sightings import Source

_CLUSTERS = (12, 40, 128)
_NAMES_PER_CLUSTER = 25
_LABELLED = {(Source.RULE, Source.ADJOINING): 100, (Source.CAPTION, Source.HEADER): 40, (Source.OWN_END,): 30}
_LISTS = 90
_SHORTLISTED_LABELS, _SHORTLISTED_LISTS = 3, 30  # for each that is taken
_LEAST_VOTES, _LEAST_ITEMS = 1.5, 3.0
_CLEAR_LIKENESS = 0.4  # an example that is less like the others loses weight
_REPEATED_LIST = 0.5  # the share of its names that better lists have


class Origin(IntEnum):
    LIST = auto()
    CLUSTER = auto()
    LABEL = auto()


class Proposals(NamedTuple):
    names: Matrix  # proposals by names: first the weights of the examples, and once extended the members' scores
    origins: Ints

    def where(self, wanted: Mask) -> Proposals:
        return Proposals(self.names[np.flatnonzero(wanted)], self.origins[wanted])


def propose(pool: Pool, labels: Labels, lists: Lists) -> Proposals:
    points, termhood = pool.points, pool.termhood
    parts = [(Origin.LIST, _listed(pool, lists))]
    parts += [(Origin.CLUSTER, each) for each in _clustered(points, termhood)]
    parts += [(Origin.LABEL, each) for each in _labelled(points, termhood, labels)]
    examples = stacked(each for _, each in parts)
    origins = np.concatenate([np.full(each.shape[0], origin) for origin, each in parts])
    return Proposals(examples, origins).where(row_sums(examples) > 0)


def _clustered(points: Floats, termhood: Floats) -> Iterator[Matrix]:
    for count in sorted({min(count, len(points) // _NAMES_PER_CLUSTER) for count in _CLUSTERS} - {0}):
        nearest = cluster(points, termhood**2, count)
        yield sparse.csr_array((termhood**2, (nearest, np.arange(len(points)))), (count, len(points)))


def _labelled(points: Floats, termhood: Floats, labels: Labels) -> Iterator[Matrix]:
    """Of the names with one label, those that are like the rest."""
    for sources, count in _LABELLED.items():
        votes = sparse.csr_array(reduce(add, [labels.votes[source] for source in sources]).T * termhood)
        mass = row_sums(votes)
        shortlist = top(mass * labels.priors * (mass >= _LEAST_VOTES), _SHORTLISTED_LABELS * count)
        votes = votes[shortlist]
        for _ in range(2):
            votes.data *= np.minimum(_likeness(points, votes) / _CLEAR_LIKENESS, 1) ** 2
        yield votes[top(row_sums(votes) * labels.priors[shortlist], count)]


def _likeness(points: Floats, examples: Matrix) -> Floats:
    """The cosine of each example and the other examples of its proposal."""
    sums = examples @ points
    owners = np.arange(len(sums)).repeat(np.diff(examples.indptr))
    products, own = np.einsum("ij,ij->i", points[examples.indices], sums[owners]), examples.data
    others = np.sqrt(np.maximum((sums**2).sum(axis=1)[owners] - 2 * own * products + own**2, 1e-6))
    return np.asarray(np.maximum(products - own, 0) / others)


def _listed(pool: Pool, lists: Lists) -> Matrix:
    """Long lists of like and familiar names, no two of which are much the same."""
    points, termhood = pool.points, pool.termhood
    items = sparse.csr_array(lists.items * termhood)
    mass = row_sums(items)
    shortlist = top(mass * lists.known * (mass > _LEAST_ITEMS), _SHORTLISTED_LISTS * _LISTS)
    items, mass = items[shortlist], mass[shortlist]
    own = items.power(2).sum(axis=1)
    likeness = np.maximum(((items @ points) ** 2).sum(axis=1) - own, 0) / (mass**2 - own)
    fame = items @ pool.fame / mass
    taken, chosen = np.zeros(len(points), bool), []
    for row in top(likeness**0.5 * np.log(mass) * fame * lists.known[shortlist], len(mass)).tolist():
        names = items.indices[items.indptr[row] : items.indptr[row + 1]]
        if taken[names].mean() < _REPEATED_LIST:
            taken[names] = True
            chosen.append(row)
    return items[np.array(chosen[:_LISTS], np.int64)]
