"""When two names are two things, whatever else links them."""

from __future__ import annotations

from itertools import compress

import numpy as np

from harvester.arrays import Mask
from harvester.coref.names import middle_names_conflict
from harvester.results.aliasing.pairs import Link
from harvester.results.aliasing.proposing import Proposal
from harvester.results.aliasing.usage import Usage
from harvester.text.folding import fold_name
from harvester.text.identity import is_same_name, may_mean

_SIBLING_SHARE = 0.12  # of the rarer name's lists that hold both
_MANY_LISTS = 4  # among which one may be misread
_LONGEST_BY_CHANCE, _FAR_COMMONER = 5, 3  # letters; times


class Conflicts:
    def __init__(self, proposal: Proposal, usage: Usage, is_convincing: Mask) -> None:
        self._table, self._language = proposal.ranked.table, proposal.ranked.state.index.language
        self._usage, self._families = usage, proposal.families
        self._seeds = set(proposal.ranked.state.given.seeds.values())
        self._defined = {frozenset(pair[:2]) for pair in proposal.pairs if pair.link is Link.DEFINED}
        self._convincing = {
            frozenset(pair[:2]) for pair in compress(proposal.pairs, is_convincing | proposal.are(Link.TITLED))
        }

    def are_apart(self, one: int, other: int) -> bool | None:
        """Two seeds, two of a family, siblings in lists, or the subjects of two pages. None leaves it to spelling."""
        usage, names = self._usage, self._table.names
        if is_same_name(names[one], names[other], self._language):
            return False
        if {one, other} <= self._seeds or self._only_look_alike(one, other):
            return True
        if {one, other} in self._defined:
            return False
        if self._families.are_one(one, other) is False or middle_names_conflict(
            names[one], names[other], self._language
        ):
            return True
        shared, (fewer, more) = usage.lists_of_both(one, other), sorted(usage.lists[[one, other]])
        if {one, other} in self._convincing:  # a short form often has a page for another sense
            return True if shared - (more >= _MANY_LISTS) > _SIBLING_SHARE * fewer else None
        return True if shared > _SIBLING_SHARE * fewer or usage.has_page[[one, other]].all() else None

    def _only_look_alike(self, one: int, other: int) -> bool:
        """Whether two names differ only in accents or the marks between digits, with no sign of being one."""
        table = self._table
        if fold_name(table.names[one]) != fold_name(table.names[other]):
            return False
        if not may_mean(table.names[one], table.names[other], self._language):
            return True
        # One has lost its accents. That is no chance where the name is long, or where one spelling is far commoner.
        rarer, commoner = np.sort(table.hits[[one, other]])
        both_listed = self._usage.lists[[one, other]].all()
        return bool(both_listed and len(table.names[one]) <= _LONGEST_BY_CHANCE and commoner < _FAR_COMMONER * rarer)
