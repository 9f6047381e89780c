"""Applies what the marks teach to a list."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Mask
from harvester.feedback.basis import Basis
from harvester.feedback.beliefs import Beliefs
from harvester.feedback.size import unfound_members
from harvester.feedback.teaching import teaching_rows
from harvester.model.feedback import Questions
from harvester.model.harvest import Candidate, Completeness, Harvest

_DIGITS = 4
_LEAST_DOUBT = 10**-_DIGITS  # only the user's word is certain
_STILL_KEPT = 0.75  # of its confidence


class Correction(NamedTuple):
    confidence: Floats  # for each row of the basis
    accepted: Mask
    completeness: Completeness | None
    questions: Questions


def learn_from_marks(basis: Basis, verdicts: Mapping[str, bool], questions: Questions) -> Correction:
    """With no marks, the confidences and the cut are exactly the harvest's."""

    def rows_of(names: Iterable[str]) -> set[int]:
        return {basis.places[name] for name in names if name in basis.places}

    marked = {basis.places[name]: verdict for name, verdict in verdicts.items() if name in basis.places}
    beliefs = Beliefs(basis, marked, rows_of(questions.answered) - rows_of(basis.examples))
    expected, probabilities = beliefs.expected, beliefs.probabilities
    is_moved = (probabilities != basis.confidence) & beliefs.is_open
    confidence = np.where(is_moved, probabilities.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT), probabilities).round(_DIGITS)
    accepted = np.where(is_moved, confidence >= beliefs.threshold, basis.accepted)
    # A member that was kept from an earlier list may stand below the cut. Only marks that speak against it drop it.
    is_kept = basis.accepted & (basis.confidence < basis.confidence[~basis.accepted].max(initial=0))
    accepted |= is_kept & (confidence >= _STILL_KEPT * basis.confidence)
    for name, held in basis.held.items():
        if confidence[row := basis.places[name]] >= _STILL_KEPT * held.corrected and row not in marked:
            accepted[row], confidence[row] = True, max(confidence[row], held.listed)
    accepted[list(marked)] = list(marked.values())

    held_out = {basis.names[row]: round(float(expected[row]), _DIGITS) for row in beliefs.answers.tolist()}
    questions = replace(
        questions,
        teaching=tuple(basis.names[row] for row in teaching_rows(beliefs, rows_of(questions.skipped))),
        sampled={name: held_out.get(name, earlier) for name, earlier in questions.sampled.items()},
    )
    return Correction(confidence, accepted, unfound_members(beliefs, accepted), questions)


def corrected(harvest: Harvest, basis: Basis, correction: Correction) -> Harvest:
    """The harvest's rows are those of the basis, in any order."""
    standings = list(zip(correction.confidence.tolist(), correction.accepted.tolist(), strict=True))

    def standing(row: Candidate) -> Candidate:
        now = standings[basis.places[row.name]] if row.name in basis.places else (row.confidence, row.accepted)
        return row if now == (row.confidence, row.accepted) else replace(row, confidence=now[0], accepted=now[1])

    def order(row: Candidate) -> tuple[bool, float, int]:
        return not row.accepted, -row.confidence, basis.places.get(row.name, len(basis.names))

    members = int(correction.accepted.sum())
    return replace(
        harvest,
        candidates=sorted(map(standing, harvest.candidates), key=order),
        rounds=[*harvest.rounds[:-1], *(replace(last, accepted=members) for last in harvest.rounds[-1:])],
        completeness=correction.completeness,
        questions=correction.questions,
    )
