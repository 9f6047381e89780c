"""Which class is part of which."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, offsets_of
from harvester.discovery.naming import NO_LABEL
from harvester.discovery.selection import Choice

_HELD = 0.6  # the share of a class that its parent holds
_LARGER = 1.3
_FAIR_FIT = 0.2  # of the parent's label to the child, against that of the child's own


def find_parents(classes: Sequence[Choice], fits: Floats, name_count: int) -> list[int | None]:
    """Each one's parent is the smallest class that is clearly larger, holds most of it, and has a name that suits it.

    `fits` has a row for each proposal that has labels. Those after them are the coarse classes, which suit any part.
    """
    counts = np.array([len(each.members) for each in classes])
    entries = np.concatenate([each.scores for each in classes]), np.concatenate([each.members for each in classes])
    scores = sparse.csr_array((*entries, offsets_of(counts)), (len(classes), name_count))
    held = (scores @ scores.sign().T).toarray() / scores.sum(axis=1)[:, None]

    def suits(wider: Choice, part: Choice) -> bool:
        if wider.proposal >= len(fits) or part.proposal >= len(fits):
            return wider.proposal >= len(fits) > part.proposal
        label = wider.name.label
        is_narrowed = label != NO_LABEL and wider.name.fit < fits[wider.proposal, label]
        return label != NO_LABEL and not is_narrowed and fits[part.proposal, label] >= _FAIR_FIT * part.name.fit

    parents = []
    for number, part in enumerate(classes):
        wider = np.flatnonzero((held[number] >= _HELD) & (counts > _LARGER * counts[number])).tolist()
        parents.append(min((at for at in wider if suits(classes[at], part)), key=counts.item, default=None))
    return parents
