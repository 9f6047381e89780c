"""From an index to its classes: propose, extend, name and choose."""

from __future__ import annotations

from collections.abc import Sequence

from harvester.discovery.classes import DiscoveredClass
from harvester.discovery.extents import find_extents
from harvester.discovery.kinds import coarse_classes
from harvester.discovery.labels import Labels
from harvester.discovery.lists import read_lists
from harvester.discovery.matrices import stacked
from harvester.discovery.members import best_members, estimate_size
from harvester.discovery.naming import Option, name_options
from harvester.discovery.pool import FEWEST_MEMBERS, Pool, choose_pool
from harvester.discovery.proposals import propose
from harvester.discovery.selection import Choice, choose
from harvester.discovery.sightings import find_sightings
from harvester.discovery.tree import find_parents
from harvester.index import Index
from harvester.sweep.windows import Windows

_SEEDS, _NAMING_MEMBERS = 5, 3


def discover_classes(index: Index) -> list[DiscoveredClass]:
    """Best first."""
    if not (pool := choose_pool(index.lexicon)):
        return []
    lists = read_lists(index.main, pool.names)
    labels = Labels(pool, index.language, find_sightings(Windows(index.main, pool.names), lists, index.language))
    extents = find_extents(propose(pool, labels, lists), pool)
    if not extents.shape[0]:
        return []
    options, fits = name_options(extents, pool, labels)
    kinds, coarse = coarse_classes(pool)
    options += [[Option(kind, fit=1.0)] for kind in kinds]
    chosen = choose(stacked([extents, coarse]), options, pool)
    shown = _showable([(each, best_members(each, pool, labels)) for each in chosen])
    if not shown:
        return []
    names, parents = list(shown), find_parents([each for each, _ in shown.values()], fits, len(pool))
    return [
        _describe(name, each, members, None if parent is None else names[parent], pool)
        for (name, (each, members)), parent in zip(shown.items(), parents, strict=True)
    ]


def _showable(classes: Sequence[tuple[Choice, tuple[str, ...]]]) -> dict[str, tuple[Choice, tuple[str, ...]]]:
    """Those with enough members, by name. One that has no label is called after its first members."""
    named: dict[str, tuple[Choice, tuple[str, ...]]] = {}
    for chosen, members in classes:
        if len(members) >= FEWEST_MEMBERS:
            named.setdefault(chosen.name.text or ", ".join(sorted(members[:_NAMING_MEMBERS])), (chosen, members))
    return named


def _describe(name: str, chosen: Choice, members: tuple[str, ...], parent: str | None, pool: Pool) -> DiscoveredClass:
    size = estimate_size(chosen, pool, len(members))
    return DiscoveredClass(name, size, members, parent, members[:_SEEDS], labelled=bool(chosen.name.text))
