"""Reads the quotations of listed rows when they are asked for. Whoever asks for several gets those that follow too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property

from harvester.kb.codec import decode_evidence
from harvester.kb.table import RowTable, Selection
from harvester.model.harvest import Evidence

_MOST_AHEAD = 512  # rows


class EvidenceReader:
    """A transaction for each row would cost many times as much as its quotations."""

    def __init__(self, open_table: Callable[[], AbstractContextManager[RowTable]], revision: Callable[[], str]) -> None:
        self._open_table, self._revision = open_table, revision
        self.ids: Sequence[str] = ()  # of the rows, in the order in which they were listed
        self._ahead = 1
        self._read: tuple[str, dict[str, str]] = "", {}  # the file's revision then, and each row's stored quotations

    def of(self, row_id: str) -> list[Evidence]:
        """As the row has them now; none if it is gone."""
        if self._read[0] != (revision := self._revision()):
            self._read, self._ahead = (revision, {}), 1
        if row_id not in (quotes := self._read[1]):
            first = self._places[row_id]
            ids = [each for each in self.ids[first : first + self._ahead] if each not in quotes]
            with self._open_table() as table:
                found = table.records(Selection(ids=ids), quoted=True)
            quotes |= dict.fromkeys(ids, "[]") | {record.id: record.quotes for record, _ in found}
            self._ahead = min(2 * self._ahead, _MOST_AHEAD)
        return decode_evidence(quotes[row_id])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {row_id: place for place, row_id in enumerate(self.ids)}
