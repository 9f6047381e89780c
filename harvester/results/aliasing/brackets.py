"""What stands in brackets after a name: its acronym, its long form, or another name for it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, first_rows
from harvester.coref.names import abbreviates, looks_like_acronym, spells_every_word
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, SINGULAR
from harvester.results.aliasing.pairs import Link, Pair
from harvester.state import NameTable
from harvester.state.ranked import RankedNames
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import name_keys, to_phrase

_BRACKETS = 8  # after, and around, each name
_LONGEST = 8  # tokens of a long form
_LIKELY, _MEMBER = 0.1, 0.5
_ENDS_TEXT = t.BREAK | t.OPENING | t.CLOSING


class _Span(NamedTuple):
    start: int
    end: int


def read_brackets(ranked: RankedNames, believed: list[int]) -> tuple[RankedNames, list[Pair]]:
    """An acronym or a long form that the text defines gets a row, if it has none."""
    corpus = ranked.state.index.documents
    opens = _openings(ranked, believed)
    if not len(opens):
        return ranked, []
    brackets = _Brackets(corpus, opens)
    definitions = list(brackets.definitions(ranked))
    spans = np.array(definitions, np.int64).reshape(-1, 2)
    is_wanted = np.isin(_rows_at(ranked, *spans.T), believed).reshape(-1, 2).any(axis=1).repeat(2)
    ranked = _with_names_at(ranked, *spans[is_wanted].T)
    rows, written = _rows_at(ranked, *spans[is_wanted].T).reshape(-1, 2), corpus.texts(*spans[is_wanted][::2].T)
    # Keys ignore case, but "HARP" is not "harp".
    defined = [
        pair
        for pair, text in zip(rows.tolist(), written, strict=True)
        if _capitals(text) == _capitals(ranked.table.names[pair[0]])
    ]
    return ranked, [*_commonest_senses(ranked, defined), *brackets.appositions(ranked)]


def _capitals(text: str) -> str:
    return "".join(filter(str.isupper, text))


def _openings(ranked: RankedNames, believed: list[int]) -> Ints:
    """Of the brackets that follow these names, or hold one. An acronym may share them, as in "(ICU, n = 4)"."""
    index, table = ranked.state.index, ranked.table
    opening, closing = (to_phrase(mark, index.language) for mark in "()")
    phrases = []
    for row in believed:
        phrases += [
            table.phrases[row] + opening,
            opening + table.phrases[row] + closing * (not table.names[row].isupper()),
        ]
    matches = Matches(index.documents, phrases)
    owners, starts = matches.sample(_BRACKETS)
    opens = np.where(owners % 2, starts, starts + matches.lengths[owners] - 1)
    return opens[first_rows(opens)]


class _Brackets:
    def __init__(self, corpus: Corpus, opens: Ints) -> None:
        self._corpus = corpus
        first, last = corpus.bounds(corpus.passage_at(opens))
        steps = np.arange(1, _LONGEST + 2)
        within = corpus.traits(np.minimum(opens[:, None] + steps, last[:, None]))
        sizes = has(within, _ENDS_TEXT | t.SEPARATOR).argmax(axis=1)
        closed = (sizes > 0) & ~has(within[np.arange(len(opens)), sizes], t.BREAK | t.OPENING) & (opens > first)
        self._opens, self._ends = opens[closed], (opens + 1 + sizes)[closed]
        self._is_alone = has(within[np.arange(len(opens)), sizes], t.CLOSING)[closed]
        # The spans that end at each bracket, shortest first.
        starts = self._opens[:, None] - steps[:-1]
        before = corpus.traits(np.maximum(starts, first[closed, None]))
        reached = np.logical_and.accumulate(
            (starts >= first[closed, None]) & ~has(before, _ENDS_TEXT | t.SEPARATOR | t.DASH), 1
        )
        reached[:, 1:] &= ~np.logical_or.accumulate(has(before, t.INITIAL), axis=1)[:, :-1]  # within the sentence
        self._owners, places = np.nonzero(
            reached & ~has(before, t.PUNCTUATION) & (~has(before, t.STOP) | has(before, t.UPPER))
        )
        self._starts = starts[self._owners, places]

    def definitions(self, ranked: RankedNames) -> Iterator[tuple[_Span, _Span]]:
        """An acronym and its long form, in either order. The long form is the shortest that holds all its letters."""
        corpus, opens, ends = self._corpus, self._opens.tolist(), self._ends.tolist()
        insides = corpus.texts(self._opens + 1, self._ends)
        befores = corpus.texts(self._starts, self._opens[self._owners])
        confidence = np.append(ranked.confidence, 0)[_rows_at(ranked, self._starts, self._opens[self._owners])].tolist()
        found: dict[int, tuple[_Span, _Span]] = {}
        belief: dict[int, float] = {}
        for owner, start, before, believed in zip(
            self._owners.tolist(), self._starts.tolist(), befores, confidence, strict=True
        ):
            inside, outer, inner = insides[owner], _Span(start, opens[owner]), _Span(opens[owner] + 1, ends[owner])
            # A longer form replaces it only as a likely member, as "Avon Air Alliance" does "Air Alliance" for "AA".
            if owner in found and believed <= max(belief[owner], _MEMBER):
                continue
            if looks_like_acronym(inside, before) and abbreviates(inside, before):
                if believed < _LIKELY and not spells_every_word(inside, before, ranked.state.index.language):
                    continue
                found[owner], belief[owner] = (inner, outer), believed
            elif self._is_alone[owner] and looks_like_acronym(before, inside) and abbreviates(before, inside):
                found[owner], belief[owner] = (outer, inner), believed
        return iter(found.values())

    def appositions(self, ranked: RankedNames) -> Iterator[Pair]:
        """Two listed names, of which one is all that the other's brackets hold."""
        table = ranked.table
        inner = np.where(self._is_alone, _rows_at(ranked, self._opens + 1, self._ends), -1).tolist()
        befores = _rows_at(ranked, self._starts, self._opens[self._owners])
        outer: dict[int, int] = {}
        for owner, row in zip(self._owners.tolist(), befores.tolist(), strict=True):
            if row >= 0 and (owner not in outer or 2 * ranked.confidence[row] > ranked.confidence[outer[owner]]):
                outer[owner] = row
        seen = Counter(
            tuple(sorted((row, inner[owner]), key=lambda each: (len(table.names[each]), table.names[each])))
            for owner, row in outer.items()
            if inner[owner] not in (-1, row)
        )
        return (Pair(short, long, Link.BRACKETED, count) for (short, long), count in seen.items())


