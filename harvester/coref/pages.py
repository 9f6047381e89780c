"""The page that a name stands for, from titles and redirects alone. Cheap enough for every harvest."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from harvester.arrays import Ints
from harvester.coref.lexicon import load_lexicon
from harvester.index import Index
from harvester.index.search import titled_documents
from harvester.model.document import Role
from harvester.text.folding import fold_name
from harvester.text.tokens import name_phrase, phrase_keys

QUALIFIER = re.compile(r"\s*\([^()]*\)$")
MOST_REDIRECTS = 3
_LONGEST_NOTICE = 30  # tokens


def titles_of(index: Index, documents: Ints) -> list[str]:
    """Empty for a document that has none."""
    corpus = index.documents
    firsts = corpus.get("documents.first", documents)
    starts, ends = corpus.bounds(firsts)
    return corpus.texts(starts, np.where(corpus.get("passages.role", firsts) == Role.TITLE, ends, starts))


def openings_of(index: Index, documents: Ints) -> list[str]:
    """The end of the passage that follows each title."""
    corpus = index.documents
    second = corpus.get("documents.first", documents) + (corpus.get("documents.passages", documents) > 1)
    starts, ends = corpus.bounds(second)
    return corpus.texts(np.maximum(starts, ends - _LONGEST_NOTICE), ends)


def lists_senses(index: Index, title: str, opening: str, about: Mapping[str, Any]) -> bool:
    """Whether this is a disambiguation page."""
    return any(
        map(load_lexicon(index.language.code).disambiguation.search, (title, opening, *about.get("categories", ())))
    )


def page_identifiers(index: Index, names: Sequence[str]) -> list[str | None]:
    """The address, or else the source, of the indexed page with each name as its title, past any redirect.

    A name gets none if its page is a disambiguation page, or has more in its title, as `Mercury (planet)` has.
    `Senses` chooses in such cases.
    """
    corpus, found = index.documents, list[str | None]([None] * len(names))
    wanted = dict(enumerate(names))
    for _ in range(MOST_REDIRECTS + 1):
        phrases = {
            row: phrase
            for row, name in wanted.items()
            if (phrase := name_phrase(QUALIFIER.sub("", name), index.language))
        }
        if not phrases:
            break
        rows, asked, wanted = list(phrases), wanted, {}
        owners, documents = titled_documents(corpus, phrase_keys(list(phrases.values())))
        described = zip(
            owners.tolist(), documents.tolist(), titles_of(index, documents), openings_of(index, documents), strict=True
        )
        for owner, document, title, opening in described:
            row, about = rows[owner], corpus.about(document)
            same_words = name_phrase(title, index.language) == name_phrase(asked[row], index.language)
            if not same_words and fold_name(title) != fold_name(asked[row]):
                continue
            if "redirect" in about:
                wanted[row] = about["redirect"].partition("#")[0]
            elif not lists_senses(index, title, opening, about):
                found[row] = about.get("url") or corpus.source(document)
    return found
