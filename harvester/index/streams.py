"""Edits columns a block at a time on their way to disk. A large one is then never copied in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harvester.arrays import Ints, Mask, offsets_of, spread

_BLOCK = 1 << 16  # rows, to stay in the cache
_PAGE_BITS = 10


@dataclass(frozen=True, slots=True)
class Stream:
    """A column that can be read once."""

    dtype: np.dtype[np.generic]
    size: int
    blocks: Iterator[Ints]

    @classmethod
    def of(cls, column: Ints) -> Stream:
        return cls(column.dtype, len(column), (column[at : at + _BLOCK] for at in range(0, len(column), _BLOCK)))

    @classmethod
    def awaited(cls, dtype: type[np.generic], size: int, wait: Callable[[], Ints]) -> Stream:
        """A column that is still being worked out, and is waited for only when it is read."""

        def blocks() -> Iterator[Ints]:
            yield wait()

        return cls(np.dtype(dtype), size, blocks())

    def map(self, convert: Callable[[Ints], Ints]) -> Stream:
        return replace(self, blocks=(convert(block).astype(self.dtype, copy=False) for block in self.blocks))

    def insert(self, places: Ints, values: Ints) -> Stream:
        """As `np.insert`, for places in order."""

        def blocks() -> Iterator[Ints]:
            start = done = 0
            for block in self.blocks:
                end = int(places.searchsorted(start + len(block)))
                yield np.insert(block, places[done:end] - start, values[done:end]) if end > done else block
                start, done = start + len(block), end
            yield values[done:].astype(self.dtype)

        return Stream(self.dtype, self.size + len(values), blocks())

    def where(self, test: Callable[[Ints], Mask]) -> Ints:
        """The rows that pass."""
        found, start = [np.empty(0, np.int64)], 0
        for block in self.blocks:
            found.append(np.flatnonzero(test(block)) + start)
            start += len(block)
        return np.concatenate(found)

    def collect(self) -> Ints:
        column, filled = np.empty(self.size, self.dtype), 0
        for block in self.blocks:
            column[filled : filled + len(block)] = block
            filled += len(block)
        return column


class Cuts:
    """The ranges of rows that are taken out of a table. They are in order, and do not overlap."""

    def __init__(self, starts: Ints, ends: Ints, size: int) -> None:
        is_real = ends > starts
        self.starts, self.ends, self._size = starts[is_real].astype(np.int64), ends[is_real].astype(np.int64), size
        self._totals, self._last_ends = offsets_of(self.ends - self.starts), np.append(0, self.ends)

    @classmethod
    def of_rows(cls, rows: Ints, size: int) -> Cuts:
        return cls(rows, rows + 1, size)

    def within(self, offsets: Ints) -> Cuts:
        """The same cuts in a table of parts, given where each row's parts start and where the last end."""
        return Cuts(offsets.take(self.starts), offsets.take(self.ends), int(offsets[-1]))

    def among(self, pointers: Ints) -> Cuts:
        """The same cuts in a table whose rows point into this one, in order."""
        starts, ends = (pointers.searchsorted(edges.astype(pointers.dtype)) for edges in (self.starts, self.ends))
        return Cuts(starts, ends, len(pointers))

    def drop(self, column: Ints) -> Stream:
        def blocks() -> Iterator[Ints]:
            for start in range(0, len(column), _BLOCK):
                block, end = column[start : start + _BLOCK], start + _BLOCK
                own = slice(self.ends.searchsorted(start, "right"), self.starts.searchsorted(end))
                firsts, lasts = np.maximum(self.starts[own], start), np.minimum(self.ends[own], end)
                if not len(firsts):
                    yield block
                elif (lasts - firsts).sum() < len(block):
                    kept = np.ones(len(block), bool)
                    kept[spread(firsts - start, lasts - firsts)[0]] = False
                    yield block[kept]

        return Stream(column.dtype, len(column) - int(self._totals[-1]), blocks())

    def holds(self, rows: Ints) -> Mask:
        held = self._page_shifts.take(rows >> _PAGE_BITS) < 0
        near = rows[held]
        held[held] = near < self._last_ends.take(self.starts.searchsorted(near, "right"))
        return np.asarray(held)

    def shifts(self, rows: Ints) -> Ints:
        """How many rows before each are cut."""
        shifts = self._page_shifts.take(rows >> _PAGE_BITS)
        near = np.flatnonzero(shifts < 0)
        shifts[near] = self._bisected_shifts(rows.take(near))
        return np.asarray(shifts)

    def renumber(self, rows: Ints) -> Ints:
        return np.asarray(rows - self.shifts(rows))

    def _bisected_shifts(self, rows: Ints) -> Ints:
        begun = self.starts.searchsorted(rows)
        return np.asarray(self._totals.take(begun) - np.maximum(self._last_ends.take(begun) - rows, 0))

    @cached_property
    def _page_shifts(self) -> Ints:
        """For each page of rows, the shift that they share, or -1 if some are cut. It spares most rows a bisection."""
        shifts = self._bisected_shifts(np.arange((self._size >> _PAGE_BITS) + 2) << _PAGE_BITS)
        return np.where(shifts[1:] == shifts[:-1], shifts[:-1], -1).astype(np.int32 if self._size < 2**31 else np.int64)


@dataclass(frozen=True, slots=True)
class Splice:
    """Takes rows out of a table and puts others in."""

    cuts: Cuts
    before: Ints  # for each new row, the old row that it precedes

    def within(self, offsets: Ints, counts: Ints) -> Splice:
        """The same in a table of parts, given where each old row's start, and how many each new row has."""
        return Splice(self.cuts.within(offsets), offsets.take(self.before).astype(np.int64).repeat(counts))

    def apply(self, old: Ints, new: Ints, convert: Callable[[Ints], Ints] | None = None) -> Stream:
        """`convert` is for the old values that stay."""
        kept = self.cuts.drop(old)
        return (kept.map(convert) if convert else kept).insert(self.cuts.renumber(self.before), new)
