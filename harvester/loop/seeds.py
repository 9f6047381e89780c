"""Finds the user's names in the index, in the letter case that they mean."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from harvester.arrays import Ints
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.spellings import restore_accents
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, SINGULAR, count_variants, variants_that_occur
from harvester.model.request import ClassSpec, Feedback
from harvester.model.rules import Template
from harvester.state import State
from harvester.state.beliefs import Given
from harvester.state.labels import make_label
from harvester.state.pool import Pool
from harvester.state.spellings import resolve
from harvester.state.table import keys_of
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, split_name

_SEED_DEPTH = 8  # a seed's signature is worth a larger sample
_DEEP_SEEDS = 24
_LEAST_LOWER_SHARE = 0.05
_EACH_COMMON, _ALL_COMMON = 0.6, 0.75  # the least and the mean share in lower case, of seeds that are common nouns


def first_state(index: Index, spec: ClassSpec, feedback: Feedback, rules: Sequence[Template]) -> State:
    """The user's names are in the pool, and nothing is believed yet."""
    state = State(index, rules, Pool(index=index), muted=feedback.muted, dropped_labels=feedback.dropped_labels)
    state, seeds = admit_names(state, spec.seeds)
    state, accepted = admit_names(state, feedback.accepted, exactly=True)
    state, rejected = admit_names(state, [*spec.negatives, *feedback.rejected], exactly=True)
    texts = [restore_accents(index.main, text, index.language) for text in (spec.name, *sorted(spec.labels)) if text]
    labels = [label for text in texts if (label := make_label(text, index.language))]
    return replace(state.with_labels(labels), given=Given(seeds, accepted, rejected), named_by_user=bool(labels))


def admit_names(state: State, names: Sequence[str], *, exactly: bool = False) -> tuple[State, dict[str, int]]:
    """Put names into the pool, and return the row of each that occurs.

    "Williams" finds "William" if the corpus has no other, unless the names are to be taken `exactly`.
    """
    typed, phrases, matches, variants = look_up(state.index, names, exactly=exactly)
    if not typed:
        return state, {}
    depth = max(_SEED_DEPTH * min(len(typed), _DEEP_SEEDS) // len(typed), 1)
    state = state.with_names(phrases, matches, variants, typed, depth)
    rows = state.pool.rows_of(keys_of(matches, variants))
    return state, dict(sorted(zip(typed, rows.tolist(), strict=True)))


def look_up(index: Index, names: Sequence[str], *, exactly: bool) -> tuple[list[str], list[Phrase], Matches, Ints]:
    """The names that occur, with their phrases, the matches of those, and the variants that are meant."""
    found = resolve(names, index) if names else {}
    typed = sorted(found, key=lambda name: (found[name], name))
    phrases = [found[name] for name in typed]
    matches = Matches(index.documents, phrases)
    variants = _meant_variants(typed, matches.counts, index) if typed else np.empty(0, np.int64)
    if exactly and typed and (others := _other_names(typed, variants, index)):
        return look_up(index, [name for name in typed if name not in others], exactly=False)
    return typed, phrases, matches, variants


def _other_names(names: list[str], variants: Ints, index: Index) -> set[str]:
    """The proper names that occur only in the other number."""
    last = np.array([describe(split_name(name, index.language)[-1], index.language)[1] for name in names])
    other_number = np.where(has(last, t.PLURAL), SINGULAR, PLURAL)
    return set(compress(names, has(last, t.CAPITAL) & (variants == CAPITALISED & other_number)))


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
