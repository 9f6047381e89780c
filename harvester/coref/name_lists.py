"""Which names in a list are the same, where nothing is known of them but their spelling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from harvester.arrays import Floats, Ints
from harvester.coref import names
from harvester.coref.clustering import connected_clusters, correlation_clusters
from harvester.coref.lexicon import load_lexicon
from harvester.coref.similarity import LONGEST_CELL, Column, number_values
from harvester.text.folding import fold_name
from harvester.text.language import Language

_SLIP, _SHORTENED, _UNRELATED = 3.0, 2.0, -2.0  # affinities
_ALIKE, _SLOPE = 0.85, 20.0  # the similarity at which two names are as likely one as two, and log odds for each unit
_LARGEST_GROUP = 24  # within which all pairs are looked at


class NamePairs(NamedTuple):
    left: Ints
    right: Ints
    affinities: Floats


def in_reading_order(name: str, language: Language) -> str:
    """`Lee, Ann` becomes `Ann Lee`; `Acme, Inc.` stays."""
    name = name[:LONGEST_CELL]
    if name.count(",") != 1:
        return name
    last, first = name.split(",")
    is_person = len(last.split()) == 1 and len(first.split()) <= 3 and not names.parse_name(name, language).suffixes
    return f"{first.strip()} {last}" if is_person and fold_name(first) not in ("jr", "sr") else name


class NameList:
    """Names that are surely the same are one item. A blank is an item of its own."""

    def __init__(self, cells: Sequence[str], language: Language) -> None:
        self._language = language
        distinct = list(dict.fromkeys(cells))
        written = [in_reading_order(cell, language) for cell in distinct]
        parsed, keys = [], []
        for name in written:
            parsed.append(names.parse_name(name, language))
            keys.append(names.spelling_key(name, language) or name.strip())
        key_of = dict(zip(distinct, keys, strict=True))
        self.items, self.count = number_values(key_of[cell] or row for row, cell in enumerate(cells))
        spelling_of = number_values(cells)[0][np.unique(self.items, return_index=True)[1]].tolist()
        self._names, self._parsed, self._keys = (
            [column[at] for at in spelling_of] for column in (written, parsed, keys)
        )
        self._column = Column([" ".join(name.titles + name.words) for name in self._parsed])

    def likely_pairs(self) -> NamePairs:
        left, right = self._column.neighbours()
        keys = np.array(self._keys, object)
        slips = cpdist(keys[left], keys[right], scorer=OSA.distance, score_cutoff=1) <= 1
        affinities = (self._column.similarity(left, right) - _ALIKE) * _SLOPE
        for row in np.flatnonzero(slips).tolist():
            one, other = self._names[left[row]], self._names[right[row]]
            affinities[row] = _SLIP if names.is_spelling_variant(one, other, self._language) else _UNRELATED
        likely = affinities > 0
        short, long = np.array([*self._acronyms(), *self._short_forms()], np.int64).reshape(-1, 2).T
        return NamePairs(
            np.r_[left[likely], short],
            np.r_[right[likely], long],
            np.r_[affinities[likely], np.full(len(short), _SHORTENED)],
        )

    def _acronyms(self) -> Iterator[tuple[int, int]]:
        """Those that fit one name alone."""
        short = {name.acronym: item for item, name in enumerate(self._parsed) if name.acronym and not name.suffixes}
        fitting = defaultdict(list)
        for item, name in enumerate(self._names if short else ()):
            for letters in names.initials(name, self._language) & short.keys():
                fitting[letters].append(item)
        return ((short[letters], items[0]) for letters, items in fitting.items() if len(items) == 1)

    def _short_forms(self) -> Iterator[tuple[int, int]]:
        """`A. Lee` for `Ann Lee`, and that for `Ann M. Lee`, unless they fit names that conflict."""
        nicknames, groups = load_lexicon(self._language.code).nicknames, defaultdict(list)
        for item, name in enumerate(self._parsed):
            if len(name.words) > 1:
                for initial in {first[0] for first in (name.words[0], *nicknames.get(name.words[0], ()))}:
                    groups[initial, name.words[-1]].append(item)
        for group in (group for group in groups.values() if 1 < len(group) <= _LARGEST_GROUP):
            fuller = defaultdict(list)
            for short, long in permutations(group, 2):
                a, b = self._parsed[short].words, self._parsed[long].words
                could_be = len(a[0]) == 1 or a[0] == b[0] or a[0] in nicknames
                if could_be and names.is_short_form(self._names[short], self._names[long], self._language):
                    fuller[short].append(long)
            for short, longs in fuller.items():
                if all(self._is_shortened(a, b) or self._is_shortened(b, a) for a, b in combinations(longs, 2)):
                    yield from ((short, long) for long in longs)

    def _is_shortened(self, short: int, long: int) -> bool:
        return names.is_short_form(self._names[short], self._names[long], self._language)

    def clusters(self, pairs: NamePairs) -> Ints:
        """A cluster for each cell. Names that conflict stay apart, even where a third is like both."""
        likely = pairs.affinities > 0
        groups = connected_clusters(self.count, pairs.left[likely], pairs.right[likely])
        sizes, members = np.bincount(groups)[groups], defaultdict(list)
        for item in np.flatnonzero((sizes > 1) & (sizes <= _LARGEST_GROUP)).tolist():
            members[groups[item]].append(item)
        large = likely & (sizes[pairs.left] > _LARGEST_GROUP)
        checked = [pair for group in members.values() for pair in combinations(group, 2)]
        checked += zip(pairs.left[large].tolist(), pairs.right[large].tolist(), strict=True)
        conflicts = [(a, b) for a, b in checked if names.names_conflict(self._names[a], self._names[b], self._language)]
        left, right = np.array(conflicts, np.int64).reshape(-1, 2).T
        affinities = np.r_[pairs.affinities, np.full(len(left), -np.inf)]
        return np.asarray(
            correlation_clusters(self.count, np.r_[pairs.left, left], np.r_[pairs.right, right], affinities)[self.items]
        )
