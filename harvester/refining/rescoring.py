"""Combines a tagger's view of each name with the ranker's.

The tagger judges each listed name from its occurrences, with a model that never saw that name's label. It also
proposes names: better edges for listed ones, and new ones from the passages that mention members.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from harvester.arrays import Floats, Ints, offsets_of, rank_in_run, sum_by
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.learning import logit, sigmoid
from harvester.model.harvest import Candidate, Completeness, Evidence, Harvest
from harvester.model.request import NO_FEEDBACK, Feedback
from harvester.ranking.cut import accept
from harvester.refining.examples import LEAST_CONFIDENCE, SURE, examples_of, fixed_rows, judged_rows, refused_names
from harvester.state.beliefs import overruled
from harvester.taggers.classes import OCCURRENCES
from harvester.taggers.occurrences import sample_occurrences
from harvester.taggers.predictions import Predictions, discover, predict, predict_held_out
from harvester.text.folding import fold_name
from harvester.text.tokens import name_phrase

TAGGER = "tagger"
_NEW_NAMES = 100
_REPAIRABLE = 0.1  # the least confidence of a name whose edges are worth mending
_CUT_OFF = 0.8  # the share of a name's occurrences that lie within a longer name, if it is only a piece of that
_LEAST_WHOLE = 0.4  # the least confidence of a whole name that replaces its piece
_QUOTES = 2
_LEAST_CHANCE = 0.01


@dataclass(frozen=True, slots=True)
class TaggerSignals:
    """The harvest's rows and the tagger's proposals, with what is known of each before they are weighed."""

    harvest: Harvest
    candidates: list[Candidate]
    signals: Mapping[str, Floats]
    wholes: Mapping[int, int]  # for a row whose name is cut off, the row of the whole name
    fixed: Mapping[int, bool]  # the rows that the user has decided


def gather_signals(
    index: Index, harvest: Harvest, feedback: Feedback = NO_FEEDBACK, other_senses: Ints | None = None
) -> TaggerSignals:
    examples, listed = examples_of(index, harvest, feedback, other_senses), judged_rows(harvest)
    predictions = predict_held_out(index, examples, len(listed))
    known = [
        *(name for row in harvest.candidates for name in (row.name, *row.aliases)),
        *refused_names(harvest, feedback),
    ]
    taken, phrases = set(map(fold_name, known)), {name_phrase(name, index.language) for name in known}

    chain = examples.train()
    inherited = _inherited(listed, predictions)
    proposed: list[str] = []
    for name in [*inherited, *discover(index, examples, chain, [row.name for row in harvest.accepted])]:
        phrase = name_phrase(name, index.language)
        if len(proposed) < len(inherited) + _NEW_NAMES and phrase not in phrases and fold_name(name) not in taken:
            proposed.append(name)
            phrases.add(phrase)
            taken.add(fold_name(name))
    occurrences = sample_occurrences(index, proposed, np.full(len(proposed), OCCURRENCES))
    predictions = predictions.joined(predict(chain, examples.observe(occurrences), occurrences, len(proposed)))
    # A name that the ranker never met starts level with the last that it kept.
    least, last_round = listed[-1].confidence, max(row.round for row in listed) + 1
    fresh = [
        Candidate(name, inherited.get(name, least), False, round=last_round, extractors=(TAGGER,), hits=hits)
        for name, hits in zip(proposed, index.hits_of(proposed), strict=True)
    ]
    candidates = _with_predictions(index, [*listed, *fresh], predictions)
    numbers = {name: len(listed) + number for number, name in enumerate(proposed)}
    wholes = {
        row: numbers[name]
        for row, name in predictions.readings
        if name in numbers
        and listed[row].name not in feedback.distinct
        and _is_piece(listed[row], candidates[numbers[name]])
    }
    return TaggerSignals(
        harvest,
        candidates,
        _signals(candidates, len(listed), predictions),
        wholes,
        fixed_rows(harvest, feedback, index.language),
    )


def rescore(tagged: TaggerSignals, weights: Mapping[str, float]) -> Harvest:
    """The ranker judges the size of a class better than the tagger can, so the confidences keep their sum."""
    harvest, judged = tagged.harvest, len(judged_rows(tagged.harvest))
    logits = np.sum([weights[name] * column for name, column in tagged.signals.items()], axis=0)
    free = np.setdiff1d(np.arange(len(logits)), list(tagged.fixed))
    expected = sum(tagged.candidates[row].confidence for row in free[free < judged].tolist())
    logits += _shift_to(logits[free], expected)
    logits = overruled(logits, tagged.fixed)
    confidence = sigmoid(logits).round(4)

    rows = _mended(tagged, confidence)
    floor = np.median(logits[:judged])
    worthy = {
        number
        for number, row in rows.items()
        if number < judged or logits[number] > floor or row.scores[TAGGER] >= SURE
    }
    order = [row for row in np.lexsort((-logits, -confidence)).tolist() if row in worthy]
    given = {rows[row].name for row, said in tagged.fixed.items() if said}
    rescored = [replace(rows[row], confidence=float(confidence[row])) for row in order]
    candidates = accept(rescored, given, down_to=min((row.confidence for row in harvest.accepted), default=1.0))
    return relisted(harvest, sorted([*candidates, *harvest.candidates[judged:]], key=lambda row: -row.confidence))


def relisted(harvest: Harvest, candidates: list[Candidate]) -> Harvest:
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


def _mended(tagged: TaggerSignals, confidence: Floats) -> dict[int, Candidate]:
    """The rows that remain when each cut-off name has become an alias of the likelier whole name.

    The whole name's entry in `confidence` is raised, since it is right if either reading was.
    """
    rows = dict(enumerate(tagged.candidates))
    for short, whole in tagged.wholes.items():
        if confidence[whole] > max(confidence[short], _LEAST_WHOLE) and short not in tagged.fixed:
            piece = rows.pop(short)
            confidence[whole] = round(1 - (1 - confidence[whole]) * (1 - confidence[short]), 4)
            rows[whole] = replace(rows[whole], aliases=(*rows[whole].aliases, piece.name, *piece.aliases))
    return rows


def _inherited(listed: Sequence[Candidate], predictions: Predictions) -> dict[str, float]:
    """Where the tagger reads a likely name with other edges, the new reading gets its share of the confidence."""
    confidences: dict[str, float] = defaultdict(float)
    for (row, name), times in Counter(predictions.readings).items():
        if listed[row].confidence >= _REPAIRABLE:
            confidences[name] = max(confidences[name], listed[row].confidence * times / predictions.counts[row])
    return dict(confidences)


def _with_predictions(index: Index, rows: Sequence[Candidate], predictions: Predictions) -> list[Candidate]:
    """A name that the tagger marks gains the quotations in which it is surest, after those it had."""
    names, chances = predictions.names, predictions.chances
    means = sum_by(names, chances, len(rows)) / np.maximum(predictions.counts, 1)
    is_proposed = np.array([TAGGER in row.extractors for row in rows])
    marked = np.flatnonzero((chances >= SURE) | (is_proposed[names] & (chances > 0)))
    marked = marked[np.lexsort((-chances[marked], names[marked]))]
    best = marked[rank_in_run(names[marked]) < _QUOTES]
    edges = offsets_of(np.bincount(names[best], minlength=len(rows))).tolist()

    @cache
    def quotes() -> list[Evidence]:
        return quote_spans(index.main, predictions.starts[best], predictions.ends[best], TAGGER, [""] * len(best))

    def evidence(row: Candidate, own: slice) -> list[Evidence]:
        return [quote for quote in row.evidence if quote.extractor != TAGGER] + quotes()[own]

    def with_prediction(row: Candidate, mean: float, own: slice) -> Candidate:
        scored = replace(row, scores={**row.scores, TAGGER: round(mean, 4)})
        if own.start == own.stop:
            return scored
        extractors = tuple(dict.fromkeys([*row.extractors, TAGGER]))
        return replace(scored, extractors=extractors, load_evidence=partial(evidence, row, own))

    return list(map(with_prediction, rows, means.tolist(), map(slice, edges, edges[1:])))


def _signals(rows: Sequence[Candidate], listed: int, predictions: Predictions) -> dict[str, Floats]:
    """The tagger's score is taken relative to the members'. It counts more where it correlates with the ranker's."""
    prior, weights = np.array([row.confidence for row in rows]), predictions.whole + 0.1
    ranker = logit(np.clip(prior, LEAST_CONFIDENCE, 1 - LEAST_CONFIDENCE))
    means = sum_by(predictions.names, predictions.chances * weights, len(rows)) / (
        sum_by(predictions.names, weights, len(rows)) + 0.01
    )
    scores = np.log(means + _LEAST_CHANCE)
    (ranker_spread, shared), (_, tagger_spread) = np.cov(ranker[:listed], scores[:listed])
    trust = max(shared, 0) / np.sqrt(ranker_spread * tagger_spread + 1e-9)
    scores -= np.average(scores, weights=prior + 1e-6)
    return {"ranker": ranker, "tagged": trust * scores, "proposed": 1.0 * (np.arange(len(rows)) >= listed)}
