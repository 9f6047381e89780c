"""The steps of refining, in order: senses, the tagger's scores, a second harvest from its finds, and references."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harvester.coref.pages import page_identifiers
from harvester.index import Index
from harvester.model.harvest import Harvest
from harvester.model.request import NO_FEEDBACK, Feedback
from harvester.ranking.cut import accept
from harvester.refining.examples import fixed_rows, refused_names
from harvester.refining.meanings import Meanings, find_meanings
from harvester.refining.references import Reference, credit, find_references
from harvester.refining.rescoring import gather_signals, relisted, rescore
from harvester.refining.reseeding import Reharvest, averaged, choose_seeds
from harvester.taggers.classes import TooFewMembersError

WEIGHTS = Path(__file__).with_name("weights.json")
_RESOLVED = 0.9  # the most that references are trusted, since the resolver errs too


def refine(index: Index, harvest: Harvest, feedback: Feedback = NO_FEEDBACK, again: Reharvest | None = None) -> Harvest:
    """`again` harvests the class with more seeds. With too few members, no tagger is trained, and a note says so."""
    weights, meanings = json.loads(WEIGHTS.read_bytes()), find_meanings(index, harvest)
    harvest = meanings.applied_to(harvest)
    try:
        tagged = rescore(gather_signals(index, harvest, feedback, meanings.other_spans), weights)
    except TooFewMembersError as error:
        harvest = replace(harvest, notes=[*harvest.notes, f"The list was not refined by a tagger. {error}"])
    else:
        seeds = choose_seeds(harvest, tagged)
        harvest = averaged(tagged, again(seeds), seeds, feedback, index.language) if again and seeds else tagged
    references = find_references(index, harvest, feedback.muted)
    return _with_pages(index, count_references(index, harvest, references, weights["crowding"], feedback))


def count_references(
    index: Index, harvest: Harvest, references: Sequence[Reference], crowding: float, feedback: Feedback = NO_FEEDBACK
) -> Harvest:
    """The more members the harvest found unaided, the less likely it is to have overlooked one, by `crowding` each."""
    if not references:
        return harvest
    given = {
        harvest.candidates[row].name for row, said in fixed_rows(harvest, feedback, index.language).items() if said
    }
    trust = _RESOLVED / (1 + crowding * (len(harvest.accepted) - len(given)))
    rows = credit(index, harvest, references, trust, refused_names(harvest, feedback))
    return relisted(harvest, accept(rows, given, keep=True))


def _with_pages(index: Index, harvest: Harvest) -> Harvest:
    """Rows that refining brought in may have no page yet."""
    wanted = [row.name for row in harvest.accepted if not row.page]
    pages = dict(zip(wanted, page_identifiers(index, wanted), strict=True))
    return Meanings({name: page for name, page in pages.items() if page}).applied_to(harvest)
