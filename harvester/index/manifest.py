"""What an index holds: its segments and the files that they came from. The manifest is replaced in one step."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from harvester.files import replacing
from harvester.model.errors import DamageError, NewerFormatError, WorkspaceError
from harvester.model.report import SourceSummary

FORMAT = 2
# Raise this when the same text would give other tokens, groups or names. Every index is then rebuilt from its own text.
ANALYSIS = 4
MANIFEST = "manifest.json"
_OWN_FILES = ("batch-*", "tables-*", "postings-*", "lexicon-*", "origins-*", "spare-*", "discovered-*")


class FileEntry(NamedTuple):
    """A file of arrays, as it was written."""

    name: str
    size: int
    checksum: str
    modified: int  # in seconds


class SegmentEntry(NamedTuple):
    is_log: bool
    tokens: int
    tables: FileEntry
    postings: FileEntry | None = None  # a batch on its way into a segment has none

    @property
    def files(self) -> list[FileEntry]:
        return [self.tables, self.postings] if self.postings else [self.tables]


@dataclass(slots=True)
class Origin:
    """A file, or a stream of documents, as it was when it was read."""

    source: str  # what the user named
    is_log: bool = False
    place: str = ""  # the path from the index to the source; empty for a stream
    size: int = 0
    modified: int = 0  # in nanoseconds
    options: dict[str, str] = field(default_factory=dict)
    documents: int = 0  # or queries
    tokens: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)

    def joined(self, more: Origin) -> Origin:
        """With what was read of another part of the same file."""
        documents, tokens = self.documents + more.documents, self.tokens + more.tokens
        return replace(self, documents=documents, tokens=tokens, skipped=self.skipped + more.skipped)

    @property
    def stamp(self) -> tuple[object, ...]:
        """Changes when the file has to be read again."""
        return self.is_log, self.size, self.modified, self.options


Origins = dict[str, Origin]


@dataclass
class Manifest:
    language: str = ""  # empty until it is chosen
    version: str = ""
    segments: list[SegmentEntry] = field(default_factory=list)
    sources: list[SourceSummary] = field(default_factory=list)
    analysis: int = ANALYSIS  # 0 in format 1
    runs: list[str] = field(default_factory=list)  # when each run that added text began, in UTC; empty if not known
    forgotten: list[int] = field(default_factory=list)  # keys of the paths that stay out when their folder is indexed
    lexicons: dict[str, FileEntry] = field(default_factory=dict)  # by `lexicon_key`; an interrupted run leaves none

    @property
    def files(self) -> list[FileEntry]:
        return [*(file for entry in self.segments for file in entry.files), *self.lexicons.values()]

    @property
    def is_stale(self) -> bool:
        return bool(self.segments) and self.analysis != ANALYSIS

    @property
    def origins_file(self) -> str:
        """Only writers need it."""
        return f"origins-{self.version}.json"

    @property
    def spare_file(self) -> str:
        """A second copy of the manifest and the origins, from which either can be mended."""
        return f"spare-{self.version}.json"

    @property
    def discovery_file(self) -> str:
        """The classes that were discovered in this version, if any were asked for."""
        return f"discovered-{self.version}.json.gz"


class DamagedIndexError(DamageError):
    def __init__(self, path: Path, problem: str, advice: str = "") -> None:
        super().__init__(path, problem, advice)
        self.path, self.problem = path, problem


def read_manifest(folder: Path) -> Manifest:
    """A folder with no manifest is an empty index, unless it has segments: a manifest is written before any of them."""
    path = folder / MANIFEST
    if not path.exists() and not any(folder.glob("tables-*")):
        return Manifest()
    with _reading(path) as content:
        return _manifest_of(content)


def read_origins(folder: Path, manifest: Manifest) -> Origins:
    if not manifest.version:
        return {}
    with _reading(folder / manifest.origins_file) as content:
        return _origins_of(content)


def read_spare(path: Path) -> tuple[Manifest, Origins]:
    with _reading(path) as content:
        return _manifest_of(content["manifest"]), _origins_of(content["origins"])


def publish(folder: Path, manifest: Manifest, origins: Origins) -> None:
    """Make a new state the current one. A crash before the last step leaves the old state whole."""
    manifest.version = new_name()
    rows = {name: [getattr(origin, slot) for slot in Origin.__slots__] for name, origin in origins.items()}
    listed, head = json.dumps(rows), json.dumps(asdict(manifest))
    _write(folder / manifest.origins_file, listed)
    _write(folder / manifest.spare_file, f'{{"manifest": {head}, "origins": {listed}}}')
    _write(folder / MANIFEST, head)


def remove_unused(folder: Path, manifest: Manifest) -> None:
    used = {file.name for file in manifest.files}
    used |= {manifest.origins_file, manifest.spare_file, manifest.discovery_file}
    remove_files(folder, [path.name for kind in _OWN_FILES for path in folder.glob(kind) if path.name not in used])


def remove_files(folder: Path, names: list[str]) -> None:
    for name in names:
        with suppress(OSError):  # Windows keeps a file that a reader has open, and a later run removes it
            (folder / name).unlink()


def new_name() -> str:
    return os.urandom(8).hex()


def _manifest_of(content: Any) -> Manifest:
    segments = [
        SegmentEntry(is_log, tokens, FileEntry(*tables), FileEntry(*postings))
        for is_log, tokens, tables, postings in content["segments"]
    ]
    sources = [SourceSummary(**entry) for entry in content["sources"]]
    since_format_2 = content.get("analysis", 0), content.get("runs", []), content.get("forgotten", [])
    lexicons = {key: FileEntry(*file) for key, file in content.get("lexicons", {}).items()}
    return Manifest(content["language"], content["version"], segments, sources, *since_format_2, lexicons)


def _origins_of(content: Any) -> Origins:
    return {name: Origin(*row) for name, row in content.items()}


def _write(path: Path, content: str) -> None:
    with replacing(path) as file:
        file.write(f'{{"format": {FORMAT}, "checksum": {zlib.crc32(content.encode())}, "content": {content}}}'.encode())


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise NewerFormatError(
                f"The index in {path.parent} has format {stored['format']}, and this release of harvester reads up to "
                f"{FORMAT}. It was left untouched. Upgrade harvester, or use another workspace."
            )
        if zlib.crc32(json.dumps(stored["content"]).encode()) != stored["checksum"]:
            raise DamagedIndexError(path, "does not match its checksum")
        yield stored["content"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedIndexError(path, "is not as it was written") from error
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> WorkspaceError:
    """A missing file is damage. One that is only out of reach must not be repaired away."""
    if isinstance(error, FileNotFoundError):
        return DamagedIndexError(path, "is missing")
    return WorkspaceError(f"Cannot read {path}: {error.strerror or error}. Check its permissions and its disk.")
