"""Lays table cells out on a grid, so that spanning cells leave the columns aligned."""

from __future__ import annotations

from harvester.model.document import NO_PASSAGE, Table
from harvester.readers.limits import MOST_SLOTS, too_many

# Wider or taller spans are layout tricks, and would let a few bytes fill memory.
_WIDEST_SPAN = 50
_TALLEST_SPAN = 200
_WIDEST_CARRY = 200


class GridBuilder:
    def __init__(self) -> None:
        self.rows: list[list[list[int]]] = []
        self.caption: list[int] = []
        self._slots = 0
        self._all_headers: list[bool] = []
        self._carried: dict[int, tuple[list[int], int]] = {}  # column: a cell from above, and its last row

    def add_row(self) -> None:
        self._slots += len(self.rows[-1]) if self.rows else 0
        if self._slots > MOST_SLOTS:
            raise too_many(MOST_SLOTS, "cells in one table")
        self.rows.append([])
        self._all_headers.append(True)

    def add_cell(self, is_header: bool, rowspan: str | None = None, colspan: str | None = None) -> list[int]:
        """Place a cell, and return the list to which its passages are to be added."""
        if not self.rows:
            self.add_row()
        row, number = self.rows[-1], len(self.rows) - 1
        while self._carried and (above := self._carried.get(len(row))) and above[1] >= number:
            row.append(above[0])
        cell: list[int] = []
        if not is_header:
            self._all_headers[-1] = False
        if rowspan is None and colspan is None:
            row.append(cell)
            return cell
        height = _span(rowspan, _TALLEST_SPAN)
        for _ in range(_span(colspan, _WIDEST_SPAN)):
            if height > 1 and len(row) < _WIDEST_CARRY:
                self._carried[len(row)] = (cell, number + height - 1)
            row.append(cell)
        return cell

    def finish(self) -> Table:
        header_rows = self._all_headers.index(False) if False in self._all_headers else 0
        return Table(self.rows, header_rows, self.caption[0] if self.caption else NO_PASSAGE)


def _span(attribute: str | None, limit: int) -> int:
    digits = (attribute or "").strip()[:6]
    return min(max(int(digits), 1), limit) if digits.isdecimal() else 1
