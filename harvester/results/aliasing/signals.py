"""What the networks know of a pair of names: their spelling, their mentions, and what the harvest believes of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from math import log, log1p
from operator import or_

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix

from harvester.arrays import Floats, Ints, max_by, pick, sum_by
from harvester.coref.lexicon import load_lexicon
from harvester.coref.names import is_acronym
from harvester.coref.slips import slip_score
from harvester.index.search import word_counts
from harvester.learning import logit
from harvester.names.detector import KINDS
from harvester.results.aliasing.pairs import Link, Pair
from harvester.results.aliasing.usage import Usage
from harvester.state.ranked import RankedNames
from harvester.text import traits as t
from harvester.text.folding import fold_name
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, phrase_keys, split_name, sum_words
from harvester.vectors import load_vectors

_MEMBER = 0.4
_SUREST = 0.995
_DROPPED_TRAITS = {
    "capital": t.CAPITAL,
    "function word": t.STOP,
    "number": t.NUMBER,
    "punctuation": t.PUNCTUATION,
    "initial": t.LETTER | t.UPPER,
}


def pair_signals(ranked: RankedNames, usage: Usage, pairs: Sequence[Pair]) -> dict[str, Floats]:
    shorts, longs = np.array([pair[:2] for pair in pairs], np.int64).T
    signals = {f"link.{link.name.lower()}": np.array([pair.link is link for pair in pairs]) for link in Link}
    signals["side by side"] = np.log1p([pair.seen for pair in pairs])
    for name, values in _of_names(ranked, usage).items():
        signals |= {f"short.{name}": values[shorts], f"long.{name}": values[longs]}
    signals |= (
        _together(ranked, usage, shorts, longs) | _spelling(ranked, pairs) | _rivalry(ranked, usage, shorts, longs)
    )
    return signals | {name: np.full(len(pairs), value) for name, value in _of_class(ranked).items()}


def _of_names(ranked: RankedNames, usage: Usage) -> dict[str, Floats]:
    table, lexicon = ranked.table, ranked.state.index.lexicon
    listed = lexicon.rows_of(table.keys)

    return usage.shares | {
        "log odds": logit(ranked.confidence.clip(1 - _SUREST, _SUREST)),
        "hits": np.log1p(usage.hits),
        "lower case": usage.lower_case,
        "capital": np.array([name[0].isupper() for name in table.names]),
        "capitals": np.array([name.isupper() for name in table.names]),
        "words": np.log(list(map(len, table.phrases))),
        "lists": np.log1p(usage.lists),
        "page": usage.has_page,
        "whole name": pick(lexicon.confidence, listed),
        "read as a name": pick(lexicon.mass, listed) / np.maximum(pick(lexicon.hits, listed), 1),
        "person": pick(lexicon.kinds[:, 0], listed),
        "place": pick(lexicon.kinds[:, 1], listed),
    }


def _together(ranked: RankedNames, usage: Usage, shorts: Ints, longs: Ints) -> dict[str, Floats]:
    table, lexicon = ranked.table, ranked.state.index.lexicon
    ones, others = lexicon.rows_of(table.keys[shorts]), lexicon.rows_of(table.keys[longs])
    known = np.flatnonzero((ones >= 0) & (others >= 0))
    kinds, contexts = np.zeros((2, len(shorts)))
    kinds[known] = np.minimum(lexicon.kinds[ones[known]], lexicon.kinds[others[known]]).sum(axis=1)
    if len(known):
        contexts[known] = (lexicon.contexts[ones[known]] * lexicon.contexts[others[known]]).sum(axis=1)
    rows, places = np.unique(np.append(shorts, longs), return_inverse=True)
    vectors = load_vectors().embed([table.names[row] for row in rows.tolist()])[places.reshape(2, -1)]
    shared = usage.shared_lists(shorts, longs)
    return {
        "short in the long's documents": usage.shared_documents(shorts, longs),
        "long in the short's documents": usage.shared_documents(longs, shorts),
        "hits ratio": np.log((usage.hits[longs] + 1) / (usage.hits[shorts] + 1)),
        "never apart": usage.hits[longs] == usage.hits[shorts],
        "shared lists": np.log1p(shared),
        "share of lists": shared / (np.minimum(usage.lists[shorts], usage.lists[longs]) + 0.5),
        "same kind": kinds,
        "same contexts": contexts,
        "same meaning": (vectors[0] * vectors[1]).sum(axis=1),
    }


def _rivalry(ranked: RankedNames, usage: Usage, shorts: Ints, longs: Ints) -> dict[str, Floats]:
    """Whether other members have as good a claim to the short form."""
    size = len(ranked.table)
    claims = ranked.confidence[longs] ** 2 * np.sqrt(usage.hits[longs] + 1) + 1e-6
    return {
        "share of claims": claims / sum_by(shorts, claims, size)[shorts],
        "best claim": claims == max_by(shorts, claims, size)[shorts],
        "other members": np.log1p(sum_by(shorts, ranked.confidence[longs], size)[shorts] - ranked.confidence[longs]),
        "long in other members": np.log1p(sum_by(shorts, ranked.confidence[longs], size)[longs]),
    }


def _spelling(ranked: RankedNames, pairs: Sequence[Pair]) -> dict[str, Floats]:
    """How the letters differ, and what the words are that only the long name has."""
    table, language = ranked.table, ranked.state.index.language
    lexicon, heads = load_lexicon(language.code), {label.head for label in ranked.state.labels}
    members = np.flatnonzero(ranked.confidence >= _MEMBER).tolist()
    in_members = Counter(word for row in members for word in set(table.phrases[row]))
    classes = {
        "title": lexicon.titles,
        "given name": lexicon.given_names,
        "suffix": language.legal_suffixes,
        "organisation or place": lexicon.impersonal_nouns,
    }
    folded = cache(fold_name)

    @cache
    def tokens_of(name: str) -> list[tuple[str, int, int]]:
        return [(form.lower().rstrip("."), *describe(form, language)) for form in split_name(name, language)]

    values, rests = [], []
    for pair in pairs:
        short, long = table.names[pair.short], table.names[pair.long]
        a, b, own = folded(short), folded(long), table.phrases[pair.short]
        rest = [token for token in tokens_of(long) if token[1] not in own]
        forms, words, traits = zip(*(rest or [("", 0, 0)]), strict=True)
        rests.append(words)
        any_traits = reduce(or_, traits)
        values.append(
            (
                OSA.normalized_similarity(a, b),
                log1p(OSA.distance(a, b)),
                Prefix.normalized_similarity(a, b),
                Postfix.normalized_similarity(a, b),
                log(len(a)),
                slip_score(a, b, language) if pair.link is Link.ALIKE and a != b else 0,
                pair.link is Link.INITIALS and is_acronym(short, long, language),
                short.lower() in lexicon.given_names,
                not heads.isdisjoint(words),
                log((max(map(in_members.__getitem__, words)) + 0.5) / (len(members) + 5)),
                *[any_traits & wanted != 0 for wanted in _DROPPED_TRAITS.values()],
                *[not known.isdisjoint(forms) for known in classes.values()],
            )
        )
    names = ["likeness", "edits", "same start", "same end", "letters", "slip", "exact initials", "short.given name"]
    names += [f"rest.{name}" for name in ("label", "in members", *_DROPPED_TRAITS, *classes)]
    signals = dict(zip(names, np.array(values, np.float64).T, strict=True))
    return signals | _of_rests(ranked, rests)


def _of_rests(ranked: RankedNames, rests: Sequence[Phrase]) -> dict[str, Floats]:
    """What the words that a short form lacks are on their own: "Canada" makes another firm, and "Airways" does not."""
    corpus, lexicon = ranked.state.index.main, ranked.state.index.lexicon
    firsts = np.array([words[0] for words in rests], np.uint64)
    listed = lexicon.rows_of(sum_words(firsts, np.ones(len(firsts), np.int64)))
    hits = word_counts(corpus, firsts)
    names = pick(lexicon.mass, listed) / (hits + 1)
    return {f"rest.{kind}": names * pick(lexicon.kinds[:, number], listed) for number, kind in enumerate(KINDS)} | {
        "rest.member": pick(ranked.confidence, ranked.table.rows_of(phrase_keys(rests))),
        "rest.frequency": np.log((hits + 1) / corpus.size("tokens")),
    }


def _of_class(ranked: RankedNames) -> dict[str, float]:
    weights = ranked.confidence**2 / ((ranked.confidence**2).sum() + 1e-9)
    return {
        "class.size": float(np.log1p(ranked.confidence.sum())),
        "class.capital": float(weights @ [name[0].isupper() for name in ranked.table.names]),
        "class.one word": float(weights @ [len(phrase) == 1 for phrase in ranked.table.phrases]),
    }
