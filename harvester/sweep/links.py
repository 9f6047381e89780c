"""Ties between names: one holds another, two are readings of the same words, or they stand side by side.

Each is a matrix whose product with the names' probabilities tells every name what is believed of its partners.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Mask, best_by, sort_stably, spread, sum_by
from harvester.sweep.windows import REACH, Windows
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import name_keys, row_keys, span_keys

Links: TypeAlias = "sparse.csr_array[np.float32]"

_LONGEST_PARTNER = 6  # tokens
_LONGEST_GAP = 4  # tokens between the items of an enumeration, as in `", and "`
_LARGEST_GROUP = 12


def nesting(windows: Windows) -> dict[str, Links]:
    """The names that open, end and lie within each name, and the longer names that account for its occurrences."""
    names = windows.names
    sizes, longer = spread(np.ones(len(names), np.int64), np.minimum(names.lengths - 1, _LONGEST_PARTNER))
    offsets, at = spread(np.zeros(len(sizes), np.int64), names.lengths[longer] - sizes + 1)
    sizes, longer = sizes[at], longer[at]
    starts = windows.own_firsts[longer] + offsets
    keys = span_keys(windows.own_words, starts, sizes)
    shorter = names.rows_of(name_keys(keys, windows.own_traits.take(starts + sizes - 1)))
    opens, ends, known = offsets == 0, offsets + sizes == names.lengths[longer], shorter >= 0
    explained = np.minimum(names.hits[longer] / np.maximum(names.hits[shorter], 1), 1)
    covered = sizes / names.lengths[longer]

    def links(rows: Ints, partners: Ints, weights: Floats, where: Mask) -> Links:
        return _matrix(rows[known & where], partners[known & where], weights[known & where], len(names))

    return {
        "opening": links(longer, shorter, covered, opens),
        "ending": links(longer, shorter, covered, ends),
        "opened": links(shorter, longer, explained, opens),
        "ended": links(shorter, longer, explained, ends),
        "enclosed": links(shorter, longer, explained, ~opens & ~ends),
        "shortened": links(shorter, longer, np.ones(len(longer)), opens | ends),
    }


def overlaps(windows: Windows) -> tuple[Links, Ints]:
    """The rival readings of each name's mentions, and a group for each name that holds its closest rivals."""
    names = windows.names
    starts, order = sort_stably(names.starts)
    following = np.arange(1, len(starts) + 1)
    later, earlier = spread(following, np.searchsorted(starts, names.ends[order]) - following)
    ones, others = order[np.append(earlier, later)], order[np.append(later, earlier)]
    ones, others = (each[names.owners[ones] != names.owners[others]] for each in (ones, others))
    rivals = _matrix(names.owners[ones], names.owners[others], windows.shares[ones], len(names))

    # Each name joins the likeliest reading of its first mention. Ties are broken by row, which no layout changes.
    is_first = ones == names.firsts[names.owners[ones]]
    rows, readings = (
        np.append(np.arange(len(names)), names.owners[ones[is_first]]),
        np.append(names.firsts, others[is_first]),
    )
    strength = names.probabilities[readings] - names.owners[readings] * 1e-12
    groups = names.owners[readings[best_by(rows, strength)]]
    return rivals, np.where(
        np.bincount(groups).take(groups) > _LARGEST_GROUP, np.arange(len(names)) + len(names), groups
    )


def neighbours(windows: Windows) -> dict[str, Links]:
    """The names next to each in an enumeration, and those that stand in brackets after it or it after them."""
    # For each mention and side, the tokens that may make a gap, in order of distance.
    tokens = windows.traits.reshape(-1, 2, REACH).transpose(2, 0, 1)[:_LONGEST_GAP].copy()
    between = np.logical_and.accumulate(has(tokens, t.SEPARATOR | t.CONJUNCTION | t.QUOTE | t.ARTICLE))
    joined = (between & has(tokens, t.SEPARATOR | t.CONJUNCTION)).any(axis=0)
    return {
        "peers": _beyond(windows, between.sum(axis=0) * joined),
        "brackets": _beyond(windows, has(tokens[0], t.OPENING).astype(np.int64)),
    }


def _beyond(windows: Windows, gaps: Ints) -> Links:
    """Ties to the names that stand beyond a gap on either side, shared by confidence among their rival readings."""
    names = windows.names
    mentions, sides = np.nonzero(gaps)
    nearest = (mentions * 2 + sides) * REACH + gaps[mentions, sides]
    cells = nearest[:, None] + np.arange(_LONGEST_PARTNER)  # from the gap outwards
    words, traits, is_right = windows.words.take(cells), windows.traits.take(cells), sides == 1
    keys = np.empty(cells.shape, np.uint64)
    for last in range(_LONGEST_PARTNER):
        onwards, backwards = row_keys(words[:, : last + 1]), row_keys(words[:, last::-1])
        keys[:, last] = np.where(is_right, name_keys(onwards, traits[:, last]), name_keys(backwards, traits[:, 0]))
    partners = names.rows_of(keys.ravel())
    places, sizes = np.divmod(np.arange(len(partners)), _LONGEST_PARTNER)
    mentions, sizes = mentions.take(places), sizes + 1
    known = (partners >= 0) & (partners != names.owners[mentions])
    mentions, partners, places = mentions[known], partners[known], places[known]
    weights = (names.confidence[partners] + 0.02) * sizes[known]
    weights = weights / (sum_by(places, weights, 0).take(places) + 0.1) * windows.shares[mentions]
    return _matrix(names.owners[mentions], partners, weights, len(names))


def _matrix(rows: Ints, partners: Ints, weights: Floats, size: int) -> Links:
    """Summed in double precision, so that the order of the documents leaves no trace."""
    return sparse.csr_array((weights.astype(np.float64), (rows, partners)), (size, size)).astype(np.float32)
