"""Gathers the pairs of names that may be one thing, with the strongest link of each."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np

from harvester.arrays import Ints, Mask
from harvester.results.aliasing import spelled, stated
from harvester.results.aliasing.brackets import read_brackets
from harvester.results.aliasing.pairs import Link, Pair
from harvester.results.aliasing.people import Families
from harvester.state.ranked import RankedNames

_LIKELY, _BELIEVED = 0.05, 0.2  # of a pair, both names must be likely and one believed
_LEAST_CASE_VARIANT = 0.3  # its confidence, against that of the name
_STRENGTH = {link: place for place, link in enumerate(Link)}


class Proposal:
    """`ranked` also holds the acronyms and long forms that were found on the way."""

    def __init__(self, ranked: RankedNames, rows: Ints, *, merges: bool) -> None:
        table, language, confidence = ranked.table, ranked.state.index.language, ranked.confidence
        likely = rows[confidence[rows] >= _LIKELY].tolist()
        believed = rows[confidence[rows] >= min(_BELIEVED, ranked.boundary)].tolist()
        # A possessive is linked to its name alone, so that "Lee's" does not join "Lee" to "Lees" or "Miss Lee's".
        possessives = spelled.possessives(table, likely, language)
        owned = {pair.long for pair in possessives}
        listed, likely, believed = (
            [row for row in each if row not in owned] for each in (rows.tolist(), likely, believed)
        )
        self._likely, self._believed = set(likely), set(believed)
        self._refused = {row for row, said in ranked.state.given.verdicts.items() if not said}
        self.families = Families(table, likely, language)
        found: list[Iterable[Pair]] = [possessives, spelled.respellings(table, listed, likely, language)]
        self.ranked = ranked
        if merges:
            self.ranked, bracketed = read_brackets(ranked, believed)
            found += [
                spelled.short_forms(table, likely),
                spelled.shortenings(table, likely, language),
                spelled.look_alikes(table, likely, language),
                spelled.acronyms(table, believed, language),
                self.families.pairs(confidence),
                stated.redirects(ranked, likely),
                stated.declarations(ranked, likely),
                stated.codes(ranked, believed),
                bracketed,
            ]
        self.pairs = _strongest(filter(self._is_worth_judging, chain(*found)))
        self.shorts, self.longs = np.array([pair[:2] for pair in self.pairs], np.int64).reshape(-1, 2).T

    def are(self, *links: Link) -> Mask:
        """Which pairs have one of these links."""
        return np.array([pair.link in links for pair in self.pairs], bool)

    def _is_worth_judging(self, pair: Pair) -> bool:
        """A rejected name meets nothing but its respellings."""
        short, long, link, _ = pair
        if short == long or link is Link.RESPELLED:
            return short != long and not self._is_mere_word(short, long)
        if short not in self._believed and long not in self._believed:
            return False
        if link is Link.DEFINED:
            return self._refused.isdisjoint((short, long))
        return short in self._likely and long in self._likely

    def _is_mere_word(self, one: int, other: int) -> bool:
        """Whether one is the common word that the other is spelled like, as "twins" is to "Twins"."""
        names, confidence = self.ranked.table.names, self.ranked.confidence
        weaker, stronger = sorted((one, other), key=confidence.__getitem__)
        is_doubted = confidence[weaker] < _LEAST_CASE_VARIANT * confidence[stronger]
        return bool(is_doubted and names[weaker].islower() != names[stronger].islower())


def _strongest(pairs: Iterable[Pair]) -> list[Pair]:
    """One for each two names."""
    best: dict[frozenset[int], Pair] = {}
    for pair in sorted(pairs, key=lambda pair: _STRENGTH[pair.link]):
        first = best.setdefault(ends := frozenset(pair[:2]), pair)
        if pair.seen > first.seen:
            best[ends] = first._replace(seen=pair.seen)
    return list(best.values())
