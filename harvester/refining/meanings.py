"""Which page each leading name means as a member, and where the corpus uses it in another sense."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from harvester.arrays import Floats, Ints, Mask, max_by, rank_in_run, run_starts
from harvester.coref.dictionary import NameDictionary
from harvester.coref.senses import Senses
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.index.search import Matches, titled_documents
from harvester.model.harvest import Candidate, Evidence, Harvest
from harvester.taggers.classes import MOST_OCCURRENCES
from harvester.taggers.lexicons import Lexicon, word_keys
from harvester.taggers.occurrences import Windows, find_occurrences, span_ids
from harvester.text.tokens import name_phrase, phrase_keys, span_keys

_NAMES, _LEAST_CONFIDENCE = 300, 0.1  # which rows are examined
_MOST_PAGES, _MOST_LINK_BYTES = 400, 2_000_000  # what is read to learn the senses; links are stored compressed
_SEARCHED = 1000  # occurrences of a name among which its quotations are sought
_REACH, _TRUSTED = 30, 5  # tokens within which other members are company; mentions that decide a name's sense


@dataclass(frozen=True, slots=True)
class Meanings:
    pages: Mapping[str, str] = field(default_factory=dict)
    other_spans: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # as `span_ids`
    other_quotes: Mapping[str, Sequence[Evidence]] = field(default_factory=dict)

    def applied_to(self, harvest: Harvest) -> Harvest:
        return replace(harvest, candidates=[self._corrected(row) for row in harvest.candidates])

    def _corrected(self, row: Candidate) -> Candidate:
        if others := self.other_quotes.get(row.name):
            kept = [quote for quote in row.evidence if quote not in others]
            row = replace(row, load_evidence=lambda: kept)
        return replace(row, page=self.pages[row.name]) if row.name in self.pages else row


def find_meanings(index: Index, harvest: Harvest) -> Meanings:
    """A member means what it means in the company of other members, or else in its best quotation."""
    corpus = index.documents
    rows = [row for row in harvest.candidates[:_NAMES] if row.confidence >= _LEAST_CONFIDENCE]
    if not rows or corpus is not index.main:
        return Meanings()
    names = [row.name for row in rows]
    owners, starts, ends = find_occurrences(index, names, MOST_OCCURRENCES)
    documents = _telling_documents(index, names, owners, starts)
    if not any(corpus.about(document).get("links") for document in documents.tolist()):
        return Meanings()
    senses = Senses(index, NameDictionary(index, documents))
    counts = np.array([len(senses.evidence.senses(name)) for name in names])

    quoted = [
        (number, *each) for number in np.flatnonzero(counts > 1).tolist() for each in _placed(index, rows[number])
    ]
    places = np.array([each[:3] for each in quoted], np.int64).reshape(-1, 3).T
    owners, starts, ends = (np.r_[first, rest] for first, rest in zip(places, (owners, starts, ends), strict=True))
    company = _company(index, [row.name for row in harvest.accepted], starts, ends).astype(float)
    company[: len(quoted)] += 0.5 * run_starts(places[0])
    trusted = _best(owners, company, len(rows))

    asked = np.flatnonzero((counts[owners] > 1) | (trusted & (counts[owners] > 0)))
    pages, is_other = senses.other_senses(names, owners[asked], starts[asked], trusted[asked])
    others = asked[is_other]
    other_quotes: dict[str, list[Evidence]] = {}
    for at in others[others < len(quoted)].tolist():
        other_quotes.setdefault(names[owners[at]], []).append(quoted[at][3])
    meant = {name: page for name, page in zip(names, pages, strict=True) if page}
    return Meanings(meant, span_ids(starts[others], ends[others]), other_quotes)


def _telling_documents(index: Index, names: Sequence[str], owners: Ints, positions: Ints) -> Ints:
    """Within the budget: the names' own pages, and those that mention most of the names."""
    corpus = index.documents
    phrases = [phrase for name in names if (phrase := name_phrase(name, index.language))]
    titled = titled_documents(corpus, phrase_keys(phrases)).rows
    mentioning = np.unique(corpus.document_at(positions) * len(names) + owners) // len(names)
    documents, worth = np.unique(np.r_[titled, titled, mentioning], return_counts=True)
    sizes = corpus.get("documents.about_size", documents).astype(np.int64)
    order = np.lexsort((corpus.get("documents.content", documents), -worth / np.sqrt(sizes + 1)))[:_MOST_PAGES]
    return np.asarray(documents[order[np.cumsum(sizes[order]) <= _MOST_LINK_BYTES]])


def _placed(index: Index, row: Candidate) -> list[tuple[int, int, Evidence]]:
    """Where in the corpus each quotation of the name starts and ends, best first."""
    corpus, phrase = index.documents, name_phrase(row.name, index.language)
    starts = Matches(corpus, [phrase]).sample(_SEARCHED).rows
    documents, sources = corpus.document_at(starts), {quote.source for quote in row.evidence}
    starts = starts[np.isin(documents, [each for each in set(documents.tolist()) if corpus.source(each) in sources])]
    if not len(starts):
        return []
    quotes = quote_spans(corpus, starts, starts + len(phrase), "", [""] * len(starts))
    at = {(quote.source, quote.text, quote.start): start for quote, start in zip(quotes, starts.tolist(), strict=True)}
    found = ((at.get((quote.source, quote.text, quote.start)), quote) for quote in row.evidence)
    return [(start, start + len(phrase), quote) for start, quote in found if start is not None]


def _company(index: Index, members: Sequence[str], starts: Ints, ends: Ints) -> Ints:
    """How many other members stand near each span, in its document."""
    corpus = index.documents
    documents = corpus.document_at(starts)
    first = corpus.get("documents.first", documents)
    opening = corpus.get("passages.start", first)
    closing = corpus.bounds(first + corpus.get("documents.passages", documents) - 1)[1]
    near = Windows.of(corpus, np.maximum(starts - _REACH, opening), np.minimum(ends + _REACH, closing))
    found, found_ends = Lexicon.of(members, index.language).find(near.text, word_keys(near.text, index.language))
    spans, keys = near.text.sequences[found], span_keys(near.words, found, found_ends - found)
    pairs = np.column_stack([spans, keys.view(np.int64)])[keys != corpus.span_keys(starts, ends)[spans]]
    return np.bincount(np.unique(pairs, axis=0)[:, 0], minlength=len(starts))


def _best(owners: Ints, scores: Floats, count: int) -> Mask:
    """Each owner's few highest scores, if they are above zero and near its best."""
    order = np.lexsort((-scores, owners))
    leading = np.zeros(len(owners), bool)
    leading[order] = rank_in_run(owners[order]) < _TRUSTED
    return np.asarray(leading & (scores > max_by(owners, scores, count)[owners] / 2))
