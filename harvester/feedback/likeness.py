"""How far two rows are right or wrong for the same reason."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints
from harvester.feedback.basis import SIGNALS, VIEW_SCALE, Basis
from harvester.learning import logit

_TYPE_IN_PROFILE = 0.45  # a row's profile is its signals, and this much of its type
_FALLOFF = 1.3  # of likeness, with the squared distance between two profiles
_ODDS_IN_PROFILE = 0.25  # which is all of it where no sweep gave signals
_SOURCE_SLACK = 3  # rows; a source that found many says less of each


class Causes(NamedTuple):
    """The variance, in log odds, of the error that rows share for each reason."""

    profile: float  # the harvest judged them on the same grounds
    sources: float
    type: float
    meaning: float
    usage: float


class Likeness:
    def __init__(self, basis: Basis) -> None:
        self.views = {name: view.astype(np.float32) / VIEW_SCALE for name, view in basis.views.items()}
        self.sources = _source_matrix(basis)
        if SIGNALS in self.views:
            self._profiles = np.hstack([self.views.pop(SIGNALS), _TYPE_IN_PROFILE * self.views["type"]])
        else:
            self._profiles = (_ODDS_IN_PROFILE * logit(basis.confidence)[:, None]).astype(np.float32)

    def covariance(self, rows: Ints, others: Ints, causes: Causes) -> Floats:
        ours, theirs = self._profiles[rows], self._profiles[others]
        distances = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
        total = causes.profile * np.exp(-_FALLOFF * distances)
        total += causes.sources * (self.sources[rows] @ self.sources[others].T).toarray()
        for name, view in self.views.items():
            total += view[rows] @ (getattr(causes, name) * view[others].T)
        return np.asarray(total)


def _source_matrix(basis: Basis) -> sparse.csr_array:
    """A line of unit length for each row, over the sources that found it and another row."""
    found = ([basis.places[name] for name in source.names if name in basis.places] for source in basis.sources)
    shared = [rows for rows in found if len(rows) > 1]
    sizes = np.array(list(map(len, shared)), np.int64)
    rows = np.array([row for rows in shared for row in rows], np.int64)
    values = ((sizes + _SOURCE_SLACK) ** -0.25).repeat(sizes)
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    columns = np.arange(len(shared)).repeat(sizes)
    return sparse.csr_array((values.astype(np.float32), (rows, columns)), (len(basis.names), len(shared)))
