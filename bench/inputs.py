"""Data that several benchmarks start from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.cases import WORK, open_index, unpack
from harvester import Workspace


def labelled_set(name: str) -> Path:
    return unpack() / "labelled" / name


def whole_log() -> str:
    return "".join(path.read_text("utf-8") for path in sorted((unpack() / "queries").iterdir()))


@contextmanager
def workspace_on(corpus: str) -> Iterator[Workspace]:
    """With no classes yet. Its index is the one that all benchmarks share, so it must only be read."""
    open_index(corpus)
    with TemporaryDirectory() as scratch:
        Path(scratch, "index").symlink_to(WORK / corpus / "index")
        yield Workspace(scratch)
