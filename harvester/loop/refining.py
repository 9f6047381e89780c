"""Refines a finished harvest with the senses of its names, a tagger that is trained on it, and coreference.

The tagger judges each listed name from its occurrences, with a model that never saw that name's label. It also
proposes names: better edges for listed ones, and new ones from the passages that mention members.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, sum_by, top
from harvester.assessors.ensemble import logit, sigmoid
from harvester.coref.pages import page_identifiers
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.loop.decision import cut
from harvester.loop.meanings import Meanings, find_meanings
from harvester.loop.references import Reference, credit, find_references
from harvester.model.harvest import Candidate, Completeness, Evidence, Harvest
from harvester.model.request import Feedback
from harvester.taggers.classes import SIGHTINGS, ClassTagger, Lesson, TooFewMembersError, Verdict
from harvester.taggers.sightings import sight
from harvester.taggers.votes import Votes, discover, vote, vote_unseen
from harvester.text.folding import fold_name
from harvester.text.tokens import name_phrase

TAGGER = "tagger"
WEIGHTS = Path(__file__).with_name("refining.json")
_NO_FEEDBACK = Feedback()
_SURE, _UNLIKELY = 0.5, 0.1
_LEAST_CONFIDENCE = 1e-4
_JUDGED = 500  # leading rows, at least; the rest keep their order
_NEW_NAMES = 100
_REPAIRABLE = 0.1  # the least confidence of a name whose edges are worth mending
_CUT_OFF = 0.8  # the share of a name's occurrences that lie within a longer name, if it is only a piece of that
_LEAST_WHOLE = 0.4  # the least confidence of a whole name that replaces its piece
_QUOTES = 2
_RESOLVED = 0.9  # the most that references are trusted, since the resolver errs too


@dataclass(frozen=True, slots=True)
class Ballot:
    """The harvest's rows and the tagger's proposals, with what is known of each before they are weighed."""

    harvest: Harvest
    candidates: list[Candidate]
    signals: Mapping[str, Floats]
    wholes: Mapping[int, int]  # for a row whose name is cut off, the row of the whole name
    fixed: Mapping[int, bool]  # the rows that the user has decided


def refine(index: Index, harvest: Harvest, feedback: Feedback = _NO_FEEDBACK) -> Harvest:
    """With too few members to learn from, no tagger votes, and a note says so."""
    weights, meanings = json.loads(WEIGHTS.read_bytes()), find_meanings(index, harvest)
    harvest = meanings.applied_to(harvest)
    try:
        harvest = count_ballot(hold_ballot(index, harvest, feedback, meanings.other_spans), weights)
    except TooFewMembersError as error:
        harvest = replace(harvest, notes=[*harvest.notes, f"The list was not refined by a tagger. {error}"])
    references = find_references(index, harvest, feedback.muted)
    return _with_pages(index, count_references(index, harvest, references, weights["crowding"], feedback))


def count_references(
    index: Index, harvest: Harvest, references: Sequence[Reference], crowding: float, feedback: Feedback = _NO_FEEDBACK
) -> Harvest:
    """The more members the harvest found unaided, the less likely it is to have overlooked one, by `crowding` each."""
    if not references:
        return harvest
    given = {harvest.candidates[row].name for row, said in _fixed(harvest, feedback).items() if said}
    trust = _RESOLVED / (1 + crowding * (len(harvest.accepted) - len(given)))
    rows = credit(index, harvest, references, trust, _refused(harvest, feedback))
    rows.sort(key=lambda row: (row.name not in given, -row.confidence))
    accepted = len(given) + cut(np.array([row.confidence for row in rows[len(given) :]]))
    accepted = max([accepted, *(rank + 1 for rank, row in enumerate(rows) if row.accepted)])
    return _relisted(harvest, [replace(row, accepted=rank < accepted) for rank, row in enumerate(rows)])


def _with_pages(index: Index, harvest: Harvest) -> Harvest:
    """Rows that refining brought in may have no page yet."""
    wanted = [row.name for row in harvest.accepted if not row.page]
    pages = dict(zip(wanted, page_identifiers(index, wanted), strict=True))
    return Meanings({name: page for name, page in pages.items() if page}).applied_to(harvest)


def class_tagger(index: Index, harvest: Harvest, feedback: Feedback = _NO_FEEDBACK) -> ClassTagger:
    """A tagger that marks the class's members, listed or not, in any text."""
    lesson = _lesson(index, harvest, feedback)
    members = {
        name: max(row.confidence, _LEAST_CONFIDENCE) for row in harvest.accepted for name in (row.name, *row.aliases)
    }
    members = {name: confidence for name, confidence in members.items() if name_phrase(name, index.language)}
    return ClassTagger(lesson.train(), lesson.features, members=members, rejected=_refused(harvest, feedback))