def _keys_at(corpus: Corpus, starts: Ints, ends: Ints) -> Ints:
    return name_keys(corpus.span_keys(starts, ends), corpus.traits(ends - 1))


def _rows_at(ranked: RankedNames, starts: Ints, ends: Ints) -> Ints:
    corpus = ranked.state.index.documents
    return ranked.table.rows_of(_keys_at(corpus, starts, ends), has(corpus.traits(ends - 1), t.CAPITAL))


def _with_names_at(ranked: RankedNames, starts: Ints, ends: Ints) -> RankedNames:
    index = ranked.state.index
    new = np.flatnonzero(_rows_at(ranked, starts, ends) < 0)
    new = new[first_rows(_keys_at(index.documents, starts[new], ends[new]))]
    if not len(new):
        return ranked
    starts, ends = starts[new], ends[new]
    first, last = index.documents.traits(starts), index.documents.traits(ends - 1)
    number = np.where(has(last, t.PLURAL), PLURAL, SINGULAR)
    variants = np.where(has(first, t.CAPITAL), CAPITALISED & number, LOWER_CASE)
    phrases, texts = index.documents.phrases(starts, ends), index.documents.texts(starts, ends)
    names = NameTable.of(index, phrases, texts, variants, ranked.state.round - 1)
    return ranked.extended(replace(names, keys=_keys_at(index.documents, starts, ends)))


def _commonest_senses(ranked: RankedNames, definitions: list[list[int]]) -> Iterator[Pair]:
    """An acronym that is defined in several ways belongs to one of them alone."""
    senses: dict[int, Counter[int]] = defaultdict(Counter)
    for short, long in definitions:
        if short != long:
            senses[short][long] += 1
    for short, longs in senses.items():
        long = max(longs, key=lambda row: (longs[row] * (ranked.confidence[row] + 0.1), ranked.table.names[row]))
        yield Pair(short, long, Link.DEFINED, longs[long])
