"""How the corpus uses some names: alone or within longer ones, in which documents, and beside which others."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, Mask, locate, mask_of, rank_in_run, sorted_set, spread, sum_by
from harvester.coref.lexicon import load_lexicon
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import ANY_VARIANT, LOWER_CASE, count_variants
from harvester.results.aliasing.stated import LONGEST_REDIRECT
from harvester.state.ranked import RankedNames
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import describe

_MENTIONS, _READ = 96, 24  # of each name: whose documents are noted; whose surroundings are read
_SURE_READING = 0.6
_FEWEST_ALONE, _MOSTLY = 3, 0.6


@cache
def _titles(language: Language) -> Keys:
    titles = load_lexicon(language.code).titles
    return np.array(
        [describe(f"{title.title()}{dot}", language)[0] for title in titles for dot in ("", ".")], np.uint64
    )


class Usage:
    """Arrays have an entry for each row of the table, which is zero but for the given `rows`."""

    def __init__(self, ranked: RankedNames, rows: Ints) -> None:
        self._ranked, self._rows, self._size = ranked, rows, len(ranked.table)
        table, corpus = ranked.table, ranked.state.index.main
        matches = Matches(corpus, [table.phrases[row] for row in rows.tolist()])
        variants = table.variants[rows] if corpus is ranked.state.index.documents else ANY_VARIANT
        owners, starts = matches.sample(_MENTIONS, variants)
        ends, documents = starts + matches.lengths[owners], corpus.document_at(starts)
        self._document_count = corpus.size("documents")
        self._held = sorted_set(rows[owners] * self._document_count + documents)
        self.hits, self.lower_case = np.zeros((2, self._size))
        self.hits[rows] = count_variants(matches.counts, variants)
        self.lower_case[rows] = count_variants(matches.counts, LOWER_CASE) / np.maximum(matches.counts.sum(axis=1), 1)

        read = rank_in_run(owners) < _READ
        self._owners, self._documents, starts, ends = rows[owners[read]], documents[read], starts[read], ends[read]
        self._firsts = np.searchsorted(self._owners, np.arange(self._size + 1))
        opens_passage = starts == corpus.bounds(corpus.passage_at(starts))[0]
        self._before = np.where(opens_passage, t.BREAK, corpus.traits(np.maximum(starts - 1, 0)))
        self._after = corpus.traits(ends)
        self._continues = has(self._before, t.INSIDE) & has(self._before, t.CAPITAL | t.LINKING)
        self._is_titled = np.isin(corpus.words(np.maximum(starts - 1, 0)), _titles(ranked.state.index.language))
        self._goes_on = has(self._after, t.INSIDE) & has(self._after, t.CAPITAL | t.NUMBER | t.LINKING)
        self._is_alone = ~(self._continues | self._goes_on)

    @cached_property
    def alone(self) -> Floats:
        """How many of the mentions that were read are no part of a longer name. A title makes none."""
        return sum_by(self._owners, self._is_alone | (self._is_titled & ~self._goes_on), self._size)

    @cached_property
    def is_modifier(self) -> Mask:
        """Outside longer names it mostly describes a noun, as "Swiss" and "renal" do."""
        modifying = self.shares["modifies"] * np.diff(self._firsts)
        return np.asarray((self.alone >= _FEWEST_ALONE) & (modifying >= _MOSTLY * self.alone))

    @cached_property
    def shares(self) -> dict[str, Floats]:
        """Of each name's mentions, how many stand in each way."""
        before, after = self._before, self._after
        modifies = has(after, t.INSIDE) & ~has(after, t.CAPITAL | t.WEAK | t.VERB | t.NOT_A_WORD)
        ways = {
            "continues a name": self._continues,
            "goes on": self._goes_on,
            "modifies": self._is_alone & modifies,
            "is modified": self._is_alone & has(before, t.INSIDE),
            "whole phrase": ~has(before | after, t.INSIDE),
            "after an article": self._is_alone & has(before, t.ARTICLE),
            "after a preposition": self._is_alone & has(before, t.PREPOSITION),
            "in a list": has(before, t.SEPARATOR | t.BREAK) & has(after, t.SEPARATOR | t.BREAK | t.CONJUNCTION),
        }
        counts = np.maximum(np.diff(self._firsts), 1)
        return {name: sum_by(self._owners, where, self._size) / counts for name, where in ways.items()}

    def shared_documents(self, rows: Ints, partners: Ints) -> Floats:
        """Of the mentions in which each name stands alone, the share whose document also holds its partner."""
        mentions, pairs = spread(self._firsts[rows], np.diff(self._firsts)[rows])
        is_shared = locate(self._held, partners[pairs] * self._document_count + self._documents[mentions]) >= 0
        is_alone = self._is_alone[mentions]
        return sum_by(pairs, is_shared & is_alone, len(rows)) / (sum_by(pairs, is_alone, len(rows)) + 0.5)

    @cached_property
    def lists(self) -> Floats:
        """In how many of the harvest's lists each name stands."""
        return np.asarray(self._listed.sum(axis=1), np.float64)

    def shared_lists(self, rows: Ints, partners: Ints) -> Floats:
        return np.asarray((self._listed[rows] * self._listed[partners]).sum(axis=1), np.float64)

    def lists_of_both(self, one: int, other: int) -> int:
        """As `shared_lists`, for one pair."""
        edges, lists = self._listed.indptr, self._listed.indices
        ones, others = (lists[edges[row] : edges[row + 1]].tolist() for row in (one, other))
        return len(set(ones).intersection(others))

    @cached_property
    def has_page(self) -> Mask:
        corpus = self._ranked.state.index.documents
        owners, pages = titled_documents(corpus, self._ranked.table.keys[self._rows])
        return mask_of(self._rows[owners[corpus.get("documents.tokens", pages) > LONGEST_REDIRECT]], self._size)

    @cached_property
    def _listed(self) -> sparse.csr_array[np.float64]:
        """Names by lists. Two readings of the same words cannot both be sure, so those that share one are two items."""
        rows, lists, count = [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
        for support in self._ranked.supports:
            if support.kind.is_list:
                is_sure = support.shares > _SURE_READING
                rows.append(support.rows[is_sure])
                lists.append(support.patterns[is_sure] + count)
                count += len(support.findings.sizes)
        places = np.concatenate(rows), np.concatenate(lists)
        return sparse.csr_array((np.ones(len(places[0])), places), (self._size, count + 1)).sign()
