"""The folders of this computer that the page may list, and read where they are."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harvester.model.errors import SourceError, UsageError
from harvester.readers.walking import is_hidden, walk

MOST_FILES = 200_000  # in a folder that is read in place
_MOST_LISTED = 1000  # subfolders


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path | None  # None for the list of the roots
    parent: Path | None
    folders: list[Path]
    more_folders: int = 0
    files: int = 0


class Folders:
    """Only what lies under a root is within reach, and nothing that is hidden there, such as `.ssh`."""

    def __init__(self, roots: Iterable[Path]) -> None:
        # The top of a disk would put everything within reach.
        self._roots = [root for root in dict.fromkeys(map(Path.resolve, roots)) if root != root.parent]

    def describe(self, path: str) -> Folder:
        if not path:
            return Folder(None, None, [root for root in self._roots if root.is_dir()])
        folder = self._admit(path)
        try:
            entries = [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
        except OSError as error:
            raise SourceError(f"{folder} cannot be opened: {error.strerror}. Choose another folder.") from error
        inner = [Path(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False)]
        inner.sort(key=lambda each: each.name.casefold())
        parent = folder.parent if self._reaches(folder.parent) else None
        return Folder(folder, parent, inner[:_MOST_LISTED], len(inner[_MOST_LISTED:]), len(entries) - len(inner))

    def readable(self, path: str) -> Path:
        """The folder or file, if all that would be read in it is within reach and within the limit."""
        chosen = self._admit(path)
        for number, found in enumerate(walk(chosen), 1):
            if number > MOST_FILES:
                raise UsageError(f"{chosen} holds over {MOST_FILES:,} files. Choose the folders in it one by one.")
            if isinstance(found, str) and (file := Path(found)).is_symlink() and not self._reaches(file.resolve()):
                raise UsageError(f"{file} is a link to a file that the page may not read. Remove it, or drop a copy.")
        return chosen

    def _admit(self, path: str) -> Path:
        try:
            chosen = Path(path).expanduser().resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise UsageError(f"{path!r} is not a path. Choose a folder from the list.") from error
        if not self._reaches(chosen):
            raise UsageError(
                f"The page reads only folders inside {' or '.join(map(str, self._roots))}, and no hidden ones. "
                "To add any other, drop it on the page."
            )
        return chosen

    def _reaches(self, path: Path) -> bool:
        return any(path.is_relative_to(root) and not is_hidden(str(path.relative_to(root))) for root in self._roots)
