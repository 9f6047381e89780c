"""How each candidate stands to the class's name: in meaning, in its own words, and in the words nearby."""

from __future__ import annotations

from functools import cache

import numpy as np

from harvester.arrays import Floats
from harvester.sweep.core import Core
from harvester.sweep.features import END_DIMENSIONS, NAME_DIMENSIONS, NEARBY_DIMENSIONS, SIDE_DIMENSIONS
from harvester.sweep.profiles import Profiles
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

_PARTS = {
    "meaning": {"name": NAME_DIMENSIONS, "end": END_DIMENSIONS},
    "usage": {"nearby": NEARBY_DIMENSIONS, "left": SIDE_DIMENSIONS, "right": SIDE_DIMENSIONS},
}
_COMMON_PIECES = 2000
_RATE_UNIT = 100_000  # tokens
# General words for each of the detector's kinds. The vectors carry their sense over to other words and languages.
_KIND_WORDS = (
    "person people man woman leader worker player writer",
    "place region town area river building site land",
    "organisation institution firm group association agency club",
    "thing object substance product work concept tool condition",
)


def label_signals(core: Core, profiles: Profiles) -> dict[str, Floats]:
    """All are zero for a class with no name."""
    vector = load_vectors().embed([core.label], NAME_DIMENSIONS)[0]
    signals: dict[str, Floats] = {}
    for view, parts in _PARTS.items():
        # The label's vector in the place of each part in turn.
        probes = np.zeros((sum(parts.values()), len(parts)), np.float32)
        for number, (start, size) in enumerate(zip(np.cumsum([0, *parts.values()]), parts.values(), strict=False)):
            probes[start : start + size, number] = vector[:size]
        likeness = profiles.standardised(profiles.dense[view].features @ probes)
        signals |= {f"label.{part}": column for part, column in zip(parts, likeness.T, strict=True)}
    kinds = profiles.names.kinds
    signals["label.kind"] = (kinds - profiles.background @ kinds / profiles.background.sum()) @ (
        kind_vectors() @ vector
    )
    signals["label.fit"] = profiles.fitness(vector)
    # A league is much like a team, but more like a league.
    signals["label.lead"] = (signals["label.fit"] - profiles.rival_fitness) * vector.any()
    signals["label.rivals"] = profiles.rival_fitness
    usual = profiles.background @ signals["label.fit"] / profiles.background.sum()
    signals["label.better_fit"] = profiles.standardised((signals["label.fit"] - usual)[:, None])[:, 0]
    head = np.array([core.head] if core.head else [], np.uint64)
    for place in ("inside", "last", "left", "right"):
        signals[f"label.head_{place}"] = profiles.edges.holds(place, head)
    signals["label.head_nearby"] = profiles.sparse["nearby"].holds(head)
    signals["label.modifier_nearby"] = profiles.sparse["nearby"].holds(np.array(core.modifiers, np.uint64))
    signals["label.itself"] = signals["label.head_last"] * (profiles.names.lengths <= 1 + len(core.modifiers))
    return signals


def label_measures(core: Core, profiles: Profiles) -> dict[str, float]:
    """How general a word the class's name is, in the language and in the corpus."""
    vectors, tokens = load_vectors(), profiles.corpus.size("tokens")
    pieces = vectors.trie.split([core.label])[1]  # they are numbered from the commonest
    whole, head = core.label_hits
    return {
        "label.general": float((kind_vectors() @ vectors.embed([core.label], NAME_DIMENSIONS)[0]).max()),
        "label.rarity": float(np.log1p(np.median(pieces) / _COMMON_PIECES)) if len(pieces) else 0.0,
        "label.hits": float(np.log1p(whole)),
        "label.rate": float(np.log1p(whole / tokens * _RATE_UNIT)),
        "label.head_rate": float(np.log1p(head / tokens * _RATE_UNIT)),
    }


@cache
def kind_vectors() -> Floats:
    means = np.array([load_vectors().embed(words.split(), NAME_DIMENSIONS).mean(axis=0) for words in _KIND_WORDS])
    return unit_rows(means - means.mean(axis=0))
