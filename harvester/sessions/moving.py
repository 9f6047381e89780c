"""Follows the rule files of a saved harvest when they are moved or copied along with the workspace."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from harvester.kb.records import Request
from harvester.model.errors import RuleError


def at_home(request: Request, folder: Path) -> Request:
    """The request as it is saved, in the workspace `folder`."""
    return replace(request, home=str(folder.resolve()) if request.settings.rule_files else "")


def follow_rule_files(request: Request, folder: Path) -> Request:
    """A saved request, with each rule file where it is now: beside the workspace as before, or else where it was."""

    def follow(file: Path) -> Path:
        way = os.path.relpath(file, request.home) if file.drive == Path(request.home).drive else file
        moved = (folder.resolve() / way).resolve()
        if found := next(filter(Path.is_file, (moved, file)), None):
            return found
        raise RuleError(
            f"The class was harvested with the rule file {file}, which is gone. "
            "Put it back, or run `harvester harvest` with --rules as they are now. Your marks will be kept."
        )

    files = tuple(map(follow, request.settings.rule_files))
    return replace(request, settings=replace(request.settings, rule_files=files))
