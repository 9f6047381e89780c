"""Finds the files in a folder."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from harvester.model.document import Skipped


def walk(root: Path, leave_out: Collection[str] = ()) -> Iterator[str | Skipped]:
    """The regular files under a folder, or the file itself. A folder's files come by name, before its subfolders.

    Hidden entries are left out, and so are the folders whose paths, spelled from `root`, are in `leave_out`.
    """
    if not root.is_dir():
        yield str(root)
        return
    pending = [str(root)]
    while pending:
        folder = pending.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
        except OSError as error:
            yield Skipped(folder, error.strerror or str(error))
            continue
        subfolders = []
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_file():
                yield entry.path
            elif not entry.is_dir(follow_symlinks=False):
                yield Skipped(entry.path, "it is not a regular file; to read a linked folder, name it")
            elif entry.path not in leave_out:
                subfolders.append(entry.path)
        pending.extend(reversed(subfolders))
