"""The things whose facts are sought: where they are mentioned, and their own pages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, pair_keys, rank_in_run, run_starts, sorted_set, spread
from harvester.coref.pages import QUALIFIER, titles_of
from harvester.facts.spans import among, stands_at, traits_at, window
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.lookups import first_postings
from harvester.index.search import Matches
from harvester.index.variants import ANY_VARIANT, CAPITALISED, count_variants
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, name_phrase, phrase_keys, to_phrase

_MENTIONS = 400_000  # in all; beyond that, the commonest names are sampled
_LIMITS = [50 << doublings for doublings in range(10, -1, -1)]  # for one name
_PAGE_TOKENS = 4_000  # a page states its subject's facts early
_FEWEST_PAGES, _LEAD_TOKENS, _LEAST_SHARE = 4, 30, 0.05  # to tell a namesake by the qualifier in its title
_MOST_PAGES = 4  # of one subject


class Places(NamedTuple):
    """Spans of a corpus, each belonging to a subject."""

    owners: Ints
    starts: Ints
    ends: Ints

    def where(self, rows: Ints) -> Places:
        return Places(*(column[rows] for column in self))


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
    """Each subject is given as its name followed by any aliases. `labels` are names for their class."""

    def __init__(self, index: Index, spellings: Sequence[Sequence[str]], labels: Sequence[str] = ()) -> None:
        self.index, self.corpus, self.language = index, index.documents, index.language
        self.names = [names[0] for names in spellings]
        self.class_labels = frozenset(name_phrase(label, self.language) for label in labels)
        self.keys = phrase_keys([name_phrase(name, self.language) or (0,) for name in self.names])
        known: dict[Phrase, tuple[int, bool]] = {}
        for owner, names in enumerate(spellings):
            for name in names:
                known.setdefault(name_phrase(name, self.language), (owner, name[:1].isupper()))
        for phrase in [(), *(name_phrase(suffix, self.language) for suffix in self.language.legal_suffixes)]:
            if phrase in known and (not phrase or len(spellings) > 1):  # a stray "Inc" would be every company
                del known[phrase]
        self.phrases = known  # each spelling, with its subject and whether it has a capital
        self._owners, self._proper = np.array(list(known.values()), np.int64).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self.names)

    def number_of(self, name: str) -> int:
        """The subject with this name or alias, or -1."""
        return self.phrases.get(name_phrase(name, self.language), (-1, False))[0]

    def find_in(self, corpus: Corpus) -> Places:
        """Mentions in order of position. One within a longer mention is left out."""
        matches = Matches(corpus, list(self.phrases))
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
    def in_prose(self) -> Mask:
        """Whether each mention is in a passage that is long enough to say something, and not on a namesake's page."""
        lengths = self.corpus.get("passages.length", self.passages)
        is_prose = self.corpus.get("passages.role", self.passages) == Role.PROSE
        is_prose |= lengths > self.mentions.ends - self.mentions.starts + 2
        owners, documents, suits = self._titled
        namesakes = pair_keys(owners[~suits], documents[~suits])
        return np.asarray(is_prose & ~np.isin(pair_keys(self.mentions.owners, self.documents), namesakes))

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

    def between(self, left: Phrase, right: Phrase, chosen: Mask) -> Places:
        """Those of some mentions that have these words on each side."""
        rows = min(self._sides[0].having(left[::-1]), self._sides[1].having(right), key=len)
        found = self.mentions.where(rows[chosen[rows]])
        found = found.where(stands_at(self.corpus, left, found.starts - len(left)))
        return found.where(stands_at(self.corpus, right, found.ends))

    @cached_property
    def _titled(self) -> tuple[Ints, Ints, Mask]:
        """The subjects and documents of all pages with a subject as their title, and which of them suit the class."""
        corpus = self.corpus
        # The index files a page under the name in its title. It finds none in some, such as "2007 Varne Regatta".
        filed = first_postings(corpus, "subjects", "documents", phrase_keys(list(self.phrases)), None)[1]
        documents = sorted_set(filed, self.documents[corpus.get("passages.role", self.passages) == Role.TITLE])
        titles = titles_of(self.index, documents)
        owners = np.array([max(map(self.number_of, (title, QUALIFIER.sub("", title)))) for title in titles], int)
        rows = np.flatnonzero(owners >= 0)
        return owners[rows], documents[rows], self._suit_the_class(documents[rows], [titles[row] for row in rows])

    @cached_property
    def titled(self) -> Places:
        """The opening of each page that has a subject as its title. A subject's longest page comes first."""
        corpus, (owners, documents, suits) = self.corpus, self._titled
        owners, documents = owners[suits], documents[suits]
        starts, sizes = corpus.extent(documents)[0], corpus.get("documents.tokens", documents)
        order = np.lexsort((corpus.get("documents.name", documents), -sizes, owners))
        order = order[rank_in_run(owners[order]) < _MOST_PAGES]
        return Places(owners, starts, starts + np.minimum(sizes, _PAGE_TOKENS)).where(order)

    def _suit_the_class(self, documents: Ints, titles: list[str]) -> Mask:
        """A page titled "Mercury (planet)" does not, if few of the others have "planet" in their first words."""
        suits = np.ones(len(documents), bool)
        if len(documents) > _FEWEST_PAGES:
            leads = self.corpus.leads(documents, _LEAD_TOKENS)
            is_content = ~has(leads.traits, t.NOT_A_WORD)
            for row, title in enumerate(titles):
                if (
                    self.number_of(title) < 0
                    and (qualifier := QUALIFIER.search(title))
                    and qualifier[0].lower() != qualifier[0].upper()
                ):
                    words = to_phrase(qualifier[0], self.language)
                    sharing = set(leads.owners[among(leads.words, words) & is_content].tolist()) - {row}
                    is_label = any(word in label for label in self.class_labels for word in words)
                    suits[row] = is_label or len(sharing) >= _LEAST_SHARE * len(documents)
        return suits

    @cached_property
    def pages(self) -> Places:
        """The longest of each subject's."""
        return self.titled.where(run_starts(self.titled.owners))

    @cached_property
    def _page_tokens(self) -> tuple[Ints, _Contexts]:
        positions, pages = spread(self.pages.starts, self.pages.ends - self.pages.starts)
        return self.pages.owners[pages], _Contexts(self.corpus, positions, 1)

    def on_pages(self, phrase: Phrase) -> Places:
        """Where some words stand on the subjects' own pages. The word 0 is the break between passages."""
        owners, tokens = self._page_tokens
        rows = tokens.having(phrase)
        return Places(owners[rows], tokens.starts[rows], tokens.starts[rows] + len(phrase))
