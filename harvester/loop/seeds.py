"""Finds the user's names in the index, in the letter case that they mean."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Ints
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.variants import CAPITALISED, LOWER_CASE, count_variants, variants_that_occur
from harvester.model.request import ClassSpec, Feedback
from harvester.model.rules import Template
from harvester.state import State
from harvester.state.beliefs import Given
from harvester.state.labels import make_label
from harvester.state.pool import Pool
from harvester.state.spellings import resolve
from harvester.text import traits as t
from harvester.text.spelling import describe
from harvester.text.tokens import phrase_keys, split_name

_SEED_DEPTH = 8  # a seed's signature is worth a larger sample
_DEEP_SEEDS = 24
_LEAST_LOWER_SHARE = 0.05
_EACH_COMMON, _ALL_COMMON = 0.6, 0.75  # the least and the mean share in lower case, of seeds that are common nouns


def first_state(index: Index, spec: ClassSpec, feedback: Feedback, rules: Sequence[Template]) -> State:
    """The user's names are in the pool, and nothing is believed yet."""
    state, seeds = admit_names(State(index, rules, Pool(index=index), muted=feedback.muted), spec.seeds)
    state, accepted = admit_names(state, feedback.accepted)
    state, rejected = admit_names(state, [*spec.negatives, *feedback.rejected])
    texts = [text for text in (spec.name, *sorted(spec.labels)) if text]
    labels = [label for text in texts if (label := make_label(text, index.language))]
    return replace(state.with_labels(labels), given=Given(seeds, accepted, rejected), named_by_user=bool(labels))


def admit_names(state: State, names: Sequence[str]) -> tuple[State, dict[str, int]]:
    """Put names into the pool, and return the row of each that occurs."""
    pool, phrases = state.pool, resolve(names, state.index)
    typed = {phrase: name for name, phrase in sorted(phrases.items(), reverse=True)}
    known = pool.rows_of(phrase_keys(list(typed)))
    new = sorted(phrase for phrase, row in zip(typed, known.tolist(), strict=True) if row < 0)
    if new:
        matches = Matches(state.index.documents, new)
        spelled = [typed[phrase].replace("_", " ") for phrase in new]
        depth = max(_SEED_DEPTH * min(len(new), _DEEP_SEEDS) // len(new), 1)
        variants = _meant_variants(spelled, matches.counts, state.index)
        state = state.with_batch(pool.read_batch(new, matches, variants, spelled, state.round, depth))
    return state, dict(zip(phrases, state.pool.rows_of(phrase_keys(list(phrases.values()))).tolist(), strict=True))


def _meant_variants(names: list[str], counts: Ints, index: Index) -> Ints:
    """Take the user's case at its word, unless the corpus shows that they did not bother with it."""
    described = [[describe(form, index.language)[1] for form in split_name(name, index.language)] for name in names]
    bits = [[bit for bit in each if not bit & t.ARTICLE] or each for each in described]
    capital = np.array([bool(each[0] & t.CAPITAL) for each in bits])
    lower, upper = count_variants(counts, LOWER_CASE), count_variants(counts, CAPITALISED)
    lower_share = lower / np.maximum(lower + upper, 1)
    seen = lower + upper > 0
    typed_lower, typed_capital = seen & ~capital, seen & capital
    careless = typed_lower.any() and np.mean(lower_share[typed_lower] < _LEAST_LOWER_SHARE) > 0.5
    # Lists are often typed with capitals throughout, though none of their names is a proper one.
    dutiful = (
        typed_capital.any()
        and lower_share[typed_capital].min() > _EACH_COMMON
        and lower_share[typed_capital].mean() > _ALL_COMMON
    )
    proper = np.where(capital, not dutiful, careless | (lower_share < _LEAST_LOWER_SHARE))
    return variants_that_occur(counts, proper, np.array([bool(each[-1] & t.PLURAL) for each in bits]))
