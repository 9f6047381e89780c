"""Reads as much of a damaged SQLite file as can be read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from harvester.kb.sqlite import FAILURES, circumstance, is_blank

_LAST_ROWID = 2**62
_TRIES_EACH_STRIDE = 64


class Wreck:
    """A file that may be damaged, as it stood at one moment. Damage never makes a method raise."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def query(self, sql: str) -> list[Any] | None:
        """All the answer's rows, or None."""
        try:
            return self._connection.execute(sql).fetchall()
        except FAILURES as error:
            _raise_unless_damage(error)
            return None

    def is_whole(self) -> bool:
        """Whether SQLite's own checks pass."""
        return self.query("PRAGMA integrity_check(1)") == [("ok",)] and self.query("PRAGMA foreign_key_check") == []

    def rows(self, table: str, columns: str = "*") -> Iterator[tuple[Any, ...]]:
        """Each row that can be reached. After a bad page it tries further on, in ever longer strides."""
        self.query("PRAGMA writable_schema = ON")  # SQLite then opens a file that is cut short
        sql = f"SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid"
        start, failures = 0, 0
        while start < _LAST_ROWID:
            try:
                # After a failure, one at a time: a cursor reads ahead, and would drop the row before a bad one.
                for rowid, *values in self._connection.execute(sql + " LIMIT 1" * bool(failures), [start]):
                    yield tuple(values)
                    start = max(start + 1, rowid + 1)
                    if failures:
                        failures = 1
                        break
                else:
                    return
            except FAILURES as error:
                _raise_unless_damage(error)
                start += 1 << (failures // _TRIES_EACH_STRIDE) if failures else 0
                failures += 1


@contextmanager
def examining(path: Path, busy_seconds: float) -> Iterator[Wreck]:
    target = ":memory:" if is_blank(path) else path
    with closing(sqlite3.connect(target, timeout=busy_seconds, isolation_level=None)) as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("BEGIN")
        yield Wreck(connection)


def _raise_unless_damage(error: Exception) -> None:
    """A busy or forbidden file must not be taken for an empty one."""
    if circumstance(error):
        raise error
