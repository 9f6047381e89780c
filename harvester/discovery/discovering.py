"""From an index to its classes: propose, extend, name and choose."""

from __future__ import annotations

from collections.abc import Sequence

from harvester.discovery.classes import DiscoveredClass
from harvester.discovery.extents import extend
from harvester.discovery.kinds import coarse_classes
from harvester.discovery.labels import Labels
from harvester.discovery.lists import Lists, read_lists
from harvester.discovery.members import best_members, estimate_size, look_alike
from harvester.discovery.naming import name_classes
from harvester.discovery.pool import FEWEST_MEMBERS, Pool, choose_pool
from harvester.discovery.proposals import propose
from harvester.discovery.selection import Choice, Selection, without_rivals
from harvester.discovery.sightings import find_sightings
from harvester.discovery.tree import find_parents
from harvester.discovery.worth import worth_of
from harvester.index import Index
from harvester.sweep.weights import Encoders, load_weights
from harvester.sweep.windows import Windows

_SEEDS, _NAMING_MEMBERS = 5, 3
_BEFORE_COARSE = 10  # classes; "people" says little of a corpus, but the tree needs it


def discover_classes(index: Index, encoder: Encoders | None = None) -> list[DiscoveredClass]:
    """Best first. Cross-validation gives another `encoder` than the shipped one."""
    if not (pool := choose_pool(index.lexicon, encoder or load_weights().encoder)):
        return []
    lists = read_lists(index.main, pool.names)
    labels = Labels(pool, index.language, find_sightings(Windows(index.main, pool.names), lists, index.language))
    chosen = _choose(pool, labels, lists)
    shown = _showable(list(zip(chosen, best_members(chosen, pool, labels), strict=True)))
    if not shown:
        return []
    names, parents = list(shown), find_parents([each for each, _ in shown.values()], labels)
    return [
        _describe(name, each, members, None if parent is None else names[parent], pool)
        for (name, (each, members)), parent in zip(shown.items(), parents, strict=True)
    ]


def _choose(pool: Pool, labels: Labels, lists: Lists) -> list[Choice]:
    coarse, proposals = coarse_classes(pool), extend(propose(pool, labels, lists), pool)
    if not len(proposals.origins):
        return coarse
    worth, namings = worth_of(proposals.names.sign(), pool, lists), name_classes(proposals.names, pool, labels)
    selection = Selection(proposals, worth, namings, pool, labels)
    for each in coarse:
        selection.exclude(each)
    chosen = list(selection.choices())
    if pool.is_small:
        chosen = list(without_rivals(chosen, labels))
    return [*chosen[:_BEFORE_COARSE], *coarse, *chosen[_BEFORE_COARSE:]]


def _showable(classes: Sequence[tuple[Choice, tuple[str, ...]]]) -> dict[str, tuple[Choice, tuple[str, ...]]]:
    """Those with enough members of their own, by name. One with no label is called after its first few."""
    named: dict[str, tuple[Choice, tuple[str, ...]]] = {}
    for chosen, members in classes:
        if len(members) >= FEWEST_MEMBERS and not any(look_alike(members, other) for _, other in named.values()):
            named.setdefault(chosen.name.text or ", ".join(sorted(members[:_NAMING_MEMBERS])), (chosen, members))
    return named


def _describe(name: str, chosen: Choice, members: tuple[str, ...], parent: str | None, pool: Pool) -> DiscoveredClass:
    size = estimate_size(chosen, pool, len(members))
    return DiscoveredClass(name, size, members, parent, members[:_SEEDS], labelled=bool(chosen.name.text))
