"""Carries the verdict on a large class's well known names over to the rare ones that end in the same word.

If nearly every "... Ltd" that the corpus says much about is a member, so is one that it names in passing.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats
from harvester.sweep.profiles import Profiles

_WHOLE_NAME = 0.5  # the detector's confidence
_WELL_KNOWN, _FEWEST_KNOWN = 3, 20  # hits of a name; such names with one ending
_NEARLY_ALL = 0.7


def with_shared_endings(profiles: Profiles, beliefs: Floats, boundary: float) -> Floats:
    """Those names are raised to just above the `boundary` at which rows are accepted, and keep their order."""
    names, endings = profiles.names, profiles.edges.at("last")
    is_whole = (names.confidence > _WHOLE_NAME) & (names.lengths > 1)
    is_known, is_accepted = is_whole & (names.hits >= _WELL_KNOWN), beliefs >= boundary
    known, accepted = (endings.T @ mask.astype(np.float32) for mask in (is_known, is_known & is_accepted))
    is_telling = (known >= _FEWEST_KNOWN) & (accepted >= _NEARLY_ALL * known)
    is_raised = is_whole & ~is_accepted & (beliefs > 0) & (endings @ is_telling.astype(np.float32) > 0)
    return np.where(is_raised, boundary + (1 - boundary) * beliefs**2, beliefs)
