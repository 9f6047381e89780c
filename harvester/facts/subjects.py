"""The things whose facts are sought: where they are mentioned, and their own pages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, spread
from harvester.coref.pages import QUALIFIER, titles_of
from harvester.facts.spans import stands_at, traits_at, window
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import ANY_VARIANT, CAPITALISED, count_variants
from harvester.model.document import Table
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, name_phrase, phrase_keys

_MENTIONS = 400_000  # in all; beyond that, the commonest names are sampled
_LIMITS = [50 << doublings for doublings in range(10, -1, -1)]  # for one name
_PAGE_TOKENS = 4_000  # a page states its subject's facts early


class Places(NamedTuple):
    """Spans of a corpus, each belonging to a subject."""

    owners: Ints
    starts: Ints
    ends: Ints

    def where(self, rows: Ints) -> Places:
        return Places(*(column[rows] for column in self))


def _distinct(row: list[list[int]]) -> int:
    """A cell that spans columns stands in each of them."""
    return len({tuple(cell) for cell in row})


class _Contexts:
    """The words that run from some positions, one way. Phrases that begin alike share the work of finding them."""

    def __init__(self, corpus: Corpus, starts: Ints, step: int) -> None:
        self._corpus, self.starts, self._step = corpus, starts, step
        self._rows: dict[Phrase, Ints] = {(): np.arange(len(starts))}
        self._next_words: dict[Phrase, Keys] = {}

    def having(self, phrase: Phrase) -> Ints:
        if phrase not in self._rows:
            rows = self.having(known := phrase[:-1])
            if len(rows) and known not in self._next_words:
                self._next_words[known] = window(self._corpus, self.starts[rows] + self._step * len(known), 1)[0][:, 0]
            self._rows[phrase] = rows[self._next_words[known] == np.uint64(phrase[-1])] if len(rows) else rows
        return self._rows[phrase]


class Subjects:
    """Each subject is given as its name followed by any aliases."""

    def __init__(self, index: Index, spellings: Sequence[Sequence[str]]) -> None:
        self.index, self.corpus, self.language = index, index.documents, index.language
        self.names = [names[0] for names in spellings]
        self.keys = phrase_keys([name_phrase(name, self.language) or (0,) for name in self.names])
        known: dict[Phrase, tuple[int, bool]] = {}
        for owner, names in enumerate(spellings):
            for name in names:
                known.setdefault(name_phrase(name, self.language), (owner, name[:1].isupper()))
        known.pop((), None)
        self._phrases = list(known)
        self._owners, self._proper = np.array(list(known.values()), np.int64).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self.names)

    def number_of(self, name: str) -> int:
        """The subject with this name or alias, or -1."""
        phrase = name_phrase(name, self.language)
        return int(self._owners[self._phrases.index(phrase)]) if phrase in self._phrases else -1

    def find_in(self, corpus: Corpus) -> Places:
        """Mentions in order of position. One within a longer mention is left out."""
        matches = Matches(corpus, self._phrases)
        variants = np.where(self._proper * (corpus is self.corpus), CAPITALISED, ANY_VARIANT)
        counts = count_variants(matches.counts, variants)
        limit = next((most for most in _LIMITS if np.minimum(counts, most).sum() <= _MENTIONS), _LIMITS[-1])
        phrases, starts = matches.sample(limit, variants)
        found = Places(self._owners[phrases], starts.astype(np.int64), starts + matches.lengths[phrases])
        found = found.where(np.lexsort((-found.ends, found.starts)))
        return found.where(found.ends > np.append(0, np.maximum.accumulate(found.ends))[:-1])

    @cached_property
    def mentions(self) -> Places:
        return self.find_in(self.corpus)

    @cached_property
    def passages(self) -> Ints:
        return self.corpus.passage_at(self.mentions.starts)

    @cached_property
    def documents(self) -> Ints:
        return self.corpus.get("passages.document", self.passages)

    @cached_property
    def sections(self) -> Ints:
        """The heading above each mention."""
        return self.corpus.get("passages.heading", self.passages)

    @cached_property
    def whole(self) -> Mask:
        """Whether each mention is no part of a longer name."""
        sides = np.array([traits_at(self.corpus, at) for at in (self.mentions.starts - 1, self.mentions.ends)])
        return np.asarray(~(has(sides, t.INSIDE) & has(sides, t.CAPITAL)).any(axis=0))

    @cached_property
    def _sides(self) -> tuple[_Contexts, _Contexts]:
        return _Contexts(self.corpus, self.mentions.starts - 1, -1), _Contexts(self.corpus, self.mentions.ends, 1)

    def between(self, left: Phrase, right: Phrase, among: Mask) -> Places:
        """Those of some mentions that have these words on each side."""
        rows = min(self._sides[0].having(left[::-1]), self._sides[1].having(right), key=len)
        found = self.mentions.where(rows[among[rows]])
        found = found.where(stands_at(self.corpus, left, found.starts - len(left)))
        return found.where(stands_at(self.corpus, right, found.ends))

    @cached_property
    def pages(self) -> Places:
        """The opening of each page that has a subject as its title."""
        corpus = self.corpus
        phrases, documents = titled_documents(corpus, phrase_keys(self._phrases))
        titles = (name_phrase(QUALIFIER.sub("", title), self.language) for title in titles_of(self.index, documents))
        exact = np.array([title == self._phrases[row] for row, title in zip(phrases, titles, strict=True)], bool)
        phrases, documents = phrases[exact], documents[exact]
        starts = corpus.extent(documents)[0]
        sizes = np.minimum(corpus.get("documents.tokens", documents), _PAGE_TOKENS)
        return Places(self._owners[phrases], starts, starts + sizes)

    @cached_property
    def field_name_cells(self) -> Ints:
        """The passages on those pages that open a table's row of two cells, as an infobox's field names do."""
        documents = self.corpus.document_at(self.pages.starts)
        firsts = self.corpus.get("documents.first", documents).tolist()
        tables = (
            (first, Table(*table))
            for document, first in zip(documents.tolist(), firsts, strict=True)
            for table in self.corpus.about(document).get("tables", ())
        )
        rows = ((first, row) for first, table in tables for row in table.rows[table.header_rows :])
        cells = [first + row[0][-1] for first, row in rows if row and row[0] and row[-1] and _distinct(row) == 2]
        return np.array(cells, np.int64)

    @cached_property
    def _page_tokens(self) -> tuple[Ints, _Contexts]:
        positions, pages = spread(self.pages.starts, self.pages.ends - self.pages.starts)
        return self.pages.owners[pages], _Contexts(self.corpus, positions, 1)

    def on_pages(self, phrase: Phrase) -> Places:
        """Where some words stand on the subjects' own pages. The word 0 is the break between passages."""
        owners, tokens = self._page_tokens
        rows = tokens.having(phrase)
        return Places(owners[rows], tokens.starts[rows], tokens.starts[rows] + len(phrase))
