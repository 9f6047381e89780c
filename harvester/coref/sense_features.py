"""A mention's candidate pages, and how well each fits its context."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from harvester.arrays import (
    Floats,
    Ints,
    Keys,
    Mask,
    leading_bits,
    locate,
    max_by,
    mix,
    offsets_of,
    rank_in_run,
    run_starts,
    spread,
    sum_by,
)
from harvester.coref.dictionary import Links, NameDictionary, name_key
from harvester.coref.similarity import count_matrix, number_values, unit_rows
from harvester.index import Index
from harvester.index.search import word_counts
from harvester.learning.hashed import both
from harvester.text import traits as t
from harvester.text.folding import fold_name
from harvester.text.phrases import has
from harvester.text.tokens import to_phrase

NOT_LISTED = -1  # in place of a page: the mention means something that the dictionary lacks
_MOST_CANDIDATES, _LINKS_PER_PAGE, _LINKS_PER_CATEGORY = 20, 16, 60
_MARGIN, _LONGEST_CONTEXT, _LONGEST_ARTICLE = 15, 100, 600  # tokens
_WIDTH_BITS = 22
_WIDTH = 2**_WIDTH_BITS
_PASSAGE_TOKENS = 100  # a usual length, by which counts of words stand in for counts of passages


class Candidates(NamedTuple):
    mentions: Ints  # ascending
    pages: Ints
    features: dict[str, Floats]


class LinkEvidence:
    """What some links say about the pages that they lead to. A document counts once for each name and page."""

    def __init__(self, index: Index, dictionary: NameDictionary, links: Links) -> None:
        self._index, self._dictionary = index, dictionary
        shuffled = mix(index.documents.get("documents.content", links.documents))
        links = links.where(np.lexsort((shuffled, links.pages, links.names)))
        self.links = links = links.where(run_starts(links.names, links.pages, links.documents))
        firsts = np.flatnonzero(run_starts(links.names, links.pages))
        counts = np.diff(firsts, append=len(links.names))
        order = np.lexsort((-counts, links.names[firsts]))
        self._names, self._pages, self._counts = links.names[firsts][order], links.pages[firsts][order], counts[order]
        self._inlinks = np.bincount(links.pages, minlength=len(dictionary.pages))
        self._by_page = np.lexsort((mix(index.documents.get("passages.salt", links.passages)), links.pages))
        self._sense_counts = np.bincount(self._names, minlength=len(dictionary.names))
        self._linked = np.sort(both(links.names, links.pages, links.documents))
        # Categories serve to tell senses apart, so the names that have several teach them.
        self._categories: dict[str, list[int]] = defaultdict(list)
        taught = np.flatnonzero(
            (self._sense_counts[links.names] > 1) & (rank_in_run(both(links.names, links.pages)) < 2)
        )
        taught = taught[np.argsort(mix(index.documents.get("passages.salt", links.passages[taught])), kind="stable")]
        for name, page, _, passage in zip(*(column.tolist() for column in links.where(taught)), strict=True):
            for category in self._categories_of(page, dictionary.spellings[name]):
                self._categories[category].append(passage)

    def without(self, hidden: Mask) -> LinkEvidence:
        return LinkEvidence(self._index, self._dictionary, self.links.where(~hidden))

    def sense_counts(self, names: Ints) -> Ints:
        return np.asarray(self._sense_counts[names])

    def is_linked(self, names: Ints, pages: Ints, documents: Ints) -> Mask:
        return locate(self._linked, both(names, pages, documents)) >= 0

    def _categories_of(self, page: int, name: str) -> list[str]:
        """A title less the name is a category too: `_ (film)`, `_ national team`."""
        described = self._dictionary.pages[page]
        key, title = fold_name(name), fold_name(described.title)
        return [*described.categories, title.replace(key, "_", 1)] if key and key in title else described.categories

    def senses(self, name: str) -> dict[int, int]:
        """A name's pages, with how many documents link it to each. The most frequent is first."""
        number = self._dictionary.names.get(name_key(name), -1)
        first, last = np.searchsorted(self._names, [number, number + 1])
        rows = slice(first, min(last, first + _MOST_CANDIDATES))
        found = dict(zip(self._pages[rows].tolist(), self._counts[rows].tolist(), strict=True))
        return found | {page: 0 for page in self._dictionary.titled(name)[:_MOST_CANDIDATES] if page not in found}

    def candidates(self, names: Sequence[str], passages: Ints) -> Candidates:
        """The pages of each name that has any."""
        distinct = list(dict.fromkeys(names))
        listed = [self.senses(name) for name in distinct]
        sizes, spelling = np.array([len(each) for each in listed], np.int64), number_values(names)[0]
        senses, mentions = spread(offsets_of(sizes)[spelling], sizes[spelling])
        pages, counts = np.array([item for each in listed for item in each.items()], np.int64).reshape(-1, 2).T
        if not len(pages):
            return Candidates(mentions, pages, {})
        owners = np.repeat(np.arange(len(sizes)), sizes)
        described = [self._dictionary.pages[page] for page in pages.tolist()]
        spelled = [distinct[owner] for owner in owners.tolist()]
        totals = sum_by(owners, counts + 0.5, len(sizes))[owners]
        features = {
            "share": np.log((counts + 0.5) / totals),
            "links": np.log1p(counts),
            "name links": np.log(totals),
            "once": counts == 1,
            "page links": np.log1p(self._inlinks[pages]),
            "is title": np.array(
                [fold_name(page.title) == fold_name(name) for page, name in zip(described, spelled, strict=True)]
            ),
            "has article": np.array([page.document >= 0 for page in described]),
        }
        features = {name: values[senses].astype(float) for name, values in features.items()}
        for name, cosines in self._cosines(pages, spelled, senses, passages, mentions).items():
            features |= {
                name: np.sqrt(cosines),
                f"{name}, behind": cosines - max_by(mentions, cosines, len(names))[mentions],
            }
        return Candidates(mentions, pages[senses], features)

    def _cosines(
        self, pages: Ints, names: list[str], senses: Ints, passages: Ints, mentions: Ints
    ) -> dict[str, Floats]:
        """Between each view of a mention's surroundings and each text that describes a page."""
        index, corpus, firsts = self._index, self._index.documents, offsets_of(self._inlinks)
        at, owners = spread(firsts[pages], np.minimum(self._inlinks[pages], _LINKS_PER_PAGE))

        categories = [self._categories_of(page, name) for page, name in zip(pages.tolist(), names, strict=True)]
        members = [
            self._categories.get(each, [])[:_LINKS_PER_CATEGORY]
            for each in dict.fromkeys(c for cs in categories for c in cs)
        ]
        member_passages = np.array([passage for each in members for passage in each], np.int64)
        member_of = np.repeat(np.arange(len(members)), np.array([len(each) for each in members], np.int64))
        seen, place = np.unique(
            np.r_[passages, self.links.passages[self._by_page[at]], member_passages], return_inverse=True
        )
        own, linking, in_category = np.split(place, [len(passages), len(passages) + len(at)])

        documents = np.array([self._dictionary.pages[page].document for page in pages.tolist()], np.int64)
        starts = corpus.extent(np.maximum(documents, 0))[0]
        lengths = np.minimum(corpus.get("documents.tokens", np.maximum(documents, 0)), _LONGEST_ARTICLE) * (
            documents >= 0
        )
        articles = _vectors(index, *_words(index, starts, lengths), len(pages))
        extra = [
            sorted(
                set(to_phrase(self._dictionary.pages[page].title, index.language))
                - set(to_phrase(name, index.language))
            )
            for page, name in zip(pages.tolist(), names, strict=True)
        ]
        title_words = np.array([word for each in extra for word in each], np.uint64)
        titles = _vectors(
            index, title_words, np.repeat(np.arange(len(extra)), [len(each) for each in extra]), len(extra)
        )

        found, belongs = {}, count_matrix(categories)
        for view, contexts in _views(index, seen).items():
            asked = contexts[own[mentions]]
            found[f"{view} and article"] = _products(asked, articles, senses)
            found[f"{view} and title"] = _products(asked, titles, senses)
            found[f"{view} and links"] = _products(asked, _pooled(contexts, linking, owners, len(pages)), senses)
            # A category's weight for a word is the word's weight around the links to its members.
            at, rows = spread(belongs.indptr[senses], np.diff(belongs.indptr)[senses])
            by_category = _products(
                asked[rows], _pooled(contexts, in_category, member_of, len(members)), belongs.indices[at]
            )
            found[f"{view} and categories"] = max_by(rows, by_category, len(senses))
        return found


