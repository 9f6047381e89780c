"""What a finished harvest and the user's marks can teach a tagger."""

from __future__ import annotations

from functools import partial

import numpy as np

from harvester.arrays import Ints
from harvester.index import Index
from harvester.model.harvest import Candidate, Harvest
from harvester.model.request import Feedback
from harvester.taggers.classes import TrainingSet, Verdict
from harvester.text.identity import name_identity
from harvester.text.language import Language

SURE, _UNLIKELY = 0.5, 0.1
LEAST_CONFIDENCE = 1e-4
_JUDGED = 500  # leading rows, at least; the rest keep their order


def examples_of(index: Index, harvest: Harvest, feedback: Feedback, without: Ints | None = None) -> TrainingSet:
    """Sure members are examples. Rivals, rejected names and names that the ranker turned down are counter-examples."""
    others = [*refused_names(harvest, feedback), *(name for rival in harvest.rivals for name in rival.members)]
    identity = partial(name_identity, language=index.language)
    negatives = {identity(name): name for name in others}
    sure = min([SURE, *(row.confidence for row in harvest.accepted[:6])])
    verdicts = []
    for row in judged_rows(harvest):
        is_other = negatives.pop(identity(row.name), None) is not None
        if row.accepted:
            verdicts.append(Verdict.MEMBER if row.confidence >= sure else Verdict.UNKNOWN)
        else:
            verdicts.append(Verdict.NO if is_other or row.confidence < _UNLIKELY else Verdict.UNKNOWN)
    for number, said in fixed_rows(harvest, feedback, index.language).items():
        verdicts[number] = Verdict.MEMBER if said else Verdict.NO
    names = [*(row.name for row in judged_rows(harvest)), *negatives.values()]
    return TrainingSet(
        index, harvest.name, names, np.array(verdicts + [Verdict.NO] * len(negatives), np.int64), without
    )


def judged_rows(harvest: Harvest) -> list[Candidate]:
    return harvest.candidates[: max(_JUDGED, 2 * len(harvest.accepted))]


def refused_names(harvest: Harvest, feedback: Feedback) -> list[str]:
    return [*harvest.spec.negatives, *feedback.rejected]


def fixed_rows(harvest: Harvest, feedback: Feedback, language: Language) -> dict[int, bool]:
    identity = partial(name_identity, language=language)
    said = dict.fromkeys(map(identity, harvest.spec.negatives), False)
    said |= dict.fromkeys(map(identity, feedback.accepted), True)
    said |= dict.fromkeys(map(identity, feedback.rejected), False)
    fixed = {number: True for number, row in enumerate(harvest.candidates) if row.seed and row.accepted}
    for number, row in enumerate(judged_rows(harvest)):
        if verdicts := [said[key] for key in map(identity, (row.name, *row.aliases)) if key in said]:
            fixed[number] = verdicts[0]
    return fixed
