"""What SQLite's failures mean to a user."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harvester.kb.checksums import ChecksumError
from harvester.model.errors import DamageError, WorkspaceError

# The failures that come from the file's surroundings. Any other means that its content is not what we wrote.
_CIRCUMSTANCES = {
    sqlite3.SQLITE_BUSY: "is being written by another program. Try again when that has finished",
    sqlite3.SQLITE_FULL: "could not grow because the disk is full. Nothing was changed; free some space",
    sqlite3.SQLITE_IOERR: "could not be read or written. Nothing was changed; check the disk and its free space",
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is. Allow writing, or copy the workspace elsewhere",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that the file and its folder allow it, and the disk has room",
}
FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)  # the second, where SQLite's message quotes damaged bytes


def circumstance(error: Exception) -> str | None:
    return _CIRCUMSTANCES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def is_read_only(error: sqlite3.Error) -> bool:
    """The file is, or the folder in which its journal would be made."""
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except ChecksumError as error:
        raise DamageError(path, "holds a value that fails its checksum") from error
    except FAILURES as error:
        if cause := circumstance(error):
            raise WorkspaceError(f"{path} {cause}.") from error
        raise DamageError(path, "is damaged") from error
    except OSError as error:
        raise WorkspaceError(
            f"{error.filename or path} cannot be used: {error.strerror}. "
            "Check the workspace's permissions, and that its disk has room."
        ) from error


def is_blank(path: Path) -> bool:
    """Whether no transaction has ever reached the file."""
    return not path.exists() or not path.stat().st_size