def _views(index: Index, passages: Ints) -> dict[str, csr_array]:
    """The words in and near each passage; those of its heading; and those of its page's title and first paragraph."""
    corpus = index.documents
    documents, (starts, ends) = corpus.get("passages.document", passages), corpus.bounds(passages)
    first = corpus.extent(documents)[0]
    starts = np.maximum(starts - _MARGIN, first)
    lengths = np.minimum(
        np.minimum(ends + _MARGIN, first + corpus.get("documents.tokens", documents)) - starts, _LONGEST_CONTEXT
    )
    views = {"context": _vectors(index, *_words(index, starts, lengths), len(passages))}
    for view, chosen in (
        ("heading", corpus.get("passages.heading", passages)),
        ("page title", corpus.get("documents.first", documents)),
        ("lead", corpus.get("documents.lead", documents)),
    ):
        distinct, same = np.unique(chosen, return_inverse=True)
        starts, ends = corpus.bounds(distinct)
        views[view] = _vectors(
            index, *_words(index, starts, np.minimum(ends - starts, _LONGEST_CONTEXT)), len(distinct)
        )[same]
    return views


def _words(index: Index, starts: Ints, lengths: Ints) -> tuple[Keys, Ints]:
    positions, owners = spread(starts, lengths)
    words, bits = index.documents.tokens(positions)
    kept = ~has(bits, t.STOP | t.PUNCTUATION | t.BREAK)
    return words[kept], owners[kept]


