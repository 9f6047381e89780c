"""Keeps the files that are dropped on the page. They are copied into one folder of the workspace, and nowhere else."""

from __future__ import annotations

import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Annotated

import msgspec

from harvester.files import replacing, unwritable
from harvester.model.errors import HarvesterError, SourceError, UsageError
from harvester.readers.limits import LARGEST_FILE, MEGABYTE, too_large
from harvester.readers.walking import DEPENDENCIES, dependency_folder, is_hidden

MOST_FILES = 20_000  # in one drop
MOST_BYTES = 4096 * MEGABYTE
_LONGEST_LIST = MEGABYTE  # of the files in one request
LARGEST_BATCH = LARGEST_FILE + _LONGEST_LIST
_SPARE_ROOM = 256 * MEGABYTE  # left on the disk, so that marks can still be saved
_DEEPEST, _LONGEST_STEP, _LONGEST_PATH = 32, 255, 1024  # folders; bytes; bytes
# On some system each of these ends a name, or names a drive.
_UNSAFE = re.compile(r"[\x00-\x1f\\:\ud800-\udfff]")


@dataclass
class Received:
    dropped: frozenset[str] = frozenset()  # the files and folders at the top of the drop
    replaced: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)


class _FileList(msgspec.Struct):
    paths: list[str]
    sizes: list[Annotated[int, msgspec.Meta(ge=0)]]


def read_list(line: bytes) -> list[tuple[str, int]]:
    try:
        listed = msgspec.json.decode(line, type=_FileList)
        return list(zip(listed.paths, listed.sizes, strict=True))
    except (msgspec.DecodeError, ValueError) as error:
        raise UsageError(f"Give `paths`, and in `sizes` a size in bytes for each: {error}.") from error


class Uploads:
    """A file is known by its path within the drop, with "/" between the steps."""

    def __init__(self, workspace_folder: Path) -> None:
        self.folder = workspace_folder.resolve() / "dropped-files"

    def plan(self, files: Sequence[tuple[str, int]]) -> dict[str, str]:
        """Which of these paths and sizes to leave out, and why. A drop that is past a limit is refused whole."""
        skipped = {path: reason for path, size in files if (reason := _why_skipped(path, size))}
        sizes = [size for path, size in files if path not in skipped]
        if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
            raise UsageError(
                f"One drop may hold {MOST_FILES:,} files and {MOST_BYTES // MEGABYTE:,} MB, and this has "
                f"{len(sizes):,} and {sum(sizes) // MEGABYTE:,} MB. Drop it in parts, or read the folder in place."
            )
        self._require_room(sum(sizes))
        return skipped

    def receive(self, stream: IO[bytes]) -> Received:
        """Copy the files that follow the line which lists them. One that cannot be kept does not stop the others."""
        files = read_list(stream.readline(_LONGEST_LIST))
        received = Received(skipped=list(self.plan(files).items()))
        unwanted = dict(received.skipped)
        for path, size in files:
            chunks = _chunks(stream, size)
            try:
                if path not in unwanted:
                    received.replaced += self._save(path, chunks)
                    received.dropped |= {path.partition("/")[0]}
            except HarvesterError as error:
                received.skipped.append((path, str(error)))
            deque(chunks, maxlen=0)  # passes over what was not copied
        return received

    def _save(self, path: str, chunks: Iterable[bytes]) -> bool:
        """Whether it took the place of an earlier copy."""
        try:
            target = self.locate(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            known = target.exists()
        except OSError as error:
            raise unwritable(self.folder / path, error) from error
        with replacing(target, in_bulk=True) as copy:
            copy.writelines(chunks)
        return known

    def locate(self, path: str) -> Path:
        if not _is_plain(path):
            raise UsageError(f"{path!r} is not the path of a dropped file.")
        target = self.folder / _UNSAFE.sub("_", path)
        if target.resolve() != target:
            raise UsageError(f"{path!r} leads out of {self.folder} by a link. Remove the link.")
        return target

    def holds(self, source: str) -> bool:
        return Path(source).parent == self.folder

    def remove(self, source: str) -> None:
        """Delete the copy of a dropped file or folder. Any other source is the user's own, and is left alone."""
        if self.holds(source):
            copy = self.locate(Path(source).name)
            if copy.is_dir():
                shutil.rmtree(copy)
            else:
                copy.unlink(missing_ok=True)

    def _require_room(self, size: int) -> None:
        free = shutil.disk_usage(next(filter(Path.exists, (self.folder, *self.folder.parents)))).free
        if size + _SPARE_ROOM > free:
            raise SourceError(
                f"The workspace's disk has {free // MEGABYTE:,} MB free, too little for a copy. "
                "Make room, or read the folder in place."
            )


def _chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size:
        if not (chunk := stream.read(min(size, MEGABYTE))):
            raise SourceError("it arrived incomplete")
        size -= len(chunk)
        yield chunk


def _is_plain(path: str) -> bool:
    """Whether each step goes down, and is short enough for a file system."""
    encoded = path.encode(errors="replace")
    steps = encoded.split(b"/")
    fits = len(encoded) <= _LONGEST_PATH and len(steps) <= _DEEPEST
    return fits and all(step.strip(b". ") and len(step) <= _LONGEST_STEP for step in steps)


def _why_skipped(path: str, size: int) -> str | None:
    if not _is_plain(path):
        return "its path is too long, or is not a plain one"
    if is_hidden(path):
        return "it is hidden"
    if dependency_folder(path):
        return DEPENDENCIES
    return str(too_large(LARGEST_FILE)) if size > LARGEST_FILE else None
