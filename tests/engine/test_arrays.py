"""The array idioms, against numpy's plain and slower ways."""

import numpy as np
import pytest

from harvester.arrays import HashTable, best_by, bisect, distinct, first_rows, mix, pick, sort_stably, tally

DRAW = np.random.default_rng(0)
KEYS = {
    "none": np.empty(0, np.int64),
    "few": DRAW.integers(-3, 3, 20),
    "small": DRAW.integers(-50, 50, 3000).astype(np.int32),
    "extreme": DRAW.choice(np.array([-(2**63), -1, 0, 2**63 - 1]), 3000),
    "hashes": mix(DRAW.integers(0, 900, 3000)),
    "hashes that differ in their last bits": mix(DRAW.integers(0, 9, 3000)) ^ DRAW.integers(0, 9, 3000, np.uint64),
}


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_grouping_agrees_with_numpy(keys):
    expected = np.unique_all(keys)
    assert np.array_equal(sort_stably(keys)[1], np.argsort(keys, kind="stable"))
    found = distinct(keys)
    assert all(map(np.array_equal, (*found, found.counts), expected))
    assert all(map(np.array_equal, tally(keys), (expected.values, expected.counts)))
    assert np.array_equal(first_rows(keys), np.sort(expected.indices))
    values = np.arange(len(keys)) % 7
    best = [max(np.flatnonzero(keys == key), key=values.__getitem__) for key in expected.values]
    assert best_by(keys, values).tolist() == best


@pytest.mark.parametrize("size", [0, 1, 500])
def test_a_hash_table_finds_only_what_it_holds(size):
    wanted = np.append(mix(np.arange(1000)), np.uint64(2**64 - 1))
    assert HashTable(wanted[:size]).rows_of(wanted).tolist() == [*range(size), *[-1] * (1001 - size)]


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("side", ["left", "right"])
def test_bisecting_agrees_with_numpy(keys, side):
    known, wanted = np.sort(keys[::2]), keys.reshape(-1, 2)
    assert np.array_equal(bisect(known, wanted, side), np.searchsorted(known, wanted, side))


@pytest.mark.parametrize("size", [2, 50])
def test_picking_gives_zero_for_a_missing_row(size):
    picked = pick(np.arange(1, size + 1, dtype=np.uint64), np.array([1, -1, 0]))
    assert (picked.tolist(), picked.dtype) == ([2, 0, 1], np.uint64)
