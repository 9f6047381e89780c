"""Named arrays in one file, which is mapped into memory: a line of JSON that lists them, then their bytes."""

from __future__ import annotations

import json
import mmap
import os
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from harvester.arrays import Ints
from harvester.index.manifest import DamagedIndexError, FileEntry, new_name, unreadable
from harvester.index.schema import Arrays
from harvester.index.streams import Stream

Columns = Mapping[str, Ints | Stream]

_ALIGNMENT = 64
_ALWAYS_VERIFIED = 16 << 20  # bytes; a few milliseconds' work
_LEAST_MAPPED = 2 << 20  # bytes; a map holds its file open, and a segment may be joined from thousands of small batches


def save_arrays(folder: Path, kind: str, arrays: Columns) -> FileEntry:
    """Write under a new name. The file may not have reached the disk until it is flushed."""
    path, checksum = folder / f"{kind}-{new_name()}", xxh3_64()
    layout = json.dumps({name: [array.dtype.str, array.size] for name, array in arrays.items()})
    with path.open("xb") as file:
        for part in (np.frombuffer(f"{layout}\n".encode(), np.uint8), *arrays.values()):
            blocks = (
                np.ascontiguousarray(block).data for block in (part.blocks if isinstance(part, Stream) else [part])
            )
            for data in chain(blocks, [memoryview(bytes(-part.size * part.dtype.itemsize % _ALIGNMENT))]):
                file.write(data)
                checksum.update(data)
        # In the past, so that any later write shows; and even, as some file systems and archives keep no odd seconds.
        entry = FileEntry(path.name, file.tell(), checksum.hexdigest(), int(time.time()) // 2 * 2 - 2)
    _stamp(path, entry)
    return entry


def flush_files(folder: Path, entries: Iterable[FileEntry]) -> None:
    """Wait until they would outlast a power cut. One that is missing is reported by whoever needs to read it."""
    mode = "r+b" if sys.platform == "win32" else "rb"
    for entry in entries:
        with suppress(FileNotFoundError), (folder / entry.name).open(mode) as file:
            os.fsync(file.fileno())


def load_arrays(folder: Path, entry: FileEntry, *, verify: bool = False) -> Arrays:
    """Reading a large file through takes longer than a harvest, so unless asked that waits until it was touched."""
    path = folder / entry.name
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size != entry.size:
                raise DamagedIndexError(path, f"has {status.st_size:,} bytes instead of {entry.size:,}")
            touched = status.st_mtime != entry.modified
            if verify or touched or entry.size <= _ALWAYS_VERIFIED:
                checksum = xxh3_64()
                while chunk := file.read(1 << 18):
                    checksum.update(chunk)
                if checksum.hexdigest() != entry.checksum:
                    raise DamagedIndexError(path, "does not match its checksum")
            file.seek(0)
            body = file.read() if entry.size < _LEAST_MAPPED else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise unreadable(path, error) from error
    if touched and entry.size > _ALWAYS_VERIFIED:
        _stamp(path, entry)  # it was only copied, and need not be read through again
    try:
        return _lay_out(body)
    except (ValueError, TypeError, AttributeError) as error:
        raise DamagedIndexError(path, "does not match its checksum") from error


def _lay_out(body: bytes | mmap.mmap) -> Arrays:
    arrays: Arrays = {}
    end = body.find(b"\n", 0) + 1
    for name, (dtype, length) in json.loads(body[:end]).items():
        start = end + -end % _ALIGNMENT
        arrays[name] = np.frombuffer(body, dtype, length, start)
        end = start + arrays[name].nbytes
    return arrays


def _stamp(path: Path, entry: FileEntry) -> None:
    with suppress(OSError):
        os.utime(path, (entry.modified, entry.modified))
