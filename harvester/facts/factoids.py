"""Answers a factoid question from passages. Mentions of candidates compete with each other, and with silence."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, best_by, sum_by, top
from harvester.coref.names import is_short_form
from harvester.facts.candidates import Candidates
from harvester.facts.passages import find_passages
from harvester.facts.questions import Question
from harvester.facts.results import Value
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.text.language import RULES_FOLDER, Language

PASSAGES = 40
SILENCE = "no answer"
_QUOTES = 3
_GUESS = 0.2  # what is left of the confidence in an answer that no sentence bears out
_COMPARED = 20  # answers among which short forms are merged


def weights_file(language: Language) -> Path:
    return RULES_FOLDER / language.code / "facts" / "answers.json"


@cache
def _weights(language: Language) -> dict[str, float]:
    return dict(json.loads(weights_file(language).read_text("utf-8")))


def _chances(signals: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    scores = np.sum([weights.get(name, 0.0) * values for name, values in signals.items()], axis=0)
    return np.asarray(np.exp(scores - np.logaddexp.reduce(np.append(scores, weights[SILENCE]))))


def find_factoids(index: Index, question: Question, count: int) -> list[Value]:
    corpus, language = index.documents, index.language
    passages = find_passages(corpus, question.keywords, PASSAGES)
    if not len(passages.rows):
        return []
    candidates = Candidates(question, passages, language)
    if not len(candidates.keys):
        return []
    signals = candidates.signals()
    chances = _chances(signals, _weights(language))
    starts = passages.text.positions[candidates.starts]
    ends = starts + candidates.ends - candidates.starts
    answers: Ints = np.unique(candidates.keys, return_inverse=True)[1]
    leaders = top(sum_by(answers, chances, 0), _COMPARED)
    best = best_by(answers, chances)[leaders]
    texts = dict(zip(leaders.tolist(), corpus.texts(starts[best], ends[best]), strict=True))
    for short, text in texts.items():
        fuller = [long for long in texts if text[0].isupper() and is_short_form(text, texts[long], language)]
        if len(fuller) == 1:
            answers[answers == short] = fuller[0]

    is_borne_out = sum_by(answers, candidates.are_borne_out(signals), 0) > 0
    totals, found = sum_by(answers, chances, 0) * np.where(is_borne_out, 1, _GUESS), []
    for answer in top(totals * np.isin(np.arange(len(totals)), leaders), count).tolist():
        rows = top(chances * (answers == answer), _QUOTES)
        quotes = quote_spans(corpus, starts[rows], ends[rows], "passage", [""] * len(rows))
        found.append(Value(texts[answer], round(float(totals[answer]), 4), tuple(dict.fromkeys(quotes))))
    return found
