"""What the user chose for a folder holds when it is indexed again: its options, its logs, and what was forgotten."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from harvester.index.manifest import Origin, Origins
from harvester.readers import ReadOptions
from harvester.text.spelling import hash_text

_NO_CHOICE = Origin("")


def place_of(path: Path, folder: Path) -> str:
    """The way from the index to a path, which stays the same when the two move together."""
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)


def path_keys(path: Path, folder: Path) -> set[int]:
    """What the index keeps of a forgotten path. Its name may be the very thing that was to go."""
    return {hash_text(str(path)), hash_text(place_of(path, folder))}


class Choices:
    def __init__(self, folder: Path, known: Origins, forgotten: list[int], options: ReadOptions) -> None:
        """`options` are those of this run. They win over earlier ones, and an empty one takes an earlier one back."""
        self._folder, self._forgotten = folder, set(forgotten)
        self._given = {name: value for name, value in asdict(options).items() if value is not None}
        self._known = known
        self._earlier: Origins = {}  # by the path of a file or source, where it was and where it would have moved to
        for name, origin in known.items():
            if origin.place and (origin.is_log or origin.options):
                for source in (os.path.normpath(folder / origin.place), origin.source):
                    chosen = replace(origin, source=source)
                    self._earlier[source] = self._earlier[source + name.removeprefix(origin.source)] = chosen

    def origin_of(self, name: str, named: Origin, status: os.stat_result) -> Origin:
        """How to read a file that was found in the source that is `named` in this run."""
        earlier = self._earlier_of(name)
        is_within = f"{earlier.source}{os.sep}".startswith(named.source.rstrip(os.sep) + os.sep)
        chosen = earlier if earlier.source and is_within and name != named.source and not named.is_log else named
        options = {option: value for option, value in (earlier.options | self._given).items() if value}
        return Origin(chosen.source, chosen.is_log, chosen.place, status.st_size, status.st_mtime_ns, options)

    def forgotten_around(self, name: str, source: str) -> str | None:
        """The forgotten path that keeps a file out, unless the user has since named that path or one within it."""
        if not self._forgotten or name in self._known:
            return None
        within = (path for path in _path_and_parents(name) if len(path) > len(source))
        return next((path for path in within if self._forgotten & path_keys(Path(path), self._folder)), None)

    def _earlier_of(self, name: str) -> Origin:
        """A file keeps what was chosen for it, and a new one follows the nearest source around it."""
        if name in self._known or not self._earlier:
            return self._earlier.get(name, _NO_CHOICE)
        return next((self._earlier[path] for path in _path_and_parents(name) if path in self._earlier), _NO_CHOICE)


def _path_and_parents(name: str) -> Iterator[str]:
    yield name
    yield from map(str, Path(name).parents)
