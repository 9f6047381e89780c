"""Picks and quotes the best few sightings of each name."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from harvester.arrays import Ints, rank_in_run, spread
from harvester.index.quoting import quote_spans
from harvester.index.search import Matches
from harvester.index.variants import ANY_VARIANT
from harvester.model.harvest import Evidence
from harvester.state import Support
from harvester.state.ranked import RankedNames

_QUOTES = 5
_SIBLINGS = 5
_LEADERS = 100  # often the only ranks that are read
_BLOCK = 2000  # later ranks quoted together, since one at a time is many times slower
_OF_ONE_KIND = 3
_BARE_SIGHTING = 0.01  # the strength of one that says nothing else


class Quotations:
    """`ranks` maps each row of the table to its place in the list, or -1. Aliases share a place."""

    def __init__(self, ranked: RankedNames, ranks: Ints, merges: dict[int, str]) -> None:
        self._index, self._table, self._supports = ranked.state.index, ranked.table, ranked.supports
        self._ranks, self._merges, self._confidence = ranks, merges, ranked.confidence
        self._quoted: dict[int, list[Evidence]] = {}

    def of(self, rank: int) -> list[Evidence]:
        if rank not in self._quoted:
            if rank < _LEADERS:
                self._quote_block(0, _LEADERS)
            else:
                first = rank - (rank - _LEADERS) % _BLOCK
                self._quote_block(first, first + _BLOCK)
        return self._quoted[rank]

    def _quote_block(self, first: int, last: int) -> None:
        scored: dict[int, list[tuple[float, Evidence]]] = {rank: [] for rank in range(first, last)}
        for support in self._supports:
            ranks = self._ranks[support.rows]
            rows = np.flatnonzero((ranks >= first) & (ranks < last))
            strength = (support.strength[rows] + _BARE_SIGHTING * support.shares[rows]) * support.kind.display.worth
            order = np.lexsort((-strength, ranks[rows]))
            # A second quote of one kind is worth less than the first of another.
            places = rank_in_run(ranks[rows[order]])
            kept = places < _OF_ONE_KIND
            worth, rows = (strength[order] / (1 + places))[kept], rows[order][kept]
            for rank, value, quote in zip(
                ranks[rows].tolist(), worth.tolist(), self._quote(support, rows), strict=True
            ):
                scored[rank].append((value, quote))
        quoted = {}
        for rank, quotes in scored.items():
            distinct: dict[tuple[str, str], Evidence] = {}
            for _, quote in sorted(quotes, key=lambda pair: -pair[0]):
                distinct.setdefault((quote.source, quote.text), quote)
            quoted[rank] = list(distinct.values())[:_QUOTES]
        # A seed that no extractor found again is at least shown to occur, and each merge is explained.
        rows = np.flatnonzero((self._ranks >= first) & (self._ranks < last))
        wanted = [row for row in rows.tolist() if row in self._merges or not quoted[self._ranks[row]]]
        for row, quote in sorted(self._mentions(wanted).items()):
            if why := self._merges.get(row):
                quote = replace(quote, extractor="alias", pattern=why, confidence=round(self._confidence.item(row), 4))
            quoted[self._ranks[row]].append(quote)
        self._quoted |= quoted

    def _quote(self, support: Support, rows: Ints) -> list[Evidence]:
        findings, found = support.findings, support.found.where(rows)
        if not len(rows):
            return []
        if findings.quote:
            return findings.quote(found)
        ends = found.starts + found.lengths
        quotes = quote_spans(findings.corpus, found.starts, ends, support.kind.name, findings.describe(found.patterns))
        if not support.kind.display.siblings:
            return quotes
        return [
            replace(quote, siblings=names) for quote, names in zip(quotes, self._siblings(support, rows), strict=True)
        ]

    def _siblings(self, support: Support, rows: Ints) -> list[tuple[str, ...]]:
        """The highest-ranked other names of each sighting's list."""
        ranks = self._ranks[support.rows]
        listed = np.flatnonzero(
            (ranks >= 0) & (support.shares > 0.5) & np.isin(support.patterns, support.patterns[rows])
        )
        listed = listed[np.lexsort((ranks[listed], support.patterns[listed]))]
        starts = np.searchsorted(support.patterns[listed], support.patterns[rows])
        ends = np.searchsorted(support.patterns[listed], support.patterns[rows], "right")
        at, owners = spread(starts, np.minimum(ends - starts, _SIBLINGS + 1))
        others = ranks[listed[at]] != ranks[rows[owners]]
        names: list[list[str]] = [[] for _ in rows]
        for owner, row in zip(owners[others].tolist(), support.rows[listed[at[others]]].tolist(), strict=True):
            names[owner].append(self._table.names[row])
        return [tuple(each[:_SIBLINGS]) for each in names]

    def _mentions(self, rows: list[int]) -> dict[int, Evidence]:
        """One plain occurrence of each name, from the documents if they have one."""
        quotes: dict[int, Evidence] = {}
        phrases = [self._table.phrases[row] for row in rows]
        wanted = (self._index.queries, ANY_VARIANT), (self._index.documents, self._table.variants[rows])
        for corpus, variants in wanted if rows else ():
            matches = Matches(corpus, phrases)
            owners, starts = matches.sample(1, variants)
            found = quote_spans(corpus, starts, starts + matches.lengths[owners], "mention", [""] * len(starts))
            quotes |= {rows[owner]: quote for owner, quote in zip(owners.tolist(), found, strict=True)}
        return quotes
