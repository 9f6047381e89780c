"""One SQLite file, its format version, and transactions on it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harvester.model.errors import WorkspaceError

BUSY_SECONDS = 30

# Migration n takes format n - 1 to format n. Append only: a released one is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        """CREATE TABLE classes (
            class INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
            request TEXT, findings TEXT, changes TEXT, language TEXT, passed_over BLOB)""",
        """CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            finished TEXT NOT NULL, seconds REAL NOT NULL, index_version TEXT NOT NULL,
            candidates INTEGER NOT NULL, accepted INTEGER NOT NULL, stop TEXT NOT NULL)""",
        # A row as harvested is `original` and never changes. A decision hides it behind an edited copy.
        """CREATE TABLE rows (
            row INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            original INTEGER NOT NULL, hidden INTEGER NOT NULL DEFAULT 0,
            id TEXT NOT NULL, rank INTEGER, previous_rank INTEGER, name TEXT NOT NULL, aliases TEXT NOT NULL,
            found_as TEXT NOT NULL, confidence REAL NOT NULL, above_cut INTEGER NOT NULL, mark TEXT,
            seed INTEGER NOT NULL, round INTEGER NOT NULL, extractors TEXT NOT NULL, scores TEXT NOT NULL,
            hits INTEGER NOT NULL, volume INTEGER NOT NULL, page TEXT)""",
        "CREATE INDEX rows_by_id ON rows (class, id)",
        "CREATE INDEX rows_by_class ON rows (class)",
        "CREATE TABLE evidence (row INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE, quotes TEXT NOT NULL)",
        """CREATE TABLE spellings (
            row INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE, key TEXT NOT NULL,
            PRIMARY KEY (row, key)) WITHOUT ROWID""",
        "CREATE INDEX spellings_by_key ON spellings (key)",
        """CREATE TABLE identities (
            class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE, spelling TEXT NOT NULL,
            id TEXT NOT NULL, inherited INTEGER NOT NULL, PRIMARY KEY (class, spelling)) WITHOUT ROWID""",
        """CREATE TABLE decisions (
            number INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            action TEXT NOT NULL, subjects TEXT NOT NULL, value)""",
        "CREATE INDEX decisions_by_action ON decisions (class, action)",
    ),
]

_REMEDIES = {
    sqlite3.SQLITE_BUSY: "is being written by another program. Try again when that has finished",
    sqlite3.SQLITE_FULL: "could not grow because the disk is full. Nothing was changed; free some space",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check the disk and its free space",
    sqlite3.SQLITE_READONLY: "is read-only. Allow writing, or copy the workspace elsewhere",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of the file and its folder",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup, or move it away to start again",
    sqlite3.SQLITE_NOTADB: "is not a knowledge base. Restore it from a backup, or move it away to start again",
}


class Database:
    """Each transaction has its own connection, so any thread or process may use the file at any time.

    The journal is SQLite's default: unlike a write-ahead log, it works in read-only and network folders.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. A missing file reads as an empty one."""
        target = self.path if write or self.path.exists() else ":memory:"
        if write:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(target, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA cache_size = -65536")
                self._migrate(connection)
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise
            raise WorkspaceError(f"{self.path} {remedy}.") from error

    def check_version(self) -> None:
        """Raise `WorkspaceError` if a newer release wrote the file."""
        with self.transaction():
            pass

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == len(MIGRATIONS):
            return
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have migrated meanwhile.
        for statements in MIGRATIONS[self._version(connection) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise WorkspaceError(
                f"{self.path} has format {version}, and this release of harvester reads up to {len(MIGRATIONS)}. "
                "It was left untouched. Upgrade harvester, or use another workspace."
            )
        return version
