"""The public object."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.model.harvest import Harvest
from harvester.model.report import IndexReport
from harvester.model.request import ClassSpec

if TYPE_CHECKING:
    from harvester.index import Index


class Workspace:
    """A folder that holds an index and a knowledge base."""

    def __init__(self, folder: str | Path = ".harvester") -> None:
        self.folder = Path(folder)
        self._index: Index | None = None

    def index(self, sources: Sequence[str | Path] = (), queries: Sequence[str | Path] = ()) -> IndexReport:
        from harvester.index.update import update_index

        self._index = None
        return update_index(self.folder / "index", list(map(Path, sources)), list(map(Path, queries)))

    def harvest(
        self, name: str | None = None, seeds: Sequence[str] = (), negatives: Sequence[str] = (), *, save: bool = True
    ) -> Harvest:
        from harvester.index import Index
        from harvester.loop import run_harvest

        self._index = self._index or Index(self.folder / "index")
        return run_harvest(self._index, ClassSpec(name, (), tuple(seeds), tuple(negatives)))
