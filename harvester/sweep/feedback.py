"""What the sweep learns from the names that it is told about, and what it hands on for later marks."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, locate
from harvester.ranking.feedback import corrected_by
from harvester.sweep.class_model import ClassModel, Signals
from harvester.sweep.judgement import Judgement
from harvester.sweep.profiles import Profiles

_VARIANCE = 5.0  # in log odds, that likeness explains


def with_marks(model: ClassModel, judgement: Judgement, accepted: Ints) -> Judgement:
    """`accepted` are the candidates that the user marked so. Seeds say what the class is, and correct nothing."""
    marked = np.append(accepted, model.rejected)
    places, said = locate(judgement.rows, marked), np.isin(marked, accepted).astype(float)

    def likeness(chosen: Ints) -> Floats:
        return np.asarray(_VARIANCE * model.profiles.likeness(judgement.rows, judgement.rows[chosen]).clip(0) ** 2)

    return Judgement(judgement.rows, corrected_by(judgement.log_odds, places[places >= 0], said[places >= 0], likeness))


def views_of(profiles: Profiles, signals: Signals, keys: Keys) -> dict[str, Floats]:
    """A matrix for each view, and one of the signals that ordered the names. A name that was not judged has zeros."""
    places = locate(signals.rows, profiles.names.rows_of(keys))
    rows = signals.rows[places]
    views = {name: profiles.dense[name].features[rows] for name in ("type", "meaning", "usage")}
    views["signals"] = np.array([column[places] for column in signals.of_names.values()], np.float32).T
    np.nan_to_num(views["signals"], copy=False)
    for matrix in views.values():
        matrix[places < 0] = 0
    return views
