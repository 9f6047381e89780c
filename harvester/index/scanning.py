"""Compares the user's files with those that the index has read."""

from __future__ import annotations

import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harvester.index.choices import Choices, place_of
from harvester.index.manifest import Origin, Origins
from harvester.model.document import Skipped
from harvester.outputs.recognition import OWN_OUTPUT, OutputLog
from harvester.readers.containers import explain
from harvester.readers.walking import DEPENDENCIES, walk

_HINDRANCE = re.compile(r"^it cannot be read \(|pip install")  # as readers put a system's error and a missing extra
_SAME_TIME = 2_000_000_000  # nanoseconds; some file systems and archives keep no finer time
_TELLING_SIZES = 3


@dataclass
class Changes:
    to_read: Origins = field(default_factory=dict)
    unchanged: int = 0
    gone: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)  # now, or when an unchanged file was read


def find_changes(roots: Sequence[tuple[Path, bool]], folder: Path, choices: Choices, known: Origins) -> Changes:
    """Each root is an absolute path, and whether it holds logs. `folder` is the index's own."""
    changes = Changes()
    found: Origins = {}
    for root, is_log in roots:
        for name, origin in _survey(Origin(str(root), is_log, place_of(root, folder)), folder, choices):
            if isinstance(origin, Origin):
                found[name] = origin
            else:
                changes.skipped.append(Skipped(name, origin))
    unwanted = _unwanted(changes.skipped, known)

    for name, origin in sorted(found.items()):
        if name in known and known[name].stamp == origin.stamp and not was_hindered(known[name]):
            changes.unchanged += 1
            changes.skipped += (Skipped(*skipped) for skipped in known[name].skipped)
        elif os.access(name, os.R_OK):
            changes.to_read[name] = origin
        else:  # what the index has of it stays
            changes.skipped.append(Skipped(name, "it cannot be read (permission denied)"))
            del found[name]

    inside = tuple(f"{str(root).rstrip(os.sep)}{os.sep}" for root, _ in roots)
    absent = {name: origin for name, origin in known.items() if origin.place and name not in found}
    deleted = {name for name in absent if name.startswith(inside) and _has_left(name, stat.S_ISREG)}
    changes.gone = sorted(deleted | (unwanted - found.keys()) | _moved(absent, found))
    return changes


def _survey(named: Origin, folder: Path, choices: Choices) -> Iterator[tuple[str, Origin | str]]:
    """Each path in a source, with how to read it or why not to."""
    root = Path(named.source)
    outputs = [OutputLog(folder.parent), OutputLog(root / ".harvester")]
    kept_out: set[str] = set()
    for name in walk(root, {str(folder), str(folder.parent)}):
        if isinstance(name, Skipped):
            yield name
        elif forgotten := choices.forgotten_around(name, named.source):
            kept_out.add(forgotten)
        else:
            try:
                status = os.stat(name)  # noqa: PTH116, as making a Path costs more than the call
            except OSError as error:
                yield name, explain(error)
                continue
            is_named_log = named.is_log and name == named.source
            is_output = not is_named_log and any(log.holds(name, status.st_size) for log in outputs)
            yield name, OWN_OUTPUT if is_output else choices.origin_of(name, named, status)
    yield from ((path, "it was forgotten; name it to index it again") for path in sorted(kept_out))


def _unwanted(skipped: list[Skipped], known: Origins) -> set[str]:
    """The files that were read once, and are now known for exports or for dependencies that the user did not name."""
    folders = tuple(f"{path}{os.sep}" for path, reason in skipped if reason.startswith(DEPENDENCIES))
    dependencies = {
        name
        for name, origin in known.items()
        if name.startswith(folders) and not f"{origin.source}{os.sep}".startswith(folders)
    }
    return dependencies | {path for path, reason in skipped if reason == OWN_OUTPUT and path in known}


def was_hindered(origin: Origin) -> bool:
    """Whether something was skipped for a reason outside the file, which may have passed."""
    return any(_HINDRANCE.search(reason) for _, reason in origin.skipped)


def _has_left(path: str, is_right_kind: Callable[[int], bool] = bool) -> bool:
    """What is only out of reach has not."""
    try:
        return not is_right_kind(Path(path).stat().st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _moved(absent: Origins, found: Origins) -> set[str]:
    """The files that are now somewhere else, and would otherwise be counted twice.

    A file that came along with the workspace has the same size, and the same path from there. A whole source goes if
    most of its files did so, or if it has left its old path and most are found again by name and size.
    """
    if not absent:
        return set()
    places = {_placed(name, origin) for name, origin in found.items()}
    moved = {name for name, origin in absent.items() if _placed(name, origin) in places}
    twins: dict[tuple[str, int], list[Origin]] = defaultdict(list)
    for name, origin in found.items():
        twins[_named(name, origin)].append(origin)
    sources: dict[str, Origins] = defaultdict(dict)
    for name, origin in absent.items():
        sources[origin.source][name] = origin
    for source, files in sources.items():
        has_left = _has_left(source)
        # Files that agree in name and in several sizes are no coincidence, whatever a copy did to their times.
        is_telling = len({origin.size for origin in files.values()}) >= _TELLING_SIZES
        successors = Counter(
            new.source
            for name, old in files.items()
            for new in twins.get(_named(name, old), ())
            if new.place == old.place or (has_left and (is_telling or abs(new.modified - old.modified) < _SAME_TIME))
        )
        if 2 * max(successors.values(), default=0) > len(files):
            moved.update(files)
    return moved


def _placed(name: str, origin: Origin) -> tuple[str, int]:
    """A file's path from the index, and its size."""
    return origin.place + name.removeprefix(origin.source), origin.size


def _named(name: str, origin: Origin) -> tuple[str, int]:
    """A file's path within its source, and its size."""
    return name.removeprefix(origin.source) or Path(name).name, origin.size