def hold_ballot(
    index: Index, harvest: Harvest, feedback: Feedback = _NO_FEEDBACK, other_senses: Ints | None = None
) -> Ballot:
    lesson, listed = _lesson(index, harvest, feedback, other_senses), _judged(harvest)
    votes = vote_unseen(index, lesson, len(listed))
    known = [*(name for row in harvest.candidates for name in (row.name, *row.aliases)), *_refused(harvest, feedback)]
    taken, phrases = set(map(fold_name, known)), {name_phrase(name, index.language) for name in known}

    chain = lesson.train()
    inherited = _inherited(listed, votes)
    proposed: list[str] = []
    for name in [*inherited, *discover(index, lesson, chain, [row.name for row in harvest.accepted])]:
        phrase = name_phrase(name, index.language)
        if len(proposed) < len(inherited) + _NEW_NAMES and phrase not in phrases and fold_name(name) not in taken:
            proposed.append(name)
            phrases.add(phrase)
            taken.add(fold_name(name))
    sightings = sight(index, proposed, np.full(len(proposed), SIGHTINGS))
    votes = votes.joined(vote(chain, lesson.observe(sightings), sightings, len(proposed)))
    # A name that the ranker never met starts level with the last that it kept.
    least, last_round = listed[-1].confidence, max(row.round for row in listed) + 1
    fresh = [
        Candidate(
            name, inherited.get(name, least), False, round=last_round, extractors=(TAGGER,), hits=index.hits(name)
        )
        for name in proposed
    ]
    candidates = [_with_vote(index, row, votes, number) for number, row in enumerate([*listed, *fresh])]
    numbers = {name: len(listed) + number for number, name in enumerate(proposed)}
    wholes = {
        row: numbers[name]
        for row, name in votes.readings
        if name in numbers and _is_piece(listed[row], candidates[numbers[name]])
    }
    return Ballot(harvest, candidates, _signals(candidates, len(listed), votes), wholes, _fixed(harvest, feedback))


def count_ballot(ballot: Ballot, weights: Mapping[str, float]) -> Harvest:
    """The ranker judges the size of a class better than the tagger can, so the confidences keep their sum."""
    harvest, judged = ballot.harvest, len(_judged(ballot.harvest))
    logits = np.sum([weights[name] * column for name, column in ballot.signals.items()], axis=0)
    free = np.setdiff1d(np.arange(len(logits)), list(ballot.fixed))
    expected = sum(ballot.candidates[row].confidence for row in free[free < judged].tolist())
    logits += _shift_to(logits[free], expected)
    logits[list(ballot.fixed)] = [30.0 if said else -30.0 for said in ballot.fixed.values()]
    confidence = sigmoid(logits).round(4)

    rows = _mended(ballot, confidence)
    floor = np.median(logits[:judged])
    worthy = {
        number
        for number, row in rows.items()
        if number < judged or logits[number] > floor or row.scores[TAGGER] >= _SURE
    }
    order = [row for row in np.lexsort((-logits, -confidence)).tolist() if row in worthy]
    given = sum(ballot.fixed.values())
    accepted = given + cut(confidence[order[given:]])
    candidates = [
        replace(rows[row], confidence=float(confidence[row]), accepted=rank < accepted)
        for rank, row in enumerate(order)
    ]
    return _relisted(harvest, sorted([*candidates, *harvest.candidates[judged:]], key=lambda row: -row.confidence))


def _relisted(harvest: Harvest, candidates: list[Candidate]) -> Harvest:
    """Members that were gained are no longer unfound."""
    gained = round(
        sum(row.confidence for row in candidates if row.accepted) - sum(row.confidence for row in harvest.accepted)
    )
    left = harvest.completeness
    left = left and Completeness(*(max(count - gained, 0) for count in (left.unfound, left.low, left.high)))
    return replace(harvest, candidates=candidates, completeness=left)


def _shift_to(logits: Floats, total: float) -> float:
    """What to add to each, so that their probabilities have this sum."""
    shifts = np.linspace(-10, 10, 401)
    return float(np.interp(total, sigmoid(logits + shifts[:, None]).sum(axis=1), shifts))


def _is_piece(short: Candidate, whole: Candidate) -> bool:
    return fold_name(short.name) in fold_name(whole.name) and whole.hits >= _CUT_OFF * short.hits


def _mended(ballot: Ballot, confidence: Floats) -> dict[int, Candidate]:
    """The rows that remain when each cut-off name has become an alias of the likelier whole name.

    The whole name's entry in `confidence` is raised, since it is right if either reading was.
    """
    rows = dict(enumerate(ballot.candidates))
    for short, whole in ballot.wholes.items():
        if confidence[whole] > max(confidence[short], _LEAST_WHOLE) and short not in ballot.fixed:
            piece = rows.pop(short)
            confidence[whole] = round(1 - (1 - confidence[whole]) * (1 - confidence[short]), 4)
            rows[whole] = replace(rows[whole], aliases=(*rows[whole].aliases, piece.name, *piece.aliases))
    return rows


