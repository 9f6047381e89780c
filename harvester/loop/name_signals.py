"""The candidates for the name of a class, and the signs that one is apt.

They are the labels that rules and captions give to the members, and the nouns that stand near the members.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Mask, distinct, locate, pick, sum_by, tally_pairs, top
from harvester.index.search import Matches, word_counts
from harvester.index.variants import LOWER_CASE, PLURAL, count_variants
from harvester.loop.naming import Naming, as_label
from harvester.state import State
from harvester.state.labels import Label
from harvester.sweep.features import NAME_DIMENSIONS
from harvester.sweep.label import kind_vectors
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import phrase_keys, to_phrase
from harvester.vectors import load_vectors

_MEMBERS, _MENTIONS, _REACH = 30, 24, 12  # of each member; tokens on either side
_NOUNS, _LIKEST_NOUNS = 600, 40  # that are looked at; that become candidates
_OWN_MENTIONS = 24  # of a candidate
_SOUND_RULE = 0.9
# What a noun that no rule or caption gives has in place of their signs.
UNSTATED = {"covered": 0.01, "anchors": 0.1, "precision": 0.05, "statements": 0.5}


def name_signals(state: State, namings: Sequence[Naming]) -> tuple[list[Label], dict[str, Floats]]:
    """The candidates, which begin with the labels of the `namings`, and the signals of each."""
    if not state.index.documents.size("tokens") or not len(state.beliefs.leaders(1)):
        return [], {}
    members = _Members(state)
    labels = [naming.label for naming in namings]
    known = {label.core for label in labels}
    labels += [label for text in members.nouns() if (label := as_label(text, state)) and label.core not in known]
    if not labels:
        return [], {}
    signals = {"bias": np.ones(len(labels)), "words": np.log([len(label.core) for label in labels])}
    for name, unstated in UNSTATED.items():
        values = [naming.signs[name] for naming in namings] + [unstated] * (len(labels) - len(namings))
        signals[name] = np.log(np.array(values) / unstated)
    return labels, signals | members.signals(labels) | _usage(state, labels)


def _embed(texts: Sequence[str]) -> Floats:
    return load_vectors().embed(texts, NAME_DIMENSIONS)


class _Members:
    """What the surest members mean, and which words stand in and around them."""

    def __init__(self, state: State) -> None:
        self._state, corpus, pool, lexicon = state, state.index.documents, state.pool, state.index.lexicon
        rows = state.beliefs.leaders(_MEMBERS)
        weights = (state.beliefs.members**2 + 2 * state.beliefs.anchors)[rows]
        self._weights = weights / weights.sum()
        vectors = _embed([pool.names[row] for row in rows.tolist()])
        self._centre, self._anchors = self._weights @ vectors, vectors[weights >= min(weights.max(), 2)]
        # Towards words for people, places, organisations or things, as the detector took the members for.
        listed = lexicon.rows_of(pool.keys[rows])
        self._kind = self._weights[listed >= 0] @ lexicon.kinds[listed[listed >= 0]] @ kind_vectors()

        matches = Matches(corpus, [pool.phrases[row] for row in rows.tolist()])
        owners, starts = matches.sample(_MENTIONS, pool.variants[rows])
        ends = starts + matches.lengths[owners]
        text = corpus.around(starts, ends, _REACH, _REACH)
        at = np.flatnonzero(has(text.traits, t.INSIDE) & ~has(text.traits, t.NOT_A_WORD))
        mentions, self._positions = text.owners[at], text.positions[at]
        self._owners = owners[mentions]
        self._is_inside = (self._positions >= starts[mentions]) & (self._positions < ends[mentions])
        self._shares = (self._weights / np.maximum(np.bincount(owners, minlength=len(rows)), 1))[self._owners]
        self._words, self._firsts, self._numbers = distinct(text.words[at])

    def nouns(self) -> list[str]:
        """Of the countable nouns in and near the members, those that are likest them in meaning."""
        corpus = self._state.index.documents
        near = top(self._covered(np.ones(len(self._owners), bool)), _NOUNS)
        counts = Matches(corpus, [(word,) for word in self._words[near].tolist()]).counts
        countable = near[count_variants(counts, PLURAL) > 0]
        if not len(countable):
            return []
        texts = [text.lower() for text in corpus.spellings(self._positions[self._firsts[countable]])]
        likeness = _embed(texts) @ (self._anchors.mean(axis=0) + self._centre + self._kind)
        promise = 3 + likeness + self._covered(self._is_inside)[countable]
        return [texts[row] for row in top(promise, _LIKEST_NOUNS).tolist()]

    def signals(self, labels: Sequence[Label]) -> dict[str, Floats]:
        state, corpus = self._state, self._state.index.documents
        heads = np.array([label.head for label in labels], np.uint64)
        numbers = locate(self._words, heads)
        vectors = _embed([f"{label.singular} {label.plural}".lower() for label in labels])
        rate = pick(sum_by(self._numbers, self._shares * ~self._is_inside, 0), numbers)
        usual_rate = 2 * _REACH * word_counts(corpus, heads) / corpus.size("tokens")
        pooled = state.pool.rows_of(phrase_keys([label.core for label in labels]))
        return {
            "inside": np.sqrt(pick(self._covered(self._is_inside), numbers)),
            "lift": np.log((rate + 0.02) / (usual_rate + 0.02)),
            "likeness": vectors @ self._centre,
            "least likeness": (vectors @ self._anchors.T).min(axis=1),
            "kind": vectors @ self._kind,
            "generality": (vectors @ kind_vectors().T).max(axis=1),
            "member": pick(state.beliefs.confidence, pooled),
        }

    def _covered(self, where: Mask) -> Floats:
        """For each word, the share of the members that have it in some such place."""
        words, owners, _ = tally_pairs(self._numbers[where], self._owners[where])
        return sum_by(words, self._weights[owners], len(self._words))


def _usage(state: State, labels: Sequence[Label]) -> dict[str, Floats]:
    """Whether the corpus uses each as the name of a class, as it does "rivers" but not "reigns" or "norths"."""
    corpus, language = state.index.documents, state.index.language
    heads = Matches(corpus, [(label.head,) for label in labels])
    hits = heads.counts.sum(axis=1)
    owners, starts = heads.sample(_OWN_MENTIONS)
    governing = sum_by(owners, has(corpus.traits(starts + 1), t.PREPOSITION), len(labels))
    queries = [
        (number, to_phrase(query, language))
        for number, label in enumerate(labels)
        for rule in state.rules
        if rule.precision >= _SOUND_RULE
        for query in rule.queries(label.singular, label.plural)
    ]
    found = Matches(corpus, [query for _, query in queries]).counts.sum(axis=1)
    ruled = sum_by(np.array([number for number, _ in queries], np.int64), found, len(labels))
    return {
        "frequency": np.log(hits / corpus.size("tokens") * 1e4 + 0.01),
        "plural": np.log((count_variants(heads.counts, PLURAL) + 0.1) / (hits + 1)),
        "lower case": np.log((count_variants(heads.counts, LOWER_CASE) + 0.5) / (hits + 1)),
        "in rules": np.log((ruled + 0.2) / (hits + 20) * 100),
        "before a preposition": governing / (np.bincount(owners, minlength=len(labels)) + 1),
    }
