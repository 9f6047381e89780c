"""The widest classes, which the name detector tells apart by itself."""

from __future__ import annotations

import numpy as np

from harvester.discovery.naming import Option
from harvester.discovery.pool import Pool
from harvester.discovery.selection import Choice
from harvester.names.detector import KINDS

_PLURALS = {"person": "people", "place": "places", "organisation": "organisations"}
_LIKELY, _SURE = 0.6, 0.85
_FEWEST_SURE, _LEAST_SHARE = 30, 0.015  # of the pool; any corpus has a few names that are mistaken for each kind


def coarse_classes(pool: Pool) -> list[Choice]:
    classes = []
    for kind, plural in _PLURALS.items():
        chances = pool.names.kinds[:, KINDS.index(kind)]
        members, scores = np.flatnonzero(chances > _LIKELY), chances * pool.termhood
        if (scores > _SURE).sum() >= max(_FEWEST_SURE, _LEAST_SHARE * len(pool)):
            classes.append(Choice(Option(plural, fit=1.0), members, scores[members]))
    return classes
