"""The sweep as a step of a harvest: from the bootstrap's names to those of the whole lexicon."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, Mask, sorted_set, top
from harvester.index import Index
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, SINGULAR
from harvester.learning import sigmoid
from harvester.ranking.cut import listed_rows
from harvester.ranking.statements import corpus_trust, stated_confidence
from harvester.state import NameTable, State
from harvester.state.ranked import RankedNames
from harvester.sweep.class_model import ClassModel, Signals
from harvester.sweep.core import Core
from harvester.sweep.endings import with_shared_endings
from harvester.sweep.feedback import views_of, with_marks
from harvester.sweep.growth import Growth, grow
from harvester.sweep.misreadings import without_misreadings
from harvester.sweep.profiles import Profiles
from harvester.sweep.reasons import Reasons
from harvester.sweep.weights import SHIPPED, load_weights
from harvester.text.tokens import phrase_keys_of
from harvester.workers.garbage import collector_paused

_SMALL_CORPUS = (2_000, 4_000)  # tokens: below the first there is nothing to learn a class from
_SMALL_CLASS = (60, 400)  # members: up to the first the bootstrap sees all of a class, and from the second a sliver
_SURE_BOOTSTRAP = (0.3, 0.8)
_LEAST_BEST, _LEAST_BEST_IF_THERE = 0.5, 0.25  # of the first row; less if the corpus is known to hold the class
_SECOND_OPINION = 0.5  # the bootstrap's share in the confidences of a small class
_LEAST_BOUNDARY = (0.08, 0.25)  # of a large class and of a small one, whose list can be much cleaner
_MOST_BOUNDARY = (0.5, 1.0)  # a large class never ends among rows that are more likely right than wrong
_FEWEST_CLASS_MENTIONS = 5  # of its name, if nothing else says that the corpus holds the class
_FOUND = 0.1  # the probability from which the sweep counts as having found a pooled name too


@collector_paused()
def sweep(ranked: RankedNames, folder: Path | None = None) -> RankedNames:
    """`folder` holds other weights than the shipped ones."""
    state = ranked.state
    is_text = (ranked.table.hits if state.index.main is state.index.documents else ranked.table.log_hits) > 0
    # Some names are always more like a class than others, so there must be a sign that the corpus holds it at all.
    is_attested, is_plainly_named = _is_attested(ranked, is_text), state.labels and not state.labels[0].modifiers
    if not (_trust(state) and len(state.index.lexicon) and (is_attested or is_plainly_named)):
        return ranked
    weights = load_weights(folder or SHIPPED)
    growth = grow(Core.of(ranked), state.index.lexicon, weights)
    if not (is_attested or growth.model.is_recognised):
        return ranked
    model, judgement = growth.model, growth.calibrated(weights.networks["odds"])
    closedness = _closedness(growth)
    boundary = _boundary(growth, sigmoid(judgement.log_odds), closedness)
    marked = model.profiles.names.rows_of(ranked.table.keys[list(state.given.accepted.values())])
    judgement = with_marks(model, judgement, sorted_set(marked[marked >= 0]))
    beliefs = with_shared_endings(model.profiles, model.beliefs(judgement), boundary)
    beliefs = without_misreadings(model, beliefs, state.index.language)

    swept, rows = _with_new_names(ranked, model, judgement.rows, beliefs)
    probabilities, listed = beliefs[judgement.rows], rows >= 0
    # A pooled name that the text does not hold, such as one from a log or an attribute, keeps the bootstrap's verdict.
    learned = np.append(ranked.confidence * ~is_text, np.zeros(len(swept.table) - len(ranked.table)))
    learned[rows[listed]] = probabilities[listed]
    return replace(
        swept,
        confidence=_with_direct_evidence(swept, _blended(learned, swept.confidence, closedness)),
        scores=_scores(swept, growth.ranking.signals, probabilities, rows),
        boundary=boundary,
        unlisted=float(_trust(state) * probabilities[~listed].sum()),
        openness=growth.extent.openness,
        views=partial(views_of, model.profiles, growth.ranking.signals),
    )


def _closedness(growth: Growth) -> float:
    """How far the bootstrap has seen the whole class. Where it found little, its silence about a name says nothing."""
    smallness = np.interp(np.log(growth.size), np.log(_SMALL_CLASS), (1, 0))
    return float(smallness * np.interp(growth.model.core.sureness, _SURE_BOOTSTRAP, (0, 1)))


def _blended(learned: Floats, bootstrapped: Floats, closedness: float) -> Floats:
    return np.asarray(learned + _SECOND_OPINION * closedness * (bootstrapped - learned))


def _boundary(growth: Growth, probabilities: Floats, closedness: float) -> float:
    """The confidence down to which rows are accepted."""
    is_seed = np.isin(growth.ranking.signals.rows, growth.model.accepted)
    is_there = is_seed.any() or growth.model.is_recognised
    if probabilities[~is_seed].max(initial=0) < (_LEAST_BEST_IF_THERE if is_there else _LEAST_BEST):
        return 1.0
    blended = _blended(probabilities, growth.ranking.signals.of_names["bootstrap.confidence"], closedness)
    at_size = np.sort(blended)[::-1].take(int(growth.size) - 1, mode="clip")
    least, most = (np.interp(closedness, (0, 1), limits) for limits in (_LEAST_BOUNDARY, _MOST_BOUNDARY))
    return float(np.clip(at_size, least, most))


def _with_new_names(ranked: RankedNames, model: ClassModel, judged: Ints, beliefs: Floats) -> tuple[RankedNames, Ints]:
    """Adds the likeliest names and their evidence. Returns each judged candidate's row in the table too, or -1."""
    profiles, probabilities, rows = model.profiles, beliefs[judged], model.pool_rows[judged]
    best = top(probabilities, listed_rows(probabilities))
    new = best[~ranked.table.holds(profiles.names.keys[judged[best]])]
    rows[new] = len(ranked.table) + np.arange(len(new))
    found = sorted_set(new, np.flatnonzero((rows >= 0) & (probabilities >= _FOUND)))
    findings = Reasons(profiles, beliefs).findings(judged[found], probabilities[found])
    return ranked.extended(_table(ranked.state, profiles, judged[new]), [findings]), rows


