"""Which class is part of which."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from harvester.arrays import offsets_of
from harvester.discovery.labels import Labels
from harvester.discovery.matrices import row_sums
from harvester.discovery.naming import NO_LABEL, is_narrower
from harvester.discovery.selection import Choice
from harvester.discovery.sightings import Source

_HELD = 0.55  # the share of a class that its parent holds
_LARGER = 1.3
_FEWEST_STATEMENTS = 1.0
_FAIR_SHARE = 0.3  # of those with the label that the part's members are given most
_AS_OFTEN = 0.6  # the least rate at which a part's members are given the parent's label, against the parent's own


def find_parents(classes: Sequence[Choice], labels: Labels) -> list[int | None]:
    """Each one's parent: the smallest class that is clearly larger, holds most of it, and whose name suits it."""
    stated = labels.votes[Source.RULE]
    counts = np.array([len(each.members) for each in classes])
    entries = np.concatenate([each.scores for each in classes]), np.concatenate([each.members for each in classes])
    scores = sparse.csr_array((*entries, offsets_of(counts)), (len(classes), stated.shape[0]))
    held = (scores @ scores.sign().T).toarray() / row_sums(scores)[:, None]
    statements = (scores @ stated).toarray()
    rates = statements / row_sums(scores)[:, None]

    def suits(wider: int, part: int) -> bool:
        name = classes[wider].name
        if name.label == NO_LABEL:
            return bool(name.text)  # a coarse class, such as people
        is_said = statements[part, name.label] >= max(_FEWEST_STATEMENTS, _FAIR_SHARE * statements[part].max())
        is_usual = rates[part, name.label] >= _AS_OFTEN * rates[wider, name.label]
        return bool(is_said and is_usual) or is_narrower(classes[part].name, name)

    def parent_of(part: int) -> int | None:
        larger = np.flatnonzero((held[part] >= _HELD) & (counts > _LARGER * counts[part])).tolist()
        return min((wider for wider in larger if suits(wider, part)), key=counts.item, default=None)

    return [parent_of(part) for part in range(len(classes))]
