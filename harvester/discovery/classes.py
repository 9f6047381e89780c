"""What discovery returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harvester.kb.names import name_key, suggest
from harvester.model.errors import UsageError
from harvester.model.request import ClassSpec

DEFAULT_LIMIT = 40


@dataclass(frozen=True, slots=True)
class DiscoveredClass:
    """A class that the corpus holds. `Workspace.harvest` takes one, and finds all its members."""

    name: str  # no other class of the same list has it
    size: int  # an estimate of its members in the corpus
    members: tuple[str, ...]  # the best ones, best first
    parent: str | None = None  # the name of a wider class in the same list
    seeds: tuple[str, ...] = ()  # the members from which a harvest starts
    labelled: bool = True  # False if the corpus has no word for it, so that its name only lists a few members

    @property
    def spec(self) -> ClassSpec:
        return ClassSpec(self.name if self.labelled else None, seeds=self.seeds)


def first_classes(classes: Sequence[DiscoveredClass], limit: int | None) -> list[DiscoveredClass]:
    """One whose parent is left out is given its nearest ancestor that is not."""
    parents, kept = {each.name: each.parent for each in classes}, {each.name for each in classes[:limit]}

    def ancestor(name: str | None) -> str | None:
        return name if name is None or name in kept else ancestor(parents[name])

    return [replace(each, parent=ancestor(each.parent)) for each in classes[:limit]]


def class_named(name: str, classes: Sequence[DiscoveredClass]) -> DiscoveredClass:
    matches = [each for each in classes if name_key(each.name) == name_key(name)]
    if not matches:
        near = suggest(name, [each.name for each in classes])
        raise UsageError(f"No discovered class is called {name!r}.{near} `harvester discover -n 0` lists them all.")
    return min(matches, key=lambda each: each.name != name)
