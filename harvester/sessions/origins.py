"""The files that a workspace's index has read."""

from __future__ import annotations

from pathlib import Path

from harvester.index.manifest import read_manifest, read_origins


def indexed_files(workspace_folder: Path) -> set[str]:
    """Their resolved paths, and the names of streams. A file that was skipped whole is not among them."""
    folder = workspace_folder / "index"
    return {name for name, origin in read_origins(folder, read_manifest(folder)).items() if origin.documents}
