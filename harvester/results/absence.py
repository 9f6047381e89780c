"""Explains a name that is not in a list, and a seed that is not in the corpus."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, leading_bits, top
from harvester.index import Index
from harvester.index.search import Matches, spellings_like, word_counts
from harvester.state.spellings import resolve
from harvester.text.tokens import name_phrase, phrase_keys, split_name, to_phrase

_SUGGESTIONS = 3
_LEAST_SIMILARITY = 0.7


def explain_absence(index: Index, name: str, passed_over: bytes) -> str:
    """At which step a name was lost: reading, extraction or assessment."""
    phrase = resolve([name], index).get(name)
    if phrase is None:
        return f"{name!r} does not occur in anything that is indexed.{suggest(index, name)}"
    hits = sum(int(Matches(corpus, [phrase]).counts.sum()) for corpus in (index.documents, index.queries))
    occurs = f"{name!r} occurs {hits:,} time{'s' * (hits != 1)}"
    if short_keys(phrase_keys([phrase]))[0] in np.frombuffer(passed_over, "<u4"):
        return f"{occurs} and was proposed, but with too little support to be ranked. Give it as a seed to keep it."
    return f"{occurs}, but no extractor proposed it: it shares no list, rule or pattern with the members."


def short_keys(keys: Keys) -> Ints:
    """Half a key tells apart the few thousand names that one harvest passes over."""
    return leading_bits(keys, 32).astype("<u4")


def suggest(index: Index, name: str) -> str:
    """A sentence that offers near spellings which do occur, or nothing."""
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    corpus, language = index.main, index.language
    words = split_name(name, language)
    if not words:
        return ""
    counts = word_counts(corpus, np.array(to_phrase(" ".join(words), language)[: len(words)], np.uint64))
    rarest = int(np.argmin(counts))
    near = process.extract(
        words[rarest],
        spellings_like(corpus, words[rarest]),
        scorer=DamerauLevenshtein.normalized_similarity,
        processor=str.lower,
        score_cutoff=_LEAST_SIMILARITY,
        limit=20,
    )
    options = {" ".join([*words[:rarest], word, *words[rarest + 1 :]]): similarity for word, similarity, _ in near}
    phrases = {name_phrase(option, language): option for option in reversed(options)}
    hits = Matches(corpus, list(phrases)).counts.sum(axis=1)
    texts = list(phrases.values())
    best = top((hits > 0) * (np.array([options[text] for text in texts]) + np.log1p(hits) / 100), _SUGGESTIONS)
    return f" Near spellings: {', '.join(texts[row] for row in best.tolist())}." if len(best) else ""
