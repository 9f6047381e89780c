"""Finds how the index spells the names that a user types."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.index import Index
from harvester.index.search import Matches, hinted_documents
from harvester.text.identity import respellings
from harvester.text.tokens import Phrase, name_phrase, phrase_keys

_FAR_COMMONER = 5


def resolve(names: Sequence[str], index: Index) -> dict[str, Phrase]:
    """The commonest spelling of each name that occurs at all."""
    names = sorted(set(names))
    options = [(name, phrase) for name, own in zip(names, index.look_alikes(names), strict=True) for phrase in own]
    phrases = [phrase for _, phrase in options]
    hits = sum(Matches(corpus, phrases).counts.sum(axis=1) for corpus in (index.documents, index.queries))
    hits += np.bincount(hinted_documents(index.documents, phrase_keys(phrases)).owners, minlength=len(phrases))
    best: dict[str, tuple[int, Phrase]] = {}
    for (name, phrase), count in zip(options, np.asarray(hits).tolist(), strict=True):
        # What was typed wins unless another spelling is far commoner. Other accents only stand in for what is absent.
        if count > _FAR_COMMONER * best.get(name, (0, ()))[0] and (
            name not in best or phrase in {name_phrase(text, index.language) for text in respellings(name)}
        ):
            best[name] = count, phrase
    return {name: phrase for name, (_, phrase) in best.items()}
