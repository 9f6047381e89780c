"""Which words a class keeps inside its names and which it leaves outside, as "Ltd" and "Mr"."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, distinct
from harvester.sweep.windows import LEFT, RIGHT, Windows

_PRIOR_SIGHTINGS = 0.5


class Edges:
    def __init__(self, windows: Windows) -> None:
        rows, own = np.arange(len(windows.names)), windows.own_words
        # The word at each place, for each name or each of its mentions.
        places = {
            "first": (rows, own[windows.own_firsts], np.ones(len(rows))),
            "last": (rows, own[windows.own_lasts], np.ones(len(rows))),
            "inside": (windows.own_owners, own, np.ones(len(own))),
            "left": (windows.names.owners, windows.words[:, LEFT], windows.shares),
            "right": (windows.names.owners, windows.words[:, RIGHT], windows.shares),
        }
        words = distinct(np.concatenate([each for _, each, _ in places.values()]))
        columns = np.split(words.numbers, np.cumsum([len(each) for _, each, _ in places.values()])[:-1])
        self._words = words.keys
        self._at = {
            place: sparse.csr_array((weights.astype(np.float32), (owners, numbers)), (len(rows), len(words.keys)))
            for (place, (owners, _, weights)), numbers in zip(places.items(), columns, strict=True)
        }

    def at(self, place: str) -> sparse.csr_array[np.float32]:
        """Names by the words that they have there."""
        return self._at[place]

    def holds(self, place: str, words: Keys) -> Floats:
        """How often each name has one of these words at a place."""
        return np.asarray(self._at[place] @ np.isin(self._words, words).astype(np.float32))

    def signals(self, members: Ints, weights: Floats, rows: Ints) -> dict[str, Floats]:
        """For some rows: how often members hold the words that stand outside each, and leave out those at its ends."""
        counts = {place: np.asarray(matrix[members].T @ weights) for place, matrix in self._at.items()}
        signals = {}
        for outer, inner in (("left", "first"), ("right", "last")):
            total = counts["inside"] + counts[outer] + _PRIOR_SIGHTINGS
            outside, ending = self._at[outer][rows], self._at[inner][rows]
            signals[f"edge.{outer}_held"] = outside @ (counts["inside"] / total)
            signals[f"edge.{outer}_ends"] = outside @ (counts[inner] / total)
            signals[f"edge.{inner}_left_out"] = ending @ (counts[outer] / total)
            signals[f"edge.{inner}_within"] = ending @ ((counts["inside"] - counts[inner]) / total)
        return {name: np.asarray(values) for name, values in signals.items()}
