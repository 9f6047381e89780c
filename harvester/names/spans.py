"""Every likely span under a CRF with one label, and its exact posterior probability.

With one label, all that a path passes from one token to the next is whether a name is open. Forward-backward then
comes down to one number for each gap between tokens, the odds of that, which is several times faster.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, spread
from harvester.sequence.lattice import Lattice
from harvester.sequence.states import Scheme, States

STATES = States(["name"], Scheme.BILOU)
LONGEST_NAME = 20  # tokens, which in Chinese are characters
_WIDEST_SCORE = 16  # products of five such factors fit in single precision
_LONGEST_SEQUENCE = 4096  # a longer passage is cut, as the lattice takes one step for each place


class Spans(NamedTuple):
    starts: Ints
    lengths: Ints
    probabilities: Floats


def passage_lattice(is_break: Mask) -> Lattice:
    """Each sequence ends with its passage's break."""
    edges = np.append(0, np.flatnonzero(is_break) + 1)
    cuts, passages = spread(np.zeros_like(edges[1:]), -(-np.diff(edges) // _LONGEST_SEQUENCE))
    return Lattice(np.append(edges.take(passages) + cuts * _LONGEST_SEQUENCE, len(is_break)))


def likely_spans(lattice: Lattice, scores: Floats, is_break: Mask, least: float) -> Spans:
    """`scores` has a row for each of the `STATES`, and a column for each token."""
    odds = np.exp(np.clip(scores[1:] - scores[0], -_WIDEST_SCORE, _WIDEST_SCORE)) * ~is_break
    begin, inside, last, unit = odds.take(lattice.order, axis=1)
    closed = 1 + unit
    open_before, open_after = np.zeros_like(unit), np.zeros_like(unit)
    for before, here in lattice.steps:
        was_open = open_before[before]
        open_before[here] = (begin[before] + was_open * inside[before]) / (closed[before] + was_open * last[before])
    for before, here in reversed(lattice.steps):
        stays_open = open_after[here]
        open_after[before] = (last[here] + stays_open * inside[here]) / (closed[here] + stays_open * begin[here])
    total = closed + open_before * last + open_after * (begin + open_before * inside)
    alone, opens = (unit / total).take(lattice.rows), (begin * open_after / total).take(lattice.rows)
    closes = (last / (last + inside * open_after + np.float32(1e-30))).take(lattice.rows)

    starts = np.flatnonzero(alone >= least)
    found = [(starts, np.ones_like(starts), alone[starts])]
    starts, still_open = np.arange(len(opens)), opens
    for length in range(2, LONGEST_NAME + 1):
        kept = np.flatnonzero(still_open >= least)
        starts, still_open = starts[kept], still_open[kept]
        ending = still_open * closes.take(starts + length - 1)
        likely = np.flatnonzero(ending >= least)
        found.append((starts[likely], np.full(len(likely), length), ending[likely]))
        still_open = still_open - ending
    return Spans(*map(np.concatenate, zip(*found, strict=True)))
