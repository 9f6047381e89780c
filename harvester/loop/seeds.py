"""Finds the user's names in the index, in the letter case that they mean."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints
from harvester.index import Index
from harvester.index.search import Matches, hinted_documents
from harvester.index.variants import CAPITALISED, LOWER_CASE, count_variants, variants_that_occur
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, name_phrase, phrase_keys, split_name

_SEED_DEPTH = 8  # a seed's signature is worth a larger sample
_DEEP_SEEDS = 24
_LEAST_LOWER_SHARE = 0.05


def spellings_of(name: str, index: Index) -> list[Phrase]:
    """The name as typed, then with hyphens, spaces, full stops and closing marks written otherwise."""
    variants = [name, name.replace("-", " "), name.replace("_", "-").replace(" ", "-"), name.replace(".", "")]
    variants.append(name.rstrip("!.?"))
    return [phrase for phrase in dict.fromkeys(name_phrase(variant, index.language) for variant in variants) if phrase]


def resolve(names: Sequence[str], index: Index) -> dict[str, Phrase]:
    """The commonest spelling of each name that occurs at all."""
    options = [(name, phrase) for name in sorted(set(names)) for phrase in spellings_of(name, index)]
    phrases = [phrase for _, phrase in options]
    hits = sum(Matches(corpus, phrases).counts.sum(axis=1) for corpus in (index.documents, index.queries))
    hits += np.bincount(hinted_documents(index.documents, phrase_keys(phrases)).owners, minlength=len(phrases))
    best: dict[str, tuple[int, Phrase]] = {}
    for (name, phrase), count in zip(options, np.asarray(hits).tolist(), strict=True):
        # What was typed wins unless another spelling is far commoner.
        if count > 5 * best.get(name, (0, ()))[0]:
            best[name] = count, phrase
    return {name: phrase for name, (_, phrase) in best.items()}


def admit_names(inquiry: Inquiry, names: Sequence[str]) -> dict[str, int]:
    """Put names into the pool, and return the row of each that occurs."""
    pool, phrases = inquiry.pool, resolve(names, inquiry.index)
    typed = {phrase: name for name, phrase in sorted(phrases.items(), reverse=True)}
    known = pool.rows_of(phrase_keys(list(typed)))
    new = sorted(phrase for phrase, row in zip(typed, known.tolist(), strict=True) if row < 0)
    if new:
        matches = Matches(inquiry.index.documents, new)
        spelled = [typed[phrase].replace("_", " ") for phrase in new]
        depth = max(_SEED_DEPTH * min(len(new), _DEEP_SEEDS) // len(new), 1)
        pool.admit(new, matches, _meant_variants(spelled, matches.counts, inquiry.index), spelled, inquiry.round, depth)
        inquiry.extend_beliefs()
    return dict(zip(phrases, pool.rows_of(phrase_keys(list(phrases.values()))).tolist(), strict=True))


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
        typed_capital.any() and lower_share[typed_capital].min() > 0.6 and lower_share[typed_capital].mean() > 0.75
    )
    proper = np.where(capital, not dutiful, careless | (lower_share < _LEAST_LOWER_SHARE))
    return variants_that_occur(counts, proper, np.array([bool(each[-1] & t.PLURAL) for each in bits]))