def _with_direct_evidence(swept: RankedNames, learned: Floats) -> Floats:
    """What the user said stands, and so does what the bootstrap took from statements or a log larger than the text."""
    state, index, trust = swept.state, swept.state.index, _trust(swept.state)
    is_outweighed = 0 < index.documents.size("tokens") < index.queries.size("tokens")
    direct = 1.0 if is_outweighed else 1 - min(state.trust, trust)
    confidence = np.maximum(trust * learned, direct * swept.confidence)
    confidence = np.maximum(confidence, stated_confidence(state, swept.table, swept.supports, confidence))
    confidence[list(state.given.verdicts)] = swept.confidence[list(state.given.verdicts)]
    return np.asarray(confidence)


def _is_attested(ranked: RankedNames, is_text: Mask) -> bool:
    """Mentions of "provinces" do not vouch for "provinces of Chile", so a longer name needs a likely member."""
    mentions, labels = ranked.state.class_mentions, ranked.state.labels
    is_whole = bool(labels) and len(labels[0].modifiers) < len(labels[0].core)
    is_named = is_whole and mentions is not None and mentions.whole.total >= _FEWEST_CLASS_MENTIONS
    return is_named or bool((ranked.confidence[is_text] >= 0.5).any())


def _trust(state: State) -> float:
    """How far a class can be learned: not from a page or two, nor where nothing but a few statements mentions it."""
    enough_text = float(np.interp(state.index.main.size("tokens"), _SMALL_CORPUS, (0, 1)))
    return enough_text * (1 - (corpus_trust(state.index) - state.trust))


def _table(state: State, profiles: Profiles, rows: Ints) -> NameTable:
    index: Index = state.index
    names, lexicon = profiles.names.take(rows), index.lexicon
    is_plural = names.keys != phrase_keys_of(names.keys)
    proper = CAPITALISED & np.where(is_plural, PLURAL, SINGULAR)
    variants = np.where(is_plural | (profiles.signals["form.capital"][rows] > 0.5), proper, LOWER_CASE)
    phrases = index.main.phrases(names.starts[names.firsts], names.ends[names.firsts])
    table = NameTable.of(index, phrases, lexicon.texts(lexicon.rows_of(names.keys)), variants, state.round - 1)
    return replace(
        table, keys=names.keys, hits=names.hits.astype(float) if index.main is index.documents else table.hits
    )


def _scores(swept: RankedNames, signals: Signals, probabilities: Floats, rows: Ints) -> dict[str, Floats]:
    """The sweep's own, and those assessors' that it measures for the names which the bootstrap never saw."""
    scores = dict(swept.scores)
    listed = rows >= 0
    measured = {
        "class model": probabilities,
        "pmi": signals.of_names["pmi"],
        "text signature": signals.of_names["signature"],
    }
    if "tagger" in signals.of_names:
        measured["word model"] = signals.of_names["tagger"]
    for name, values in measured.items():
        column = np.full(len(swept.table), np.nan)
        column[rows[listed]] = values[listed]
        scores[name] = np.where(np.isnan(known := scores.get(name, column)), column, known)
    return scores
