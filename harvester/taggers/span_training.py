"""Learns a class's span model from a sample of the index, which is labelled by what is believed of each name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, distinct, first_rows, locate, mix, offsets_of, rank_in_run, tally
from harvester.index import Index
from harvester.learning import fit_logistic
from harvester.taggers.members import ListedNames, is_part
from harvester.taggers.occurrences import find_occurrences
from harvester.taggers.readings import Readings, Spans, distinct_spans, joined
from harvester.taggers.span_model import Signals, SpanModel, SpanSignals
from harvester.taggers.text import cut_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MEMBER = 0.5  # a name that is believed in more than this is an example of the class
_FEWEST_NAMES = 3  # members, and other names beside words, from which anything can be learned
_TOKENS, _LONGEST_PASSAGE = 300_000, 5000  # that are read
_MEMBER_OCCURRENCES = 3000
_EACH = 4  # occurrences of one name that are learned from
_DISCOUNT = 0.5  # the power of their number by which each is divided
_MOST_OTHERS = 25_000  # counter-examples
_VECTOR_PENALTY, _MEASURE_PENALTY, _FEATURE_PENALTY = 0.5, 0.5, 0.7
_MOST_STEPS = 60
_HEAPS = 0.6  # the number of distinct names grows as this power of the length of a text


def train_span_model(index: Index, beliefs: Mapping[str, float]) -> SpanModel | None:
    """`beliefs` are the chances that some names are members, and any other name counts as none.

    There is no model if the corpus says too little of members or of other names, as a bare list does.
    """
    members = [name for name, belief in beliefs.items() if belief > MEMBER]
    texts, share_read = _sample(index, members)
    readings = Readings.of(cut_words(texts, index.language, sentences=True).text, index.language)
    listed = ListedNames(dict.fromkeys(members, 1.0), index.language).find(readings)
    listed = listed.where(~is_part(readings, listed))
    spans = distinct_spans(joined(listed, readings.possible_names()))
    labels = ListedNames(beliefs, index.language).confidences(readings.keys(spans))
    # A member's name that is only part of another, or lacks its capital, shows neither a member nor anything else.
    is_usable = (labels <= MEMBER) | (np.arange(len(labels)) < len(listed.starts))
    spans, labels = spans.where(is_usable), labels[is_usable]
    if not _is_enough(readings, spans, labels):
        return None
    rows, weights, share_kept = _thin(readings.keys(spans), labels > MEMBER)
    spans, labels, share_of_others = spans.where(rows), labels[rows], share_kept * share_read**_HEAPS
    named = weights * spans.probabilities
    usual = named @ labels / (named @ labels + named @ (1 - labels) / share_of_others)
    signals = SpanSignals(readings).of(spans)
    dense, features, of_features, intercept = _fit(signals, readings.keys(spans), labels, weights)
    # The sample holds most members but only a share of the other names, which made members seem so much likelier.
    return SpanModel(dense, features, of_features, intercept + float(np.log(share_of_others)), float(usual))


def _sample(index: Index, members: list[str]) -> tuple[list[str], float]:
    """Passages that mention members, and others at random. Also the share of the corpus that they are."""
    corpus, passages = index.main, np.arange(index.main.size("passages"))
    lengths = np.minimum(corpus.get("passages.length", passages), _LONGEST_PASSAGE)
    salts = corpus.get("passages.salt", passages)

    def leading(order: Ints, tokens: int) -> Ints:
        order = order[first_rows(order)]
        return np.asarray(order[np.cumsum(lengths[order]) <= tokens])

    owners, positions, _ = find_occurrences(index, members, max(_MEMBER_OCCURRENCES // max(len(members), 1), _EACH))
    of_members = leading(corpus.passage_at(positions)[np.argsort(rank_in_run(owners), kind="stable")], _TOKENS // 2)
    chosen = leading(np.concatenate([of_members, np.argsort(salts)]), _TOKENS)
    starts = corpus.get("passages.start", chosen)
    return corpus.texts(starts, starts + lengths[chosen]), lengths[chosen].sum() / max(lengths.sum(), 1)


def _is_enough(readings: Readings, spans: Spans, labels: Floats) -> bool:
    sizes = np.diff(readings.text.starts)[readings.text.sequences[spans.starts]]
    keys, is_beside_words = readings.keys(spans), sizes > spans.ends - spans.starts
    sides = keys[labels > MEMBER], keys[(labels <= MEMBER) & is_beside_words]
    return all(len(np.unique(side)) >= _FEWEST_NAMES for side in sides)


def _thin(keys: Keys, is_member: Mask) -> tuple[Ints, Floats, float]:
    """The rows to learn from, their weights, and the share of the other names that is among them.

    A common name weighs little more than a rare one, since it is the rare ones that a tagger has to find.
    """
    names = distinct(keys).numbers
    order = np.lexsort((mix(np.arange(len(keys))), names))
    rows = order[rank_in_run(names[order]) < _EACH]
    share = min(_MOST_OTHERS / np.count_nonzero(~is_member[rows]), 1.0)
    rows = rows[is_member[rows] | (mix(keys[rows]) / 2.0**64 <= share)]
    return rows, np.bincount(names[rows])[names[rows]] ** -_DISCOUNT, share


def _fit(signals: Signals, names: Keys, labels: Floats, weights: Floats) -> tuple[Floats, Keys, Floats, float]:
    from scipy.sparse import csr_array

    # A feature of one name alone would only let the model learn the list by heart.
    features, counts = tally(signals.features.ravel()[first_rows((signals.features + mix(names)[:, None]).ravel())])
    features = features[counts > 1]
    columns = locate(features, signals.features)
    parts = np.ones(np.count_nonzero(columns >= 0), np.float32), columns[columns >= 0]
    sparse = csr_array((*parts, offsets_of((columns >= 0).sum(axis=1))), (len(names), len(features)))
    centres = signals.measures.mean(axis=0)
    dense = np.hstack([signals.vectors, signals.measures - centres])
    widths = signals.vectors.shape[1], signals.measures.shape[1], len(features)
    penalty = np.repeat([_VECTOR_PENALTY, _MEASURE_PENALTY, _FEATURE_PENALTY], widths)
    fitted = fit_logistic(
        _side_by_side(dense, sparse), labels, weights=weights, penalty=penalty, most_steps=_MOST_STEPS
    )
    of_dense, of_features = np.split(fitted.weights.astype(np.float32), [dense.shape[1]])
    return of_dense, features, of_features, float(fitted.intercepts[0] - centres @ of_dense[widths[0] :])


def _side_by_side(dense: Floats, sparse: csr_array) -> Any:
    """One matrix for the fitter. Stored as sparse, the dense part would multiply several times more slowly."""
    from scipy.sparse.linalg import LinearOperator

    width = dense.shape[1]
    return LinearOperator(
        (len(dense), width + sparse.shape[1]),
        matvec=lambda weights: dense @ weights[:width] + sparse @ weights[width:],
        rmatvec=lambda slope: np.concatenate([slope @ dense, slope @ sparse]),
        dtype=np.float32,
    )
