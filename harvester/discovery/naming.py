"""What each class may be called."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy import sparse

from harvester.arrays import Floats, top
from harvester.discovery.labels import Labels
from harvester.discovery.matrices import Matrix, relative, row_sums
from harvester.discovery.pool import Pool
from harvester.discovery.sightings import Source
from harvester.sweep.features import NAME_DIMENSIONS
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

NO_LABEL = -1
_COVERAGE = 0.65  # its weight in a geometric mean with precision
_UNSEEN = 2.0  # names, imagined to have each label outside the class, and to be in each class without it
_MEANING_WEIGHT, _INSTANCES_WEIGHT = 0.7, 0.9
_OPTIONS = 5
_CLOSE_FIT, _NARROWER_FIT = 0.6, 0.3  # of the best label's
_POOR_FIT, _CHANCE_FIT = 0.035, 0.4  # a label must exceed the first, and the second shared among the members
_HEADED = 0.6  # of the members
_SAME_SPELLING = 92  # of 100


class Option(NamedTuple):
    text: str  # empty where the corpus has no word for the class
    fit: float
    label: int = NO_LABEL


_UNNAMED = Option("", fit=0.05)


class Naming(NamedTuple):
    options: list[Option]  # best first; the later ones are for when other classes have taken the first
    fits: Floats  # of every label


def name_classes(extents: Matrix, pool: Pool, labels: Labels) -> list[Naming]:
    members = sparse.csr_array(relative(extents) * pool.termhood)
    evidence = _evidence(members, pool, labels)
    fits = evidence * labels.priors * np.exp(_likeness(members, pool, labels))
    least_fits = _POOR_FIT + _CHANCE_FIT / row_sums(members)
    # Where prose says nothing, the header of a column that holds most of the class will do.
    headed = (members @ labels.votes[Source.HEADER]).toarray() / row_sums(members)[:, None] * (labels.priors > 0)
    fits = np.maximum(fits, (headed >= _HEADED) * least_fits[:, None] * (1 + headed * labels.priors))
    return [Naming(_options(own, least, labels), own) for own, least in zip(fits, least_fits, strict=True)]


def is_narrower(name: Option, other: Option) -> bool:
    """As "hard cheeses" is than "cheeses"."""
    return (
        bool(other.text)
        and name.text != other.text
        and (name.text.startswith(other.text) or name.text.endswith(other.text))
    )


def is_same(name: Option, other: Option) -> bool:
    """Allowing for regional spelling. Classes with no label do not share a name."""
    return bool(name.text) and fuzz.ratio(name.text, other.text, processor=str.casefold) >= _SAME_SPELLING


def _options(fits: Floats, least: float, labels: Labels) -> list[Option]:
    best = [Option(labels.texts[at], float(fits[at]), at) for at in top(fits * (fits >= least), _OPTIONS).tolist()]
    good = [
        each for each in best if each.fit >= best[0].fit * (_NARROWER_FIT if is_narrower(each, best[0]) else _CLOSE_FIT)
    ]
    return [*good, _UNNAMED]


def _evidence(members: Matrix, pool: Pool, labels: Labels) -> Floats:
    """Classes by labels: how far a label stands beside all the members, and beside no other names.

    The sources' roots are added, so a label that several of them agree on beats one that a single source repeats.
    """
    evidence = np.zeros((members.shape[0], len(labels)), np.float32)
    for source, votes in labels.votes.items():
        by_uses = (pool.termhood @ votes + _UNSEEN) ** (_COVERAGE - 1)
        evidence += np.sqrt(source.weight * by_uses * (members @ votes).toarray())
    return np.asarray(evidence**2 / 2 * (row_sums(members)[:, None] + _UNSEEN) ** -_COVERAGE)


def _likeness(members: Matrix, pool: Pool, labels: Labels) -> Floats:
    """Whether a label means much the same as the members, and whether its instances elsewhere are like them."""
    meanings = unit_rows(members @ pool.profiles.dense["meaning"].features[:, :NAME_DIMENSIONS])
    by_meaning = meanings @ load_vectors().embed(labels.texts, NAME_DIMENSIONS).T
    instances = (labels.votes[Source.RULE] + Source.ADJOINING.weight * labels.votes[Source.ADJOINING]).T.tocsr()
    counts = row_sums(instances)[:, None]
    typical = unit_rows(instances @ pool.points) * counts / (counts + _UNSEEN)
    return np.asarray(_MEANING_WEIGHT * by_meaning + _INSTANCES_WEIGHT * unit_rows(members @ pool.points) @ typical.T)
