"""The names among which classes are sought, and all that is known of them."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, mask_of, mix, top
from harvester.discovery.clusters import embed_names
from harvester.discovery.furniture import is_furniture
from harvester.discovery.terms import prominence_of, termhood_of
from harvester.index.lexicon.table import Lexicon
from harvester.sweep.candidates import Candidates
from harvester.sweep.profiles import Profiles
from harvester.sweep.weights import Encoders

_PROMINENT, _RANDOM = 20_000, 3_000  # names; the random ones stand for the rest when sizes are estimated
_SMALL = 300  # names, among which a label has one sense and likeness says little
_CLEAR_TERMHOOD = 0.5
FEWEST_MEMBERS = 3


class Pool:
    """Arrays have an entry for each name."""

    def __init__(self, lexicon: Lexicon, rows: Ints, names: Candidates, termhood: Floats, encoder: Encoders) -> None:
        self.lexicon, self.rows, self.names, self.termhood = lexicon, rows, names, termhood
        self.fame: Floats = np.log2(1 + np.sqrt(names.hits.astype(np.float32) * names.documents))
        self.is_small = len(rows) < _SMALL
        self.profiles = Profiles(lexicon.corpus, names, encoder)
        self.points = embed_names(self.profiles)

    def __len__(self) -> int:
        return len(self.rows)


def choose_pool(lexicon: Lexicon, encoder: Encoders) -> Pool | None:
    """The most prominent names and a sample of the others, less the site furniture. None if they are too few."""
    termhood = termhood_of(lexicon)
    prominent = np.sort(top(prominence_of(lexicon, termhood), _PROMINENT))
    rest = np.flatnonzero((termhood > _CLEAR_TERMHOOD) & ~mask_of(prominent, len(lexicon)))
    drawn = rest[np.argsort(mix(lexicon.keys[rest]))[:_RANDOM]]
    rows = np.append(prominent, drawn)
    stands_for = np.where(np.arange(len(rows)) < len(prominent), 1, len(rest) / max(len(drawn), 1))
    names = Candidates.from_lexicon(lexicon, rows, stands_for)
    kept = np.flatnonzero(~is_furniture(lexicon.corpus, names))
    if len(kept) < FEWEST_MEMBERS:
        return None
    return Pool(lexicon, rows[kept], names.take(kept), termhood[rows[kept]], encoder)
