"""Finds damage in a knowledge base by building it anew and comparing the two. A repair keeps the new one."""

from __future__ import annotations

import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from harvester.files import replacing
from harvester.kb.database import BUSY_SECONDS, Database, migrate
from harvester.kb.ledger import Entry
from harvester.kb.rebuilding import Rebuilt, rebuild
from harvester.kb.salvage import Wreck, examining
from harvester.kb.sqlite import explained, is_blank
from harvester.kb.table import SEALED_COLUMNS
from harvester.model.errors import DamageError, WorkspaceError
from harvester.model.report import REPAIR_ADVICE, Damage

# What a sound file shares with its rebuilt self. The numbers of its rows may differ.
_CONTENTS = {
    "format": "PRAGMA user_version",
    "tables": "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat%'",
    "decisions": "SELECT * FROM ledger LEFT JOIN decisions USING (number)",
    "classes": "SELECT * FROM classes LEFT JOIN harvests USING (class)",
    "sessions": "SELECT * FROM sessions",
    "earlier lists": "SELECT * FROM earlier_lists",
    "bases for reranking": "SELECT * FROM bases",
    "ids": "SELECT * FROM identities",
    "rows": f"SELECT hidden, {SEALED_COLUMNS} FROM rows",
    "evidence": "SELECT class, id, quotes, evidence.checksum FROM evidence JOIN rows USING (row)",
    "spellings": "SELECT class, id, key FROM spellings JOIN rows USING (row)",
}


class Checked(NamedTuple):
    damage: list[Damage]
    incomplete: list[str]  # the classes that lost harvested rows, which a new harvest can find again


def check_knowledge(database: Database, *, repair: bool) -> Checked:
    with suppress(DamageError), database.transaction():
        pass  # an older format is brought up to date, and a crashed write is rolled back
    with explained(database.path), closing(sqlite3.connect(":memory:", isolation_level=None)) as fresh:
        revision = database.revision()
        copied = database.ledger_file.entries()  # first, so that a writer cannot make it seem ahead
        if is_blank(database.path) and not database.ledger_file.path.exists():
            return Checked([], [])
        migrate(fresh, database.path)
        with examining(database.path, BUSY_SECONDS) as wreck:
            is_whole = wreck.is_whole()
            rebuilt = rebuild(wreck, copied, fresh)
            problem = "It is missing or empty." if is_blank(database.path) else _problem(wreck, is_whole, fresh)
            # With no later entry to show a gap, a loss at the very end can only be suspected.
            is_end_known = wreck.query("SELECT max(number) FROM ledger") == [(len(rebuilt.ledger),)]
        damage = []
        if problem:
            outcome = _outcome(rebuilt, is_end_known or len(rebuilt.ledger) in copied)
            remedy = f"{outcome} {_replace(database, fresh, revision) if repair else REPAIR_ADVICE}"
            damage.append(Damage(database.path.name, problem, remedy.strip(), repair))
        return Checked(damage + _check_file(database, copied, rebuilt.ledger, repair), rebuilt.incomplete)


def _problem(wreck: Wreck, is_whole: bool, fresh: sqlite3.Connection) -> str | None:
    wrong = [
        name
        for name, sql in _CONTENTS.items()
        if (stored := wreck.query(sql)) is None or Counter(stored) != Counter(fresh.execute(sql))
    ]
    if len(wrong) == len(_CONTENTS):
        return "It cannot be read as a knowledge base."
    if wrong:
        return f"These are damaged or out of date: {', '.join(wrong)}."
    return None if is_whole else "Its pages or SQL indexes are damaged."


def _outcome(rebuilt: Rebuilt, is_end_known: bool) -> str:
    if not is_end_known:
        return "The latest decisions may be lost, since neither copy of them can be read to its end."
    if rebuilt.lost_entries:
        return f"Neither copy can give {rebuilt.lost_entries:,} of the {len(rebuilt.ledger):,} steps that you took."
    return "Every mark and other decision can be read."


def _replace(database: Database, fresh: sqlite3.Connection, revision: str) -> str:
    path = database.path
    with replacing(path) as file:
        file.write(fresh.serialize())
        file.flush()  # a full disk shows before a copy takes yet more of it
        kept = None if is_blank(path) else _keep_aside(path)
        # A decision made after this test is still safe in the ledger's file, and the next write asks for a repair.
        if database.revision() != revision:
            raise WorkspaceError(f"Another program wrote to {path} during the repair. Run it again.")
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)  # it would be played into the new file
    return f"The damaged file is kept as {kept.name}." if kept else ""


def _keep_aside(path: Path) -> Path:
    """Copy a file to a name that no earlier repair has used."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    with replacing(kept) as copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)
    return kept


def _check_file(database: Database, copied: dict[int, Entry], ledger: list[Entry], repair: bool) -> list[Damage]:
    """That the file trails the table is no damage: it does so after any crash, until the next write."""
    wrong = [entry.number for entry in ledger if copied.get(entry.number) != entry]
    if repair and wrong:
        database.ledger_file.append(entry.line() for entry in ledger[wrong[0] - 1 :])
    last = max(copied, default=0)
    if not (damaged := sum(number <= last for number in wrong)):
        return []
    problem = f"{damaged:,} of its {last:,} lines cannot be read. It is the spare copy of your decisions."
    remedy = f"They were written again from {database.path.name}." if repair else REPAIR_ADVICE
    return [Damage(database.ledger_file.path.name, problem, remedy, repair)]
