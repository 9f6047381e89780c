"""Keeps the discovered classes beside the index, whose next change removes them."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harvester.discovery.classes import DiscoveredClass
from harvester.files import replacing
from harvester.index.manifest import read_manifest
from harvester.model.errors import HarvesterError

if TYPE_CHECKING:
    from harvester.index import Index

METHOD = 1  # raise this when the same index would give other classes


def all_classes(
    index_folder: Path, open_index: Callable[[], Index], cluster: str | None = None
) -> list[DiscoveredClass]:
    """Those that were kept, unless they are missing or damaged."""
    manifest = read_manifest(index_folder)
    with suppress(OSError, EOFError, zlib.error, msgspec.DecodeError):
        content = gzip.decompress((index_folder / manifest.discovery_file).read_bytes())
        method, classes = msgspec.json.decode(content, type=tuple[int, list[DiscoveredClass]])
        if method == METHOD and not manifest.is_stale:
            return classes

    from harvester.discovery.discovering import discover_classes
    from harvester.index.on_cluster import with_cluster

    with with_cluster(open_index(), cluster) as index, index.on_workers():
        classes = discover_classes(index)
    if (manifest := read_manifest(index_folder)).version == index.version:
        # A read-only workspace is no reason to fail.
        with suppress(HarvesterError), replacing(index_folder / manifest.discovery_file) as file:
            file.write(gzip.compress(msgspec.json.encode((METHOD, classes))))
    return classes
