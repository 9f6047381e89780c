"""The widest classes, which the name detector tells apart by itself."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats
from harvester.discovery.matrices import Matrix
from harvester.discovery.pool import Pool
from harvester.names.detector import KINDS

_PLURALS = {"person": "people", "place": "places", "organisation": "organisations"}
_LIKELY, _SURE = 0.6, 0.85
_FEWEST_SURE, _LEAST_SHARE = 30, 0.015  # of the pool; any corpus has a few names that are mistaken for each kind


def coarse_classes(pool: Pool) -> tuple[list[str], Matrix]:
    """Their names and members."""
    scores = pool.names.kinds[:, [KINDS.index(kind) for kind in _PLURALS]].T
    sure = ((scores * pool.termhood) > _SURE).sum(axis=1)
    held = np.flatnonzero(sure >= max(_FEWEST_SURE, _LEAST_SHARE * len(pool)))
    members: Floats = ((scores > _LIKELY) * scores * pool.termhood)[held]
    names = list(_PLURALS.values())
    return [names[kind] for kind in held], sparse.csr_array(members)
