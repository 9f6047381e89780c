"""Picks and quotes the best few sightings of each name."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from harvester.arrays import Ints, rank_in_run, run_starts, spread
from harvester.index.quoting import quote_spans
from harvester.inquiry.pool import Pool
from harvester.inquiry.support import Support
from harvester.model.harvest import Evidence

_QUOTES = 5
_SIBLINGS = 5
_LEADERS = 100  # often the only ranks that are read
_BLOCK = 2000  # later ranks quoted together, since one at a time is many times slower
# How much a quote of each kind tells a reader, where that is not the usual amount.
_TELLING = {
    "rule": 3,
    "coordination": 1.5,
    "wrapper": 0.4,
    "menu": 0.2,
    "neighbour": 0.2,
    "shape": 0.2,
    "longer form": 0.2,
    "link": 0.2,
}


class Quotations:
    """`ranks` maps each row of the pool to its place in the list, or -1. Aliases share a place."""

    def __init__(self, pool: Pool, supports: list[Support], ranks: Ints, merges: dict[int, str]) -> None:
        self._pool, self._supports, self._ranks, self._merges = pool, supports, ranks, merges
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
            strength = (support.strength[rows] + 0.01 * support.shares[rows]) * _TELLING.get(support.findings.kind, 1)
            order = np.lexsort((-strength, ranks[rows]))
            # A second quote of one kind is worth less than the first of another.
            places = rank_in_run(ranks[rows[order]])
            worth, rows = (strength[order] / (1 + places))[places < 3], rows[order][places < 3]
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
            merge = self._merges.get(row)
            quoted[self._ranks[row]].append(replace(quote, extractor="alias", pattern=merge) if merge else quote)
        self._quoted |= quoted

    def _quote(self, support: Support, rows: Ints) -> list[Evidence]:
        findings, found = support.findings, support.found.where(rows)
        if not len(rows):
            return []
        if findings.quote:
            return list(map(findings.quote, found.sources.tolist(), found.keys.tolist()))
        ends = found.starts + found.lengths
        quotes = quote_spans(findings.corpus, found.starts, ends, findings.kind, findings.describe(found.sources))
        if findings.kind not in ("list", "blocks", "menu"):
            return quotes
        return [
            replace(quote, siblings=names) for quote, names in zip(quotes, self._siblings(support, rows), strict=True)
        ]

    def _siblings(self, support: Support, rows: Ints) -> list[tuple[str, ...]]:
        """The highest-ranked other names of each sighting's list."""
        ranks = self._ranks[support.rows]
        listed = np.flatnonzero((ranks >= 0) & (support.shares > 0.5) & np.isin(support.sources, support.sources[rows]))
        listed = listed[np.lexsort((ranks[listed], support.sources[listed]))]
        starts = np.searchsorted(support.sources[listed], support.sources[rows])
        ends = np.searchsorted(support.sources[listed], support.sources[rows], "right")
        at, owners = spread(starts, np.minimum(ends - starts, _SIBLINGS + 1))
        others = ranks[listed[at]] != ranks[rows[owners]]
        names: list[list[str]] = [[] for _ in rows]
        for owner, row in zip(owners[others].tolist(), support.rows[listed[at[others]]].tolist(), strict=True):
            names[owner].append(self._pool.names[row])
        return [tuple(each[:_SIBLINGS]) for each in names]

    def _mentions(self, rows: list[int]) -> dict[int, Evidence]:
        """One plain occurrence of each name, from the documents if they have one."""
        quotes: dict[int, Evidence] = {}
        for is_log in (True, False) if rows else ():
            owners, starts = self._pool.mention_column("starts", log=is_log, of=np.array(rows))
            ends = self._pool.mention_column("ends", log=is_log, of=np.array(rows))[1]
            first = run_starts(owners)
            corpus = self._pool.index.queries if is_log else self._pool.index.documents
            found = quote_spans(corpus, starts[first], ends[first], "mention", [""] * int(first.sum()))
            quotes |= dict(zip(owners[first].tolist(), found, strict=True))
        return quotes