def _judged(harvest: Harvest) -> list[Candidate]:
    return harvest.candidates[: max(_JUDGED, 2 * len(harvest.accepted))]


def _refused(harvest: Harvest, feedback: Feedback) -> list[str]:
    return [*harvest.spec.negatives, *feedback.rejected]


def _fixed(harvest: Harvest, feedback: Feedback) -> dict[int, bool]:
    said = dict.fromkeys(map(fold_name, harvest.spec.negatives), False)
    said |= dict.fromkeys(map(fold_name, feedback.accepted), True)
    said |= dict.fromkeys(map(fold_name, feedback.rejected), False)
    fixed = {number: True for number, row in enumerate(harvest.candidates) if row.seed and row.accepted}
    for number, row in enumerate(_judged(harvest)):
        if verdicts := [said[key] for key in map(fold_name, (row.name, *row.aliases)) if key in said]:
            fixed[number] = verdicts[0]
    return fixed


def _lesson(index: Index, harvest: Harvest, feedback: Feedback, without: Ints | None = None) -> Lesson:
    """Sure members are examples. Rivals, rejected names and names that the ranker turned down are counter-examples."""
    others = [*_refused(harvest, feedback), *(name for rival in harvest.rivals for name in rival.members)]
    negatives = {fold_name(name): name for name in others}
    sure = min([_SURE, *(row.confidence for row in harvest.accepted[:6])])
    verdicts = []
    for row in _judged(harvest):
        is_other = negatives.pop(fold_name(row.name), None) is not None
        if row.accepted:
            verdicts.append(Verdict.MEMBER if row.confidence >= sure else Verdict.UNKNOWN)
        else:
            verdicts.append(Verdict.NO if is_other or row.confidence < _UNLIKELY else Verdict.UNKNOWN)
    for number, said in _fixed(harvest, feedback).items():
        verdicts[number] = Verdict.MEMBER if said else Verdict.NO
    names = [*(row.name for row in _judged(harvest)), *negatives.values()]
    return Lesson(index, harvest.name, names, np.array(verdicts + [Verdict.NO] * len(negatives), np.int64), without)


def _inherited(listed: Sequence[Candidate], votes: Votes) -> dict[str, float]:
    """Where the tagger reads a likely name with other edges, the new reading gets its share of the confidence."""
    confidences: dict[str, float] = defaultdict(float)
    for (row, name), times in Counter(votes.readings).items():
        if listed[row].confidence >= _REPAIRABLE:
            confidences[name] = max(confidences[name], listed[row].confidence * times / votes.counts[row])
    return dict(confidences)


def _with_vote(index: Index, row: Candidate, votes: Votes, number: int) -> Candidate:
    """A name that the tagger marks gains the quotations in which it is surest, after those it had."""
    own = slice(*np.searchsorted(votes.names, [number, number + 1]).tolist())
    chances = votes.chances[own]
    best = top(chances if TAGGER in row.extractors else chances * (chances >= _SURE), _QUOTES)
    scored = replace(row, scores={**row.scores, TAGGER: round(float(chances.mean()), 4) if len(chances) else 0.0})
    if not len(best):
        return scored
    quote = partial(_evidence, index, row, votes.starts[own][best], votes.ends[own][best])
    return replace(scored, extractors=tuple(dict.fromkeys([*row.extractors, TAGGER])), load_evidence=quote)


def _evidence(index: Index, row: Candidate, starts: Ints, ends: Ints) -> list[Evidence]:
    earlier = [quote for quote in row.evidence if quote.extractor != TAGGER]
    return earlier + quote_spans(index.main, starts, ends, TAGGER, [""] * len(starts))


def _signals(rows: Sequence[Candidate], listed: int, votes: Votes) -> dict[str, Floats]:
    """The tagger's vote is relative to what is usual for members, and counts as far as it bears out the ranker."""
    prior, weights = np.array([row.confidence for row in rows]), votes.whole + 0.1
    ranker = logit(np.clip(prior, _LEAST_CONFIDENCE, 1 - _LEAST_CONFIDENCE))
    means = sum_by(votes.names, votes.chances * weights, len(rows)) / (sum_by(votes.names, weights, len(rows)) + 0.01)
    tagged = np.log(means + 0.01)
    (ranker_spread, shared), (_, tagged_spread) = np.cov(ranker[:listed], tagged[:listed])
    trust = max(shared, 0) / np.sqrt(ranker_spread * tagged_spread + 1e-9)
    tagged -= np.average(tagged, weights=prior + 1e-6)
    return {"ranker": ranker, "tagged": trust * tagged, "proposed": 1.0 * (np.arange(len(rows)) >= listed)}
