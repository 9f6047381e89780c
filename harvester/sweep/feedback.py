"""Lets the user's marks correct the sweep, for the names that are written and used as the marked ones are."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, locate
from harvester.ranking.feedback import corrected_by
from harvester.sweep.class_model import ClassModel
from harvester.sweep.judgement import Judgement

_VARIANCE = 5.0  # in log odds, that likeness explains


def with_marks(model: ClassModel, judgement: Judgement, accepted: Ints) -> Judgement:
    """`accepted` are the candidates that the user marked so. Seeds say what the class is, and correct nothing."""
    marked = np.append(accepted, model.rejected)
    places, said = locate(judgement.rows, marked), np.isin(marked, accepted).astype(float)

    def likeness(chosen: Ints) -> Floats:
        return np.asarray(_VARIANCE * model.profiles.likeness(judgement.rows, judgement.rows[chosen]).clip(0) ** 2)

    return Judgement(judgement.rows, corrected_by(judgement.log_odds, places[places >= 0], said[places >= 0], likeness))
