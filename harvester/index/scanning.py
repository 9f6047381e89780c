"""Compares the user's files with those that the index has read."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harvester.index.manifest import Origin, Origins
from harvester.model.document import Skipped
from harvester.readers import ReadOptions
from harvester.readers.walking import walk


@dataclass
class Changes:
    to_read: Origins = field(default_factory=dict)
    unchanged: int = 0
    gone: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)  # now, or when an unchanged file was read


def find_changes(roots: Sequence[tuple[Path, bool]], folder: Path, options: ReadOptions, known: Origins) -> Changes:
    """Each root is an absolute path, and whether it holds logs. `folder` is the index's own."""
    changes = Changes()
    found: Origins = {}
    choices = {name: value for name, value in asdict(options).items() if value}
    for root, is_log in roots:
        source, place = str(root), _place(root, folder)
        for name in walk(root, {str(folder), str(folder.parent)}):
            if isinstance(name, Skipped):
                changes.skipped.append(name)
            # A log stays a log when the folder around it is indexed.
            elif is_log or name == source or name not in known or not known[name].is_log:
                try:
                    status = os.stat(name)  # noqa: PTH116, as making a Path costs more than the call
                    found[name] = Origin(source, is_log, place, status.st_size, status.st_mtime_ns, choices)
                except OSError as error:
                    changes.skipped.append(Skipped(name, error.strerror or str(error)))

    inside = tuple(f"{str(root).rstrip(os.sep)}{os.sep}" for root, _ in roots)
    unreadable = tuple(f"{skipped.source}{os.sep}" for skipped in changes.skipped)
    absent = {name: origin for name, origin in known.items() if name not in found}
    deleted = {name for name in absent if name.startswith(inside) and not name.startswith(unreadable)}
    changes.gone = sorted({name for name in deleted if not Path(name).exists()} | _moved(absent, found))
    for name, origin in sorted(found.items()):
        if name in known and known[name].stamp == origin.stamp:
            changes.unchanged += 1
            changes.skipped += (Skipped(*skipped) for skipped in known[name].skipped)
        else:
            changes.to_read[name] = origin
    return changes


def _place(root: Path, folder: Path) -> str:
    return os.path.relpath(root, folder) if root.drive == folder.drive else str(root)


def _moved(absent: Origins, found: Origins) -> set[str]:
    """The files of sources that are now somewhere else, and would otherwise be counted twice.

    Most of a source's files must be found again by name and size. It must also have left its old path, or have been
    copied along with the workspace.
    """
    if not absent:
        return set()
    moved: set[str] = set()
    named = _by_source(found)
    for (source, place), files in _by_source(absent).items():
        for (new_source, new_place), new_files in named.items():
            if (
                place
                and new_source != source
                and 2 * len(files.keys() & new_files.keys()) > len(files)
                and (place == new_place or not Path(source).exists())
            ):
                moved.update(files.values())
    return moved


def _by_source(origins: Origins) -> dict[tuple[str, str], dict[tuple[str, int], str]]:
    """Each source's files, by their path within it and their size."""
    sources: dict[tuple[str, str], dict[tuple[str, int], str]] = defaultdict(dict)
    for name, origin in origins.items():
        inner = name.removeprefix(origin.source) or Path(name).name
        sources[origin.source, origin.place][inner, origin.size] = name
    return sources
