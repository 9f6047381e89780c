"""Builds a knowledge base anew from what cannot be derived: the ledger, and the lists as they were harvested."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harvester.kb.checksums import is_sound, sealed
from harvester.kb.codec import decode_harvest, decode_request, to_json
from harvester.kb.decisions import enact
from harvester.kb.harvests import add_class, add_session, put_harvest
from harvester.kb.ledger import Entry, Event, sound_entries
from harvester.kb.names import name_key
from harvester.kb.records import Request
from harvester.kb.salvage import Wreck
from harvester.kb.table import SEALED_COLUMNS, Record, RowTable
from harvester.model.harvest import Harvest, Stop
from harvester.model.request import ClassSpec

_INCOMPLETE = "Part of this list was lost to damage. `harvester rerank` finds it again."


@dataclass
class Rebuilt:
    ledger: list[Entry]
    lost_entries: int  # that neither copy could give
    incomplete: list[str]  # the classes that lost harvested rows or evidence


@dataclass
class _Class:
    """What is left of one."""

    number: int | None = None
    request: Request | None = None
    decisions: dict[int, Entry] = field(default_factory=dict)


def rebuild(wreck: Wreck, copied: Mapping[int, Entry], fresh: sqlite3.Connection) -> Rebuilt:
    """Fill the empty knowledge base `fresh`. `copied` is what the ledger's file holds."""
    stored = {entry.number: entry for entry in sound_entries(line for (line,) in wreck.rows("ledger", "line"))}
    found = {**copied, **stored}
    ledger = [found.get(number, Entry(number, "", Event.LOST)) for number in range(1, max(found, default=0) + 1)]
    fresh.executemany("INSERT INTO ledger VALUES (?, ?)", ((entry.number, entry.line()) for entry in ledger))

    classes = _classes(wreck, ledger)
    # Those that keep their numbers go first, so that no new number is one of theirs.
    tables = {
        name: RowTable(fresh, add_class(fresh, name, known.number), name)
        for name, known in sorted(classes.items(), key=lambda item: item[1].number is None)
    }
    numbers = {known.number for known in classes.values()}
    for kind, owner in ("harvests", 0), ("sessions", 1), ("identities", 0), ("earlier_lists", 1), ("bases", 1):
        for row in wreck.rows(kind):
            if is_sound(row) and row[owner] in numbers:
                fresh.execute(f"INSERT OR IGNORE INTO {kind} VALUES ({', '.join('?' * len(row))})", row)

    originals = _original_rows(wreck)
    incomplete = []
    for name, table in tables.items():
        if not _fill(table, classes[name], originals[classes[name].number]):
            incomplete.append(name)
    return Rebuilt(ledger, len(ledger) - len(found), incomplete)


def _classes(wreck: Wreck, ledger: Iterable[Entry]) -> dict[str, _Class]:
    numbers = {row[1]: row[0] for row in wreck.rows("classes", "class, name, checksum") if is_sound(row)}
    classes: dict[str, _Class] = defaultdict(_Class)
    dropped = set()
    for entry in ledger:
        match entry.event:
            case Event.REQUEST:
                classes[entry.class_name].request = decode_request(to_json(entry.detail))
            case Event.DECISION:
                classes[entry.class_name].decisions[entry.number] = entry
            case Event.UNDO:
                classes[entry.class_name].decisions.pop(entry.detail, None)
            case Event.RENAME:
                classes[entry.detail] = classes.pop(entry.class_name, _Class())
            case Event.DROP:
                classes.pop(entry.class_name, None)
                dropped.add(entry.class_name)
    for name, number in numbers.items():
        if name in classes or name not in dropped:
            classes[name].number = number
    # Two names have one key only if the entry that dropped the first was lost.
    return dict({name_key(name): (name, known) for name, known in classes.items()}.values())


def _original_rows(wreck: Wreck) -> dict[int | None, list[tuple[Record, bool]]]:
    """Each class's harvested rows, and whether each still has its evidence."""
    quotes = {row: seal[0] for row, *seal in wreck.rows("evidence") if is_sound(seal)}
    originals = defaultdict(list)
    for row, *seal in wreck.rows("rows", f"row, {SEALED_COLUMNS}"):
        number, original, *values, _ = seal
        if original and is_sound(seal):
            originals[number].append((Record._make([*values, quotes.get(row, "[]"), None, False]), row in quotes))
    return originals


def _fill(table: RowTable, known: _Class, originals: list[tuple[Record, bool]]) -> bool:
    """Give a class its rows and decisions, and return whether its list is whole."""
    records = sorted({record.id: record for record, _ in originals}.values(), key=lambda record: record.rank or 0)
    table.insert(records, original=True)
    table.connection.executemany(
        "INSERT OR IGNORE INTO identities VALUES (?, ?, ?, ?, ?)",
        (sealed([table.number, each, row.id, each != row.name]) for row in records for each in row.spellings),
    )
    for entry in known.decisions.values():
        enact(table, entry)

    sql = "SELECT request, findings, passed_over, language, size FROM harvests WHERE class = :class"
    saved: tuple[Any, ...] | None = table.execute(sql).fetchone()
    is_whole = saved is not None and saved[-1] == len(records) and all(quoted for _, quoted in originals)
    if not is_whole:
        request = decode_request(saved[0]) if saved else known.request or Request(ClassSpec(table.name))
        harvest = decode_harvest(*saved[1:3]) if saved else Harvest(table.name, request.spec, [], Stop.NOTHING_NEW)
        harvest = replace(harvest, basis_key="", notes=list(dict.fromkeys([_INCOMPLETE, *harvest.notes])))
        put_harvest(table, request, harvest, None, saved[3] if saved else "en", len(records))
    if not table.execute("SELECT 1 FROM sessions WHERE class = :class").fetchone():
        add_session(table, 0.0, "", "it was rebuilt after damage")
    return is_whole
