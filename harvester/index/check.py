"""Finds damage in an index, and rebuilds what can be derived: postings from tables, and tables from source files."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harvester.index.columns import load_arrays
from harvester.index.ingest import ingest
from harvester.index.manifest import (
    ANALYSIS,
    MANIFEST,
    DamagedIndexError,
    Manifest,
    Origins,
    SegmentEntry,
    read_manifest,
    read_origins,
    read_spare,
    remove_files,
    remove_unused,
    unreadable,
)
from harvester.index.rebuilding import rebuild
from harvester.index.scanning import was_hindered
from harvester.index.sealing import save_postings
from harvester.index.writer import Writer, locked
from harvester.model.report import REPAIR_ADVICE, Damage
from harvester.workers import Workers

_NAMED = 5  # lost sources
_UNREAD = -1  # as a file's time, so that whichever run comes next reads it
_CURES = {
    "lexicon": "It was rebuilt from the segments.",
    "postings": "It was rebuilt from the segment's tables.",
    "tables": "Its source files were read again.",
}
_ALL_TABLES = "tables-*"  # stands for a file's name in a fault


def check_index(folder: Path, *, repair: bool) -> list[Damage]:
    """Read every file through. Only a repair writes, and it deletes nothing that it cannot make again."""
    found = _Survey(folder)
    while found.faults and found.is_outdated():  # a writer has replaced the files meanwhile
        found = _Survey(folder)
    if not repair or not found.faults or not found.manifest:
        return found.report()
    with locked(folder):
        return (_Survey(folder) if found.is_outdated() else found).repair()


class _Survey:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._seen = self._manifest_bytes()
        self.faults: dict[str, str] = {}  # a file's name, and what is wrong with it
        self.manifest: Manifest | None = None
        self._origins: Origins = {}
        self._read_catalogue()
        self._verify_segments()
        if awaited := len(_awaited(self._origins)):
            self.faults[_ALL_TABLES] = f"lacks {awaited:,} of the source files, which an earlier repair did not read"

    def is_outdated(self) -> bool:
        return self._manifest_bytes() != self._seen

    def report(self) -> list[Damage]:
        if not self.manifest:
            remedy = (
                f"Its spare copy is lost too. Restore {self._folder} from a backup, or move it away and index again."
            )
            return [self._damage(name, remedy, False) for name in self.faults]
        return [self._damage(name, REPAIR_ADVICE, False) for name in self.faults]

    def repair(self) -> list[Damage]:
        if not self.manifest:
            return self.report()
        ruined = [entry for entry in self.manifest.segments if entry.tables.name in self.faults]
        sound = [self._with_postings(entry) for entry in self.manifest.segments if entry not in ruined]
        lexicons = {key: file for key, file in self.manifest.lexicons.items() if file.name not in self.faults}
        writer = Writer(self._folder, replace(self.manifest, segments=sound, lexicons=lexicons), self._origins)
        short = _recount(writer) if ruined else {}
        kept = [self._folder / f"damaged-{entry.tables.name}" for entry in ruined]
        for entry, path in zip(ruined, kept, strict=True):
            with suppress(FileNotFoundError):  # it may turn out to hold the only copy of some text
                (self._folder / entry.tables.name).rename(path)
        if writer.manifest.analysis != ANALYSIS:
            rebuild(writer, Workers())
        readable = _awaited(writer.origins)
        for name, origin in readable.items():
            status = Path(name).stat()
            readable[name] = replace(origin, size=status.st_size, modified=status.st_mtime_ns)
        ingest(writer, readable, (), Workers())
        lost = {origin.source for name, origin in short.items() if name not in readable}
        lost |= {origin.source for name, origin in readable.items() if was_hindered(writer.origins[name])}
        remove_files(self._folder, [] if lost else [path.name for path in kept])
        remove_unused(self._folder, writer.manifest)
        return [self._outcome(name, sorted(lost)) for name in self.faults]

    def _outcome(self, name: str, lost: list[str]) -> Damage:
        if not lost or not name.startswith("tables-"):
            return self._damage(name, _CURES.get(name.partition("-")[0], "It was restored from its other copy."), True)
        names = ", ".join(lost[:_NAMED]) + (f" and {len(lost) - _NAMED} more" if len(lost) > _NAMED else "")
        remedy = f"The index works again, but lacks documents that could not be read anew. Index these again: {names}."
        return self._damage(name, remedy, False)

    def _damage(self, name: str, remedy: str, repaired: bool) -> Damage:
        return Damage(f"{self._folder.name}/{name}", f"It {self.faults[name]}.", remedy, repaired)

    def _manifest_bytes(self) -> bytes:
        path = self._folder / MANIFEST
        try:
            return path.read_bytes() if path.is_file() else b""
        except OSError as error:
            raise unreadable(path, error) from error

    def _read_catalogue(self) -> None:
        spares = sorted(self._folder.glob("spare-*.json"), key=lambda path: path.name)
        try:
            manifest = read_manifest(self._folder)
            own = [self._folder / manifest.spare_file] if manifest.version else []
            spares = own + spares  # the manifest may be an old one, put back among newer files
            self._origins, self.manifest, spares = read_origins(self._folder, manifest), manifest, own
        except DamagedIndexError as error:
            self.faults[error.path.name] = error.problem
        for path in spares:
            try:
                spare = read_spare(path)
            except DamagedIndexError as error:
                self.faults[error.path.name] = error.problem
                continue
            # A crash can leave two spares. The one to take is one whose segments are still there.
            if not self.manifest or self._missing(spare[0]) < self._missing(self.manifest):
                self.manifest, self._origins = spare

    def _missing(self, manifest: Manifest) -> int:
        return sum(not (self._folder / file.name).exists() for file in manifest.files)

    def _verify_segments(self) -> None:
        for file in self.manifest.files if self.manifest else []:
            try:
                load_arrays(self._folder, file, verify=True)
            except DamagedIndexError as error:
                self.faults[file.name] = error.problem

    def _with_postings(self, entry: SegmentEntry) -> SegmentEntry:
        is_to_be_rebuilt = self.manifest and self.manifest.is_stale
        if is_to_be_rebuilt or (entry.postings and entry.postings.name not in self.faults):
            return entry
        return entry._replace(
            postings=save_postings(self._folder, load_arrays(self._folder, entry.tables), entry.is_log)
        )


def _awaited(origins: Origins) -> Origins:
    """The files whose text was lost, and that can be read now."""
    unread = (name for name, origin in origins.items() if origin.modified == _UNREAD and origin.place)
    return {name: origins[name] for name in unread if os.access(name, os.R_OK) and Path(name).is_file()}


def _recount(writer: Writer) -> Origins:
    """Set each origin's counts to what the segments hold, and return those that fell short."""
    stored = writer.count_stored()
    short = {name: origin for name, origin in writer.origins.items() if stored[name][0] < origin.documents}
    for name, origin in short.items():
        origin.documents, origin.tokens = stored[name]
        origin.modified = _UNREAD
    return short
