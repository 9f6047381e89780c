"""How far a task has read into a large file, so that the run after a killed one goes on from there.

A checkpoint lists the batches that are already on disk. They are no part of the index until the whole file is read.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from harvester.index.columns import load_arrays
from harvester.index.manifest import ANALYSIS, DamagedIndexError, Origin, SegmentEntry, new_name, remove_files
from harvester.readers.shares import Bookmark, Share
from harvester.text.spelling import hash_text

PARTIAL = "partial"  # begins the names of checkpoints and of their batches


@dataclass(frozen=True, slots=True)
class Checkpoint:
    key: str  # of the file, and of all that decides what reading it gives
    share: Share
    read: Origin  # with the counts so far
    bookmark: Bookmark | None = field(default_factory=Bookmark)  # the next record; None once all are read
    batches: tuple[SegmentEntry, ...] = ()

    def save(self, folder: Path) -> None:
        """It need not outlast a power cut, which only means that the file is read from its start."""
        draft = folder / f"{PARTIAL}-{new_name()}"
        draft.write_bytes(json.dumps(asdict(self)).encode())
        draft.replace(folder / self.file_name)

    @property
    def file_name(self) -> str:
        return f"{PARTIAL}-{self.key}-{self.share.number}.checkpoint"


def checkpoint_key(name: str, origin: Origin, language: str, run: int) -> str:
    return f"{hash_text(repr((name, origin.source, origin.stamp, language, run, ANALYSIS))):016x}"


def recover_checkpoints(folder: Path, keys: Collection[str]) -> list[Checkpoint]:
    """The sound ones with these keys. All else that earlier runs left is removed."""
    found = []
    for path in folder.glob(f"{PARTIAL}-*.checkpoint"):
        with suppress(ValueError, msgspec.ValidationError, DamagedIndexError):
            checkpoint = msgspec.convert(json.loads(path.read_bytes()), Checkpoint)
            if checkpoint.key in keys:
                for batch in checkpoint.batches:
                    load_arrays(folder, batch.tables, verify=True)
                found.append(checkpoint)
    remove_checkpoints(folder, but=found)
    return found


def remove_checkpoints(folder: Path, but: Collection[Checkpoint] = ()) -> None:
    kept = {name for each in but for name in (each.file_name, *(batch.tables.name for batch in each.batches))}
    remove_files(folder, [path.name for path in folder.glob(f"{PARTIAL}-*") if path.name not in kept])
