"""One row for each thing: merges a harvest's names where spelling and usage agree that they are the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from harvester.arrays import Ints, mask_of
from harvester.coref.aliases import cluster_aliases
from harvester.coref.names import parse_name
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import LOWER_CASE, count_variants
from harvester.results.alias_pairs import LONGEST_REDIRECT, AliasPair, find_alias_pairs
from harvester.state.ranked import RankedNames
from harvester.text.folding import fold_name
from harvester.text.identity import is_same_name, may_mean

_LARGEST_TANGLE = 300  # names that chains of likeness join
_SIBLING_SHARE = 0.12  # of the rarer name's lists that hold both
_SURE_READING = 0.6
_LONGEST_BY_CHANCE, _FAR_COMMONER = 5, 3  # letters; times
# What draws a person to a spelling, on the scale of confidence.
_PER_WORD, _CLIPPED, _PER_PADDING, _WHOLE_PHRASE, _COMMON = 0.08, -0.1, -0.08, 0.3, 0.06


@dataclass(slots=True)
class Thing:
    name: str
    confidence: float
    rows: list[int]  # in the table; the first is the one that names it
    reasons: dict[int, str] = field(default_factory=dict)  # why each other row was merged


def find_things(ranked: RankedNames, rows: Ints, marked: Collection[int], *, merges: bool) -> list[Thing]:
    """The rows that the user has `marked` are never merged with each other, and each keeps its name.

    Without `merges`, only respellings are merged.
    """
    names, confidence = ranked.table.names, ranked.confidence
    pairs = find_alias_pairs(ranked, rows.tolist(), merges=merges)
    left, right = np.array([(pair.one, pair.other) for pair in pairs], np.int64).reshape(-1, 2).T
    clusters = cluster_aliases(
        names,
        left,
        right,
        np.array([pair.log_odds for pair in pairs]),
        ranked.state.index.language,
        largest_group=_LARGEST_TANGLE,
        apart=_Usage(ranked, np.union1d(left, right)).sets_apart,
        distinct=sorted(marked),
    ).tolist()
    links: dict[int, AliasPair] = {}
    for pair in reversed(pairs):
        if clusters[pair.one] == clusters[pair.other]:
            links[pair.one] = links[pair.other] = pair
    groups: dict[int, list[int]] = defaultdict(list)
    for row in rows.tolist():
        groups[clusters[row]].append(row)
    things = []
    for group in groups.values():
        if len(group) == 1:
            things.append(Thing(names[group[0]], float(confidence[group[0]]), group))
            continue
        group.sort(key=lambda row: (row not in marked, -_appeal(ranked, row), names[row]))
        decided = group[0] in ranked.state.given.verdicts
        joint = float(confidence[group[0]]) if decided else _joint_confidence(ranked, group)
        things.append(Thing(names[group[0]], joint, group, {row: links[row].why for row in group[1:] if row in links}))
    return things


def _joint_confidence(ranked: RankedNames, rows: list[int]) -> float:
    """Evidence that was split among several names adds up, as odds. The sweep's is not split: it sees their ties."""
    confidences = ranked.confidence[rows]
    if confidences.max() > 1 - 1e-9 or ranked.is_swept[rows].any():
        return float(confidences.max())
    odds = (confidences / (1 - confidences)).sum()
    return float(odds / (1 + odds))


def _appeal(ranked: RankedNames, row: int) -> float:
    """How readily a person would choose this spelling: the user's own, or a full and common one."""
    table, state = ranked.table, ranked.state
    text = table.names[row]
    name = parse_name(text, state.index.language)
    ends_in_label = table.phrases[row][-1] in {label.head for label in state.labels}
    padding = len(name.suffixes + name.titles) + 3 * ("'s" in name.words) + ends_in_label + 2 * ("," in text)
    return float(
        ranked.confidence[row]
        + (row in state.given.verdicts)
        + _PER_WORD * min(len(name.words), 2)
        + _CLIPPED * (bool(name.acronym) or "." in text)
        + _PER_PADDING * padding
        + _WHOLE_PHRASE * np.nan_to_num(ranked.scores["termness"][row], nan=1.0)
        + _COMMON * np.log1p(table.hits[row] + table.log_hits[row])
    )


class _Usage:
    """How the corpus uses the names that might merge."""

    def __init__(self, ranked: RankedNames, rows: Ints) -> None:
        self._table, corpus = ranked.table, ranked.state.index.documents
        self._corpus, self._language = corpus, ranked.state.index.language
        self._seeds = set(ranked.state.given.seeds.values())
        self._places: dict[int, dict[tuple[int, int], int]] = defaultdict(dict)  # of each name in each list
        involved = mask_of(rows, len(self._table))
        for number, support in enumerate(ranked.supports):
            if support.kind.is_list:
                at = np.flatnonzero(involved[support.rows] & (support.shares > _SURE_READING))
                columns = (each[at].tolist() for each in (support.rows, support.patterns, support.found.starts))
                for row, pattern, start in zip(*columns, strict=True):
                    self._places[row][number, pattern] = start
        owners, pages = titled_documents(corpus, self._table.keys[rows])
        self._with_pages = set(rows[owners[corpus.get("documents.tokens", pages) > LONGEST_REDIRECT]].tolist())

    def sets_apart(self, one: int, other: int) -> bool | None:
        """Two names are two things if they are siblings in lists, have a page each, or are both seeds."""
        names, phrases = self._table.names, self._table.phrases
        if is_same_name(names[one], names[other], self._language):
            return False
        if self._only_look_alike(one, other):
            return True
        ones, others = self._places[one], self._places[other]
        side_by_side = sum(
            not -len(phrases[one]) < ones[place] - others[place] < len(phrases[other])
            for place in ones.keys() & others.keys()
        )
        siblings = side_by_side > _SIBLING_SHARE * min(len(ones), len(others))
        return True if siblings or {one, other} <= self._with_pages or {one, other} <= self._seeds else None

    def _only_look_alike(self, one: int, other: int) -> bool:
        """Whether two names differ only in number, accents or the marks between digits, with no sign of being one."""
        table = self._table
        both_listed = bool(self._places[one] and self._places[other])
        if table.phrases[one] == table.phrases[other]:  # William and Williams, unless it is also a common noun
            return both_listed and not count_variants(Matches(self._corpus, [table.phrases[one]]).counts, LOWER_CASE)[0]
        if fold_name(table.names[one]) != fold_name(table.names[other]):
            return False
        if not may_mean(table.names[one], table.names[other], self._language):
            return True
        # One has lost its accents. That is no chance where the name is long, or where one spelling is far commoner.
        rarer, commoner = sorted(table.hits[[one, other]])
        return both_listed and len(table.names[one]) <= _LONGEST_BY_CHANCE and commoner < _FAR_COMMONER * rarer
