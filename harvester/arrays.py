"""Small numpy idioms for ragged and keyed data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Index arrays come in several widths, and numpy's stubs cannot follow them through arithmetic.
Ints: TypeAlias = NDArray[Any]
Keys: TypeAlias = NDArray[Any]  # uint64 hashes
Floats: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]

_FEW = 256  # rows, for which numpy's own stable sort is the quickest


def offsets_of(counts: Ints) -> Ints:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index of each range, and the range that it came from."""
    counts = counts.astype(np.int64, copy=False)
    owners = np.arange(len(counts)).repeat(counts)
    indexes = (starts - counts.cumsum() + counts).take(owners)
    indexes += np.arange(len(owners))
    return indexes, owners


def run_starts(*columns: Ints) -> Mask:
    """True at the first row of each run of equal rows."""
    first = np.ones(len(columns[0]), bool)
    np.not_equal(columns[0][1:], columns[0][:-1], out=first[1:])
    for column in columns[1:]:
        first[1:] |= column[1:] != column[:-1]
    return first


def run_lengths(opens: Ints, size: int) -> Ints:
    """From the row at which each run starts, and the number of rows."""
    lengths = np.empty_like(opens)
    lengths[:-1], lengths[-1:] = opens[1:], size
    lengths -= opens
    return lengths


def rank_in_run(owners: Ints) -> Ints:
    """Each row's place within its run of equal owners."""
    rows = np.arange(len(owners))
    return np.asarray(rows - np.maximum.accumulate(np.where(run_starts(owners), rows, 0)))


def sort_stably(keys: Keys) -> tuple[Keys, Ints]:
    """Whole numbers in order, and the rows that they came from. Equal ones keep their order.

    numpy sorts values several times faster than it sorts rows, so each row rides in the low bits of its key.
    """
    if len(keys) < _FEW:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    row_bits, low, high = (len(keys) - 1).bit_length(), keys.min(), keys.max()
    lost_bits = max((int(high) - int(low)).bit_length() + row_bits - 64, 0)
    packed = np.subtract(keys, low, dtype=np.uint64, casting="unsafe")
    packed >>= np.uint64(lost_bits)
    packed <<= np.uint64(row_bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << row_bits) - 1)
    order = packed.view(np.int64)
    ordered = keys.take(order)
    if lost_bits and (ordered[1:] < ordered[:-1]).any():  # two keys differed only in the lost bits
        mended = np.argsort(ordered, kind="stable")
        return ordered[mended], order[mended]
    return ordered, order


class Distinct(NamedTuple):
    keys: Keys  # in order
    firsts: Ints  # the first row that has each
    numbers: Ints  # for each row, which of them it has

    @property
    def counts(self) -> Ints:
        return np.bincount(self.numbers)


def distinct(keys: Keys) -> Distinct:
    """As `np.unique` with its index and inverse, for whole numbers."""
    ordered, order = sort_stably(keys)
    opens = np.flatnonzero(run_starts(ordered))
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = np.arange(len(opens)).repeat(run_lengths(opens, len(keys)))
    return Distinct(ordered.take(opens), order.take(opens), numbers)


def first_rows(keys: Keys) -> Ints:
    """The rows whose key no earlier row has, in order."""
    ordered, order = sort_stably(keys)
    return np.sort(order[run_starts(ordered)])


def tally(keys: Keys) -> tuple[Keys, Ints]:
    """Each distinct key in order, and its count."""
    ordered = np.sort(keys)
    opens = np.flatnonzero(run_starts(ordered))
    return ordered.take(opens), run_lengths(opens, len(keys))


def sorted_set(*keys: Keys) -> Keys:
    ordered = np.sort(np.concatenate(keys))
    return np.asarray(ordered[run_starts(ordered)])


