"""Harvests the class once more, with what the tagger found among the seeds, and averages the two lists.

New seeds lead to lists, patterns and contexts that the first ones did not. They are only guesses, so they have no vote
on themselves, and the second list has none on the size of the class.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from harvester.model.harvest import Candidate, Harvest
from harvester.model.request import Feedback
from harvester.refining.examples import SURE, fixed_rows, refused_names
from harvester.refining.rescoring import TAGGER
from harvester.text.folding import fold_name
from harvester.text.language import Language

Reharvest = Callable[[Sequence[str]], Harvest]  # with these seeds, beside the user's

_FINDS, _SEEDS = 3, 8  # at most
_ENOUGH_SEEDS, _LONGEST_SEED = 50, 100  # of the user's; characters
_LEAST_FIND, _WORTH_A_ROW = 0.25, 0.02  # confidences
_UNMARKED = 0.2  # the weight of a member that the tagger does not mark, against 1 more for one that it does
_LEADING_SHARE = 3  # the other seeds are spread over the first third of the accepted rows
_DIGITS = 4


def choose_seeds(before: Harvest, tagged: Harvest) -> list[str]:
    """Names that the tagger marks and the harvest had not accepted, and then members on which the two agree."""
    if len(before.spec.seeds) >= _ENOUGH_SEEDS:
        return []
    accepted = {row.name for row in before.accepted}
    usable = [row for row in tagged.candidates if row.hits > 1 and not row.seed and len(row.name) <= _LONGEST_SEED]
    new = [row for row in usable if row.name not in accepted and row.confidence >= _LEAST_FIND]
    finds = [row.name for row in new if row.scores.get(TAGGER, 0) >= SURE][:_FINDS]
    agreed = [row for row in usable if row.accepted and row.name in accepted]
    agreed.sort(key=lambda row: -row.confidence * (row.scores.get(TAGGER, 0) + _UNMARKED))
    wanted = _SEEDS - len(finds)
    step = max(len(agreed) // (_LEADING_SHARE * wanted), 1)
    return [*finds, *(row.name for row in agreed[::step][:wanted])]


def averaged(first: Harvest, second: Harvest, seeds: Sequence[str], feedback: Feedback, language: Language) -> Harvest:
    """As many rows are accepted as in the first. One that a list lacks counts as no member there."""
    fixed = fixed_rows(first, feedback, language)
    votes = {name: row.confidence for row in reversed(second.candidates) for name in _spellings(row)}
    known = {name for row in first.candidates for name in _spellings(row)}
    known.update(map(fold_name, refused_names(first, feedback)))

    def voted(number: int, row: Candidate) -> Candidate:
        if number in fixed or row.name in seeds:
            return row
        vote = max(votes.get(name, 0) for name in _spellings(row))
        return replace(row, confidence=round((row.confidence + vote) / 2, _DIGITS))

    rows = [voted(number, row) for number, row in enumerate(first.candidates)]
    rows += [
        replace(row, confidence=round(row.confidence / 2, _DIGITS), seed=False)
        for row in second.candidates
        if row.confidence >= _WORTH_A_ROW and known.isdisjoint(_spellings(row))
    ]
    return replace(first, candidates=_with_cut(rows, fixed, len(first.accepted)))


def _spellings(row: Candidate) -> list[str]:
    return [fold_name(name) for name in (row.name, *row.aliases)]


def _with_cut(rows: Sequence[Candidate], fixed: Mapping[int, bool], accepted: int) -> list[Candidate]:
    order = sorted(range(len(rows)), key=lambda number: (not fixed.get(number), -rows[number].confidence))
    return [replace(rows[number], accepted=rank < accepted) for rank, number in enumerate(order)]
