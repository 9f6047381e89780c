"""The stored facts about a class and its latest harvest, apart from its rows."""

from __future__ import annotations

import sqlite3
from dataclasses import replace
from datetime import UTC, datetime

from harvester.kb.checksums import sealed, unsealed
from harvester.kb.codec import decode_changes, decode_harvest, decode_request, encode_harvest, to_json
from harvester.kb.decisions import muted_patterns
from harvester.kb.ledger import Event, append
from harvester.kb.names import name_key
from harvester.kb.records import Changes, Overview, Request
from harvester.kb.table import RowTable
from harvester.model.harvest import Harvest


def class_tables(connection: sqlite3.Connection) -> dict[str, RowTable]:
    """Every class by the key of its name, oldest first."""
    found = map(unsealed, connection.execute("SELECT * FROM classes ORDER BY class"))
    return {name_key(name): RowTable(connection, number, name) for number, name in found}


def class_table(connection: sqlite3.Connection, name: str) -> RowTable | None:
    """The exact name is tried first, which spares folding all the others."""
    found = connection.execute("SELECT * FROM classes WHERE name = ?", [name]).fetchone()
    return RowTable(connection, *unsealed(found)) if found else class_tables(connection).get(name_key(name))


def add_class(connection: sqlite3.Connection, name: str, number: int | None = None) -> int:
    number = number or _next_number(connection, "classes", "class")
    connection.execute("INSERT INTO classes VALUES (?, ?, ?)", sealed([number, name]))
    return number


def rename_class(table: RowTable, name: str) -> None:
    append(table.connection, table.name, Event.RENAME, name)
    _, stored, checksum = sealed([table.number, name])
    table.execute("UPDATE classes SET name = :name, checksum = :sum WHERE class = :class", name=stored, sum=checksum)
    table.name = name


def drop_class(table: RowTable) -> None:
    append(table.connection, table.name, Event.DROP)
    table.execute("DELETE FROM classes WHERE class = :class")


def put_harvest(
    table: RowTable, request: Request, harvest: Harvest, changes: Changes | None, language: str, size: int
) -> None:
    findings = encode_harvest(replace(harvest, name=table.name, candidates=[]))
    values = table.number, to_json(request), findings, to_json(changes), language, harvest.passed_over, size
    table.connection.execute("REPLACE INTO harvests VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sealed(values))


def read_overview(table: RowTable) -> Overview:
    _, request, findings, changes, language, passed_over, _ = unsealed(
        table.execute("SELECT * FROM harvests WHERE class = :class").fetchone()
    )
    return Overview(
        decode_harvest(findings, passed_over),
        decode_request(request),
        table.counts(),
        table.cut(),
        muted_patterns(table),
        decode_changes(changes),
        language,
    )


def add_session(table: RowTable, seconds: float, index_version: str, stop: str) -> None:
    counts, finished = table.counts(), datetime.now(UTC).isoformat(timespec="seconds")
    number = _next_number(table.connection, "sessions", "number")
    values = number, table.number, finished, round(float(seconds), 3), index_version, counts.rows, counts.accepted, stop
    table.connection.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", sealed(values))


def _next_number(connection: sqlite3.Connection, table: str, column: str) -> int:
    """One that was never used, even by a row since deleted. It is needed before the insert, for the checksum."""
    sql = f"SELECT max(coalesce((SELECT seq FROM sqlite_sequence WHERE name = ?), 0), coalesce(max({column}), 0))"
    return int(connection.execute(f"{sql} FROM {table}", [table]).fetchone()[0]) + 1
