"""Checks each store of a workspace, and harvests again the lists that a repair could not make whole."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from harvester.kb.base import KnowledgeBase
from harvester.kb.check import check_knowledge
from harvester.kb.stored import StoredClass
from harvester.model.errors import HarvesterError
from harvester.model.report import Damage
from harvester.sessions.sources import Sources
from harvester.web.cache import check_cache

Rerank = Callable[[StoredClass], object]


def check_workspace(sources: Sources, knowledge: KnowledgeBase, rerank: Rerank, *, repair: bool) -> list[Damage]:
    # The marks come first, so that no trouble with the other stores can keep them from being salvaged.
    found, incomplete = check_knowledge(knowledge.database, repair=repair)
    found += sources.check(repair=repair) + check_cache(sources.cache_folder, repair=repair)
    for name in incomplete:
        remedy, repaired = "A repair keeps the rest, and your marks.", False
        if repair:
            remedy, repaired = _complete(knowledge.require(name), sources, knowledge, rerank)
        problem = f"The list of {name!r} has lost rows, evidence or findings."
        found.append(Damage(knowledge.database.path.name, problem, remedy, repaired))
    return found


def _complete(stored: StoredClass, sources: Sources, knowledge: KnowledgeBase, rerank: Rerank) -> tuple[str, bool]:
    """Where the index has changed since the harvest, the rows that are left may hold evidence that it lacks."""
    versions = [each.index_version for each in knowledge.sessions() if each.class_name == stored.name]
    by_hand = f"The rest is kept, with your marks. `harvester rerank {shlex.quote(stored.name)}` makes a whole list"
    try:
        if stored.confidences() and versions[-1] != sources.open().version:
            return f"{by_hand} from what the index holds now.", False
        rerank(stored)
    except HarvesterError as error:
        return f"{by_hand}, but first: {error}", False
    return "It was harvested again, with your marks.", True
