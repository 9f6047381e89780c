"""One SQLite file, its format version, and transactions on it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from harvester.kb.harvests import class_tables
from harvester.kb.ledger import LedgerFile, last_number
from harvester.kb.lists import fill
from harvester.kb.schema import DERIVED_AS_OF, MIGRATIONS
from harvester.kb.sqlite import explained, is_blank, is_read_only
from harvester.model.errors import DamageError, NewerFormatError
from harvester.workers.garbage import collector_paused

BUSY_SECONDS = 30


class Database:
    """Each transaction has its own connection, so any thread or process may use the file at any time.

    The journal is SQLite's default: unlike a write-ahead log, it works in read-only and network folders.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "knowledge.sqlite"
        self.ledger_file = LedgerFile(folder / "decisions.log")

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. A file that was never written reads as an empty one."""
        with collector_paused(), explained(self.path), self._migrated(write) as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            copied = self._require_current(connection) if write else None
            yield connection
            sql = "SELECT line FROM ledger WHERE number > ? ORDER BY number"
            uncopied = [line for (line,) in connection.execute(sql, [copied])] if write else []
            connection.execute("COMMIT")
        if uncopied:
            with suppress(OSError):  # the change is stored, and the next write copies what this one could not
                self.ledger_file.append(uncopied)

    def compact(self) -> None:
        """Write the file anew, without what was deleted from it."""
        with explained(self.path), self._migrated(write=True) as connection:
            connection.execute("VACUUM")

    def revision(self) -> str:
        """Changes whenever any program writes to the file, and costs next to nothing to ask for."""
        return str(self.path.stat().st_mtime_ns) if self.path.exists() else ""

    def check_version(self) -> None:
        """Refuse a file that a newer release wrote. It takes no lock, and leaves even a crashed write as it is."""
        address = f"{self.path.as_uri()}?immutable=1&mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
            _version(connection, self.path)

    @contextmanager
    def _migrated(self, write: bool) -> Iterator[sqlite3.Connection]:
        """An older file that cannot be written is read through a copy in memory."""
        with ExitStack() as connections:
            connection = connections.enter_context(closing(self._connect(write)))
            try:
                migrate(connection, self.path)
            except sqlite3.OperationalError as error:
                if write or not is_read_only(error):
                    raise
                connection.rollback()
                copy = connections.enter_context(closing(sqlite3.connect(":memory:", isolation_level=None)))
                connection.backup(copy)
                migrate(connection := copy, self.path)
            yield connection

    def _connect(self, write: bool) -> sqlite3.Connection:
        # In this order, since another process may be making the two just now.
        was_written, blank = self.ledger_file.path.exists(), is_blank(self.path)
        if was_written and blank:
            raise self._behind("is missing or empty")
        if write:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        target = ":memory:" if blank and not write else self.path
        return sqlite3.connect(target, timeout=BUSY_SECONDS, isolation_level=None)

    def _require_current(self, connection: sqlite3.Connection) -> int:
        """The number of the last entry that the ledger's file has."""
        if (copied := self.ledger_file.last_number()) > last_number(connection):
            raise self._behind("lacks your latest decisions, as an older backup would")
        return copied

    def _behind(self, problem: str) -> DamageError:
        name = self.ledger_file.path.name
        return DamageError(self.path, problem, f"That brings them back from {name}; to do without them, delete {name}.")


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Set up a new connection, and bring its file to the present format."""
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -65536")
    connection.execute("PRAGMA synchronous = EXTRA")  # or a power cut could bring back the journal, and undo a commit
    if _version(connection, path) == len(MIGRATIONS):
        return
    connection.execute("BEGIN IMMEDIATE")
    # Read again under the lock: another process may have migrated meanwhile.
    version = _version(connection, path)
    for statements in MIGRATIONS[version:]:
        for statement in statements:
            connection.execute(statement)
    if version < DERIVED_AS_OF:
        for table in class_tables(connection).values():
            fill(table, table.originals())
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    connection.execute("COMMIT")


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise NewerFormatError(
            f"{path} has format {version}, and this release of harvester reads up to {len(MIGRATIONS)}. "
            "It was left untouched. Upgrade harvester, or use another workspace."
        )
    return version
