"""All that a user has asked for and decided, in order. It is the one thing that no machine could make again.

So it is kept twice: in a table, and in a text file that trails each commit. Each line has its own number and checksum,
so whatever is left of the two can be put together. Both are only appended to, unless a source is forgotten.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from harvester.files import replacing, sync_folder
from harvester.kb.checksums import ChecksumError
from harvester.kb.codec import to_json


class Event(StrEnum):
    """The values are stored."""

    REQUEST = "request"  # a class was harvested on new terms; the detail is the `Request`
    DECISION = "decision"  # the detail is the `Decision`
    UNDO = "undo"  # the detail is the number of the decision
    DROP = "drop"
    RENAME = "rename"  # of the class; the detail is its new name
    LOST = "lost"  # stands where a repair could read neither copy


class Entry(NamedTuple):
    number: int
    class_name: str
    event: Event
    detail: Any = None

    def line(self) -> str:
        text = to_json(self)
        return f"{crc32(text.encode()):08x} {text}"


def parse(line: object) -> Entry:
    checksum, _, text = str(line).partition(" ")
    if not text or checksum != f"{crc32(text.encode()):08x}":
        raise ChecksumError
    number, class_name, event, detail = json.loads(text)
    return Entry(number, class_name, Event(event), detail)


def sound_entries(lines: Iterable[object]) -> Iterable[Entry]:
    for line in lines:
        with suppress(ChecksumError):
            yield parse(line)


def last_number(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(number), 0) FROM ledger").fetchone()[0])


def append(connection: sqlite3.Connection, class_name: str, event: Event, detail: object = None) -> Entry:
    """Add an entry to the table."""
    entry = Entry(last_number(connection) + 1, class_name, event, detail)
    connection.execute("INSERT INTO ledger VALUES (?, ?)", [entry.number, entry.line()])
    return entry


def entries(connection: sqlite3.Connection) -> list[Entry]:
    return [parse(line) for (line,) in connection.execute("SELECT line FROM ledger ORDER BY number")]


def amend(connection: sqlite3.Connection, file: LedgerFile, amended: Callable[[Entry], Entry]) -> None:
    """Change entries in both copies. The file goes first: if the table's change is lost, it is simply made again."""
    old = entries(connection)
    new = list(map(amended, old))
    if changed := [(entry.line(), entry.number) for entry, before in zip(new, old, strict=True) if entry != before]:
        with replacing(file.path) as out:
            out.write("".join(f"{entry.line()}\n" for entry in new).encode())
        connection.executemany("UPDATE ledger SET line = ? WHERE number = ?", changed)


class LedgerFile:
    """Racing writers may repeat a line, and a crash may cut one short. Neither matters."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def entries(self) -> dict[int, Entry]:
        return {entry.number: entry for entry in sound_entries(self._lines())}

    def last_number(self) -> int:
        return next((entry.number for entry in sound_entries(reversed(self._lines()))), 0)

    def append(self, lines: Iterable[str]) -> None:
        with self.path.open("a+b") as file:
            size = file.tell()
            file.seek(max(size - 1, 0))
            is_cut_short = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_cut_short + "".join(f"{line}\n" for line in lines).encode())
            file.flush()
            os.fsync(file.fileno())
        if not size:
            sync_folder(self.path.parent)

    def _lines(self) -> list[str]:
        try:
            return self.path.read_text("utf-8-sig", errors="replace").split("\n")
        except FileNotFoundError:
            return []
