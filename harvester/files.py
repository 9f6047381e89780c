"""Files that reach the disk whole or not at all."""

from __future__ import annotations

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from harvester.model.errors import HarvesterError

_DRAFT = ".harvester-{}.draft"


@contextmanager
def replacing(path: Path, *, in_bulk: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` when the block ends. If the block fails, nothing has changed.

    A killed process leaves its draft behind, and the next call for the same folder removes it. Copies that are
    written `in_bulk` skip that search and the wait for the disk, so a power cut may lose them.
    """
    try:
        if path.exists() and not path.is_file():  # a pipe or device must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        if not in_bulk:
            _remove_abandoned_drafts(target.parent)
        with _draft_in(target.parent) as (draft, stream):
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            if not in_bulk:
                os.fsync(stream.fileno())
            if sys.platform == "win32":  # where an open file cannot be renamed
                stream.close()
            draft.replace(target)
        if not in_bulk:
            sync_folder(target.parent)
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> HarvesterError:
    return HarvesterError(
        f"{path} cannot be written: {error.strerror or error}. "
        "Check that its folder exists, allows writing and has room."
    )


def sync_folder(folder: Path) -> None:
    """Make new names in a folder outlast a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _draft_in(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    while True:
        draft = folder / _DRAFT.format(os.urandom(6).hex())
        try:
            with draft.open("xb") as stream:
                # Until it is claimed, another process may take it for abandoned.
                if _claim(stream) and draft.exists():
                    yield draft, stream
                    return
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError), draft.open("r+b") as stream:
            if _claim(stream):
                if sys.platform == "win32":
                    stream.close()
                draft.unlink()


def _claim(stream: BinaryIO) -> bool:
    """Whether no living process holds the file. Windows needs no lock, since it deletes no file that is open."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # a file system without locks must not stop the writing
            return not isinstance(error, BlockingIOError)
    return True