def mask_of(rows: Ints | list[int], size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask


def take_rows(columns: Iterable[Ints], rows: Ints) -> list[Ints]:
    """The same rows of several columns, given by number or by a mask."""
    numbers = rows.nonzero()[0] if rows.dtype == bool else rows
    return [column.take(numbers) for column in columns]


def bisect(sorted_keys: Keys, wanted: Keys, side: Literal["left", "right"] = "left") -> Ints:
    """As `searchsorted`. Many keys are sought in their own order, which saves most of the trips to memory."""
    if np.size(wanted) < _FEW or len(sorted_keys) < _FEW:
        return np.asarray(np.searchsorted(sorted_keys, wanted, side))
    order = wanted.argsort(axis=None)
    places = np.empty(wanted.size, np.intp)
    places[order] = sorted_keys.searchsorted(wanted.take(order), side)
    return places.reshape(wanted.shape)


def locate(sorted_keys: Keys, wanted: Keys) -> Ints:
    """The index of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(np.shape(wanted), -1)
    at = np.minimum(bisect(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == wanted, at, -1)


def directory_of(sorted_hashes: Keys, spare_bits: int = 0) -> Ints:
    """Where each value of the leading bits starts. With it, a look-up costs a step or two instead of a bisection."""
    bits = max(len(sorted_hashes).bit_length(), 1) + spare_bits
    leading = (sorted_hashes >> np.uint64(64 - bits)).view(np.int64)
    steps = np.diff(leading, prepend=-1, append=(1 << bits) - 1)
    return np.arange(len(steps), dtype=np.int32).repeat(steps)


def seek(sorted_hashes: Keys, directory: Ints, wanted: Keys) -> Ints:
    """Like `searchsorted`, for hashes that end in the largest possible value."""
    at = directory.take((wanted >> np.uint64(65 - len(directory).bit_length())).view(np.int64)).astype(np.int64)
    behind = (sorted_hashes.take(at) < wanted).nonzero()[0]
    while len(behind):
        at[behind] = further = at.take(behind) + 1
        behind = behind[sorted_hashes.take(further) < wanted.take(behind)]
    return np.asarray(at)


class HashTable:
    """Finds many hashes among a few thousand distinct ones."""

    def __init__(self, hashes: Keys) -> None:
        order = np.argsort(hashes)
        self._rows, self._sorted = np.append(order, -1), with_sentinel(hashes[order])
        self._directory = directory_of(self._sorted, spare_bits=3)

    def rows_of(self, wanted: Keys) -> Ints:
        """Each one's row, or -1."""
        at = seek(self._sorted, self._directory, wanted)
        return np.where(self._sorted.take(at) == wanted, self._rows.take(at), -1)


def with_sentinel(sorted_hashes: Keys) -> Keys:
    return np.append(sorted_hashes, np.uint64(2**64 - 1))


def pick(values: Floats, rows: Ints) -> Floats:
    """`values[rows]`, with zero where the row is -1."""
    if len(values) > np.size(rows):
        return np.where(rows < 0, values.dtype.type(0), values[rows])
    return np.concatenate([values, np.zeros(1, values.dtype)]).take(rows)


def sum_by(owners: Ints, values: Floats | None, size: int) -> Floats:
    return np.bincount(owners, values, size).astype(np.float64, copy=False)


def max_by(owners: Ints, values: Floats, size: int, floor: float = 0.0) -> Floats:
    best = np.full(size, floor, values.dtype)
    np.maximum.at(best, owners, values)
    return best


def best_by(owners: Ints, values: Floats) -> Ints:
    """The row of each owner's largest value, in order of owner. The first of equals wins."""
    ordered, order = sort_stably(owners)
    opens, values = np.flatnonzero(run_starts(ordered)), values.take(order)
    best = np.flatnonzero(values == np.maximum.reduceat(values, opens).repeat(run_lengths(opens, len(values))))
    return order.take(best[run_starts(ordered.take(best))])


def top(values: Floats, count: int) -> Ints:
    """The rows of the largest positive values, largest first. The first of equals wins."""
    rows = np.flatnonzero(values > 0)
    if len(rows) > count:
        rows = rows[values[rows] >= np.partition(values[rows], -count)[-count]]
    return np.asarray(rows[np.argsort(-values[rows], kind="stable")[:count]])


def mix(keys: Keys) -> Keys:
    """Scramble 64-bit values, so that any of their bits can serve as a random number."""
    mixed = keys.astype(np.uint64, copy=False) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    mixed ^= mixed >> np.uint64(29)
    return mixed


def order_by(owners: Ints, keys: Keys) -> Ints:
    """Sort by owner, then by key. For keys that are hashes; several times faster than lexsort."""
    owner_bits = np.uint64(max(int(owners.max(initial=0)).bit_length(), 1))
    return np.argsort(owners.astype(np.uint64) << (np.uint64(64) - owner_bits) | keys >> owner_bits)


def pair_keys(major: Ints, minor: Ints) -> Ints:
    """One number for each pair of counts or rows, which sorts as the pair does. Only those of one call compare."""
    return np.asarray(major.astype(np.int64) * _span(minor) + minor)


def tally_pairs(major: Ints, minor: Ints) -> tuple[Ints, Ints, Ints]:
    """Each distinct pair in order, as two columns, and its count."""
    pairs, counts = tally(pair_keys(major, minor))
    return *np.divmod(pairs, _span(minor)), counts


def _span(values: Ints) -> int:
    return int(values.max(initial=0)) + 1


def leading_bits(hashes: Keys, bits: int) -> Ints:
    """Shorter hashes, which leave room to be paired with a row."""
    return np.asarray((hashes >> np.uint64(64 - bits)).view(np.int64))


def with_tiebreak(hashes: Keys, fractions: Floats) -> Keys:
    """Hashes for `order_by`, among equals of which the largest fraction, from 0 to 1, comes first."""
    half = np.uint64(32)
    return np.asarray(hashes >> half << half | ((1 - fractions) * 255).astype(np.uint64) << np.uint64(24))
