"""The words round each name's mentions, and at its own ends, as rows of a sparse matrix."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, mix, run_starts, sum_by
from harvester.index.corpus import Corpus

# Each kind of feature has its own range of columns.
FEATURES = ("left word", "right word", "left pair", "right pair", "both sides", "first word", "last word")
FEATURE_BITS = 18
COLUMNS = len(FEATURES) << FEATURE_BITS
_COLUMN_BITS, _WEIGHT_BITS = COLUMNS.bit_length(), 8


def context_columns(corpus: Corpus, starts: Ints, ends: Ints) -> Ints:
    """For each span, the column of each of its `FEATURES`. The edge of a passage counts as a word."""
    size = corpus.size("tokens")
    # The corpus ends in a break, so wrapping round is harmless.
    places = (starts - 2) % size, (starts - 1) % size, starts, ends - 1, ends, (ends + 1) % size
    far_left, left, first, last, right, far_right = corpus.words(np.column_stack(places)).T
    pairs = mix(left) + far_left * (left != 0), mix(right) + far_right * (right != 0), mix(left) + right
    hashes = mix(np.column_stack([left, right, *pairs, first, last])) >> np.uint64(64 - FEATURE_BITS)
    return np.asarray(hashes.view(np.int64) + (np.arange(len(FEATURES)) << FEATURE_BITS))


def context_rows(columns: Ints, owners: Ints, probabilities: Ints) -> tuple[Ints, Ints, Floats]:
    """From mentions in order of name: how many columns each name has, which, and their values.

    A value is the root of the feature's share of the mentions, so each kind adds 1 to a row's squared length.
    """
    packed = np.sort((owners[:, None] << _COLUMN_BITS | columns) << _WEIGHT_BITS | probabilities[:, None], axis=None)
    cells = packed >> _WEIGHT_BITS
    opens = np.flatnonzero(run_starts(cells))
    sums, cells = np.add.reduceat(packed & (1 << _WEIGHT_BITS) - 1, opens), cells.take(opens)
    names = cells >> _COLUMN_BITS
    shares = sums / sum_by(owners, probabilities, 0).take(names)
    return np.bincount(names), (cells & (1 << _COLUMN_BITS) - 1).astype(np.int32), np.sqrt(shares, dtype=np.float32)
