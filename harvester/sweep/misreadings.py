"""Turns down spans that look like members only because of the members, or the class's name, within them."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.sweep.class_model import ClassModel
from harvester.sweep.links import Links

_PROPER_CLASS = 0.8  # the share of members with a capital
_LEFT = 0.1  # of a misreading's probability


def without_misreadings(model: ClassModel, beliefs: Floats) -> Floats:
    profiles, count = model.profiles, len(beliefs)
    # Two readings of the same words cannot both be right.
    rivals = profiles.links["rivals"].tocoo()
    likelier = beliefs[rivals.col] > beliefs[rivals.row]
    taken = max_by(rivals.row, np.minimum(rivals.data, 1) * beliefs[rivals.col] * likelier, count)
    kept = np.minimum(beliefs, np.maximum(1 - taken, _LEFT * beliefs))

    def holds_likelier(links: Links) -> Floats:
        parts = links.tocoo()
        return sum_by(parts.row, beliefs[parts.col] > beliefs[parts.row], count) > 0

    # A piece of an enumeration: "Lyon, Nantes", or "Lyon and others".
    is_wrong = profiles.is_joined & (
        holds_likelier(profiles.links["opening"]) | holds_likelier(profiles.links["ending"])
    )
    # Where the members are proper names, "northern towns" is a subclass.
    capital = profiles.signals["form.last_capital"]
    if beliefs**2 @ capital > _PROPER_CLASS * (beliefs @ beliefs):
        is_wrong |= (model.ends_in_label > 0) & (profiles.signals["form.plural"] > 0.5) & (capital < 0.5)
    return np.asarray(np.where(is_wrong, _LEFT * kept, kept), np.float64)
