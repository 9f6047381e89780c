"""Finds the files in a folder, and says which entries of a folder or an archive are not the user's documents."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from harvester.model.document import Skipped

DEPENDENCIES = "it holds a program's dependencies"
_DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "bower_components", "jspm_packages", "site-packages", "dist-packages", "venv", "__pycache__"}
)
# Folders with ordinary names, such as "vendor" or "env", are known by what they hold.
_TELLTALES = {
    "pyvenv.cfg": DEPENDENCIES,
    "conda-meta": DEPENDENCIES,
    "vendor/modules.txt": DEPENDENCIES,
    "vendor/autoload.php": DEPENDENCIES,
    "Pods/Manifest.lock": DEPENDENCIES,
    "knowledge.sqlite": "it is a workspace of harvester",
}
_CLUTTER = frozenset({"__MACOSX", "Thumbs.db"})


def is_hidden(path: str) -> bool:
    """Whether a name, or any step of a path within an archive, is hidden or is a file manager's."""
    return any(step in _CLUTTER or (step.startswith(".") and step not in (".", "..")) for step in _steps(path))


def dependency_folder(path: str) -> str | None:
    """The folder of dependencies in which an archive's member lies."""
    folders = _steps(path)[:-1]
    return next(("/".join(folders[: at + 1]) for at, name in enumerate(folders) if name in _DEPENDENCY_FOLDERS), None)


def walk(root: Path, leave_out: Collection[str] = ()) -> Iterator[str | Skipped]:
    """The regular files under a folder, or the file itself. A folder's files come by name, before its subfolders.

    Hidden entries are left out, and so are the folders whose paths, spelled from `root`, are in `leave_out`. Folders
    of dependencies are reported as skipped.
    """
    if not root.is_dir():
        yield str(root)
        return
    pending = [str(root)]
    while pending:
        folder = pending.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
        except OSError as error:
            yield Skipped(folder, error.strerror or str(error))
            continue
        if folder != str(root) and (reason := _why_unread(Path(folder).name, entries)):
            yield Skipped(folder, f"{reason}; to read it, name it")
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


def _why_unread(name: str, entries: Iterable[os.DirEntry[str]]) -> str | None:
    if name in _DEPENDENCY_FOLDERS:
        return DEPENDENCIES
    signs = (sign for entry in entries for sign in (entry.name, f"{name}/{entry.name}"))
    return next(filter(None, map(_TELLTALES.get, signs)), None)


def _steps(path: str) -> list[str]:
    """Archives made on Windows may use its separator."""
    return re.split(r"[/\\]", path)