def _vectors(index: Index, words: Keys, owners: Ints, count: int) -> csr_array:
    """Tf-idf, in rows of length one."""
    columns = leading_bits(words, _WIDTH_BITS).astype(np.int32)
    word_in, weights = np.zeros(_WIDTH, np.uint64), np.zeros(_WIDTH, np.float32)
    word_in[columns] = words
    used = np.flatnonzero(word_in)
    weights[used] = np.log1p(
        index.documents.size("tokens") / _PASSAGE_TOKENS / (word_counts(index.documents, word_in[used]) + 1)
    )
    counts = csr_array((np.ones(len(words), np.float32), (owners, columns)), (count, _WIDTH))
    return unit_rows(counts, np.sqrt(counts.data) * weights[counts.indices])


def _pooled(vectors: csr_array, rows: Ints, owners: Ints, count: int) -> csr_array:
    """Each owner's rows summed. A product's cost grows with its width, so the unused columns are left out of it."""
    used, columns = np.unique(vectors.indices, return_inverse=True)
    narrow = csr_array((vectors.data, columns, vectors.indptr), (vectors.shape[0], len(used)))
    sums = csr_array((np.ones(len(rows), np.float32), (owners, rows)), (count, vectors.shape[0])) @ narrow
    return unit_rows(csr_array((sums.data, used[sums.indices], sums.indptr), (count, vectors.shape[1])), sums.data)


def _products(short: csr_array, long: csr_array, rows: Ints) -> Floats:
    """Each short row with one long row, which is searched and not copied."""
    owners = np.repeat(np.arange(short.shape[0]), np.diff(short.indptr))
    if not len(owners):
        return np.zeros(short.shape[0])
    return sum_by(owners, short.data * long[rows[owners], short.indices], short.shape[0])
