"""Follows the files that were moved or copied along with a workspace, by where they stand in relation to it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harvester.files import replacing
from harvester.kb.records import Request
from harvester.model.errors import RuleError


def at_home(request: Request, folder: Path) -> Request:
    """The request as it is saved, in the workspace `folder`."""
    return replace(request, home=str(folder.resolve()) if request.settings.rule_files else "")


def follow_rule_files(request: Request, folder: Path) -> Request:
    """A saved request, with each rule file where it is now: beside the workspace as before, or else where it was."""

    def follow(file: Path) -> Path:
        moved = Path(os.path.normpath(folder.resolve() / _relative(file, Path(request.home))))
        if found := next(filter(Path.is_file, (moved, file)), None):
            return found
        raise RuleError(
            f"The class was harvested with the rule file {file}, which is gone. "
            "Put it back, or run `harvester harvest` with --rules as they are now. Your marks will be kept."
        )

    files = tuple(map(follow, request.settings.rule_files))
    return replace(request, settings=replace(request.settings, rule_files=files))


class Places:
    """The path that each source had when it was last indexed, by the way to it from the workspace."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._file = folder / "places.json"

    def former(self, sources: Iterable[Path]) -> set[str]:
        """The other paths under which these same sources were indexed. None holds a source, or lies within one."""
        known, now = self._read(), self._locate(sources)
        return {
            old
            for old in filter(None, map(known.get, now))
            if not any(Path(old).is_relative_to(new) or Path(new).is_relative_to(old) for new in now.values())
        }

    def note(self, sources: Iterable[Path]) -> None:
        known = self._read()
        if (places := known | self._locate(sources)) != known:
            with replacing(self._file) as file:
                file.write(json.dumps(places, indent=1).encode())

    def _locate(self, sources: Iterable[Path]) -> dict[str, str]:
        return {_relative(path, self._folder).as_posix(): str(path) for path in map(Path.resolve, sources)}

    def _read(self) -> dict[str, str]:
        with suppress(FileNotFoundError, ValueError):  # without it, a source that has moved counts as a new one
            return dict(json.loads(self._file.read_bytes()))
        return {}


def _relative(path: Path, start: Path) -> Path:
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path
