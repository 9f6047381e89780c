"""The index on disk: a folder for each segment, and a manifest that is replaced in one step."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from harvester.index.schema import Arrays
from harvester.model.errors import WorkspaceError
from harvester.model.report import SourceSummary
from harvester.text.language import DEFAULT_LANGUAGE

FORMAT = 1
MANIFEST = "manifest.json"


class SegmentEntry(NamedTuple):
    name: str
    is_log: bool
    tokens: int


class OriginEntry(NamedTuple):
    """A file, or a stream of documents, as it was when it was read."""

    source: str  # what the user named
    is_log: bool
    stamp: str  # changes when it has to be read again
    documents: int
    tokens: int
    skipped: list[tuple[str, str]]


@dataclass
class Manifest:
    language: str = DEFAULT_LANGUAGE
    version: str = ""  # also names the file of origins, which only writers need
    segments: list[SegmentEntry] = field(default_factory=list)
    sources: list[SourceSummary] = field(default_factory=list)


def read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] > FORMAT:
            raise WorkspaceError(f"The index in {folder} was written by a newer harvester. Upgrade to open it.")
        segments = [SegmentEntry(*entry) for entry in stored["segments"]]
        sources = [SourceSummary(**entry) for entry in stored["sources"]]
        return Manifest(stored["language"], stored["version"], segments, sources)
    except FileNotFoundError:
        return Manifest()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, error: Exception) -> WorkspaceError:
    return WorkspaceError(
        f"The index in {folder} cannot be read ({error}). Delete that folder and index again; marks are kept elsewhere."
    )


def read_origins(folder: Path, manifest: Manifest) -> dict[str, OriginEntry]:
    if not manifest.version:
        return {}
    try:
        stored = json.loads((folder / f"origins-{manifest.version}.json").read_bytes())
    except (OSError, ValueError) as error:
        raise damaged(folder, error) from error
    return {name: OriginEntry(*entry) for name, entry in stored.items()}


def publish(folder: Path, manifest: Manifest, origins: dict[str, OriginEntry]) -> None:
    """Make a new state the current one. A crash before the rename leaves the old state whole."""
    manifest.version = new_name()
    with _durable(folder / f"origins-{manifest.version}.json") as file:
        file.write(json.dumps(origins).encode())
    draft = folder / f"{MANIFEST}.draft"
    with _durable(draft) as file:
        file.write(json.dumps({"format": FORMAT} | asdict(manifest)).encode())
    draft.replace(folder / MANIFEST)
    _sync_folder(folder)


def remove_unused(folder: Path, manifest: Manifest) -> None:
    used = {entry.name for entry in manifest.segments} | {f"origins-{manifest.version}.json"}
    for path in folder.glob("segment-*"):
        if path.name not in used:
            shutil.rmtree(path, ignore_errors=True)
    for path in folder.glob("origins-*.json"):
        if path.name not in used:
            path.unlink()


def new_name() -> str:
    return uuid.uuid4().hex[:16]


def save_segment(folder: Path, arrays: Arrays, *, durable: bool) -> str:
    """Write arrays under a new name, and return it. Batches on their way into a segment need not be durable."""
    path = folder / f"segment-{new_name()}"
    path.mkdir()
    for name, array in arrays.items():
        with _durable(path / f"{name}.npy") if durable else (path / f"{name}.npy").open("wb") as file:
            np.save(file, array, allow_pickle=False)
    if durable:
        _sync_folder(path)
    return path.name


def load_segment(path: Path) -> Arrays:
    return {file.stem: np.asarray(np.load(file, mmap_mode="r", allow_pickle=False)) for file in path.iterdir()}


@contextmanager
def _durable(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
