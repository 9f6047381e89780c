"""Which rows of a table stand for the same thing. No labels are needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz
from scipy.sparse import csr_array, triu

from harvester.arrays import Floats, Ints, Mask, rank_in_run, sum_by
from harvester.coref import names
from harvester.coref.clustering import correlation_clusters
from harvester.coref.name_lists import NameList, NamePairs, in_reading_order
from harvester.coref.options import DEFAULT_THRESHOLD, check_threshold
from harvester.coref.similarity import Column, distinct_pairs, number_values, plain_words
from harvester.model.errors import UsageError
from harvester.text.language import DEFAULT_LANGUAGE, Language, load_language

_LEAST_ALIKE = 0.25  # rows less alike than this as wholes are not compared by column
_WHOLE_ROW_SHARE = 0.3  # of a pair's score; it still counts words that were put in the wrong column
_LONGEST_NAME = 5  # words
_LEAST_RATIO = 75  # of 100, for words to be one word misspelt
_ROUNDS = 3
_MOST_LINKED = 8  # values of one entity that count as evidence for each other
_OTHER_NUMBER, _OTHER_THING = 0.3, 0.05  # taken from the score of a pair that differs so


@dataclass(frozen=True, slots=True)
class Resolution:
    clusters: Ints  # for each row, from zero in order of appearance
    linked: dict[int, Ints] = field(default_factory=dict)  # likewise, for the cells of each linked column


def resolve_records(
    columns: Sequence[Sequence[str]],
    *,
    linked: Sequence[int] = (),
    sources: Sequence[str] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    language: Language | None = None,
) -> Resolution:
    """Cluster a table's rows, given its columns. One column is a list of names.

    `linked` columns name things of another type, such as employers, which are resolved together with the rows. Rows
    with the same entry in `sources` are known to differ. `threshold` is the score, from 0 to 1, at which two records
    are as likely one as two.
    """
    check_threshold(threshold)
    columns = _checked(columns, linked, sources)
    language = language or load_language(DEFAULT_LANGUAGE)
    origins = None if sources is None else number_values(source or row for row, source in enumerate(sources))[0]
    if len(columns) == 1 or not columns[0]:
        listed = NameList(columns[0], language)
        clusters = listed.clusters(listed.likely_pairs())
        return Resolution(_one_from_each(clusters, origins), dict.fromkeys(linked, clusters))
    pairs = _RecordPairs(columns, linked, origins, language)
    clusters = pairs.clusters(threshold)
    lists = {at: NameList(columns[at], language) for at in linked}
    spelled_alike = {at: listed.likely_pairs() for at, listed in lists.items()}
    things: dict[int, Ints] = {}
    for _ in range(_ROUNDS if linked else 0):
        for at, listed in lists.items():
            evidence = zip(spelled_alike[at], _shared_by_entities(listed, clusters), strict=True)
            things[at] = listed.clusters(NamePairs(*map(np.concatenate, evidence)))
            pairs.link(at, things[at])
        clusters = pairs.clusters(threshold)
    return Resolution(clusters, things)


def _checked(columns: Sequence[Sequence[str]], linked: Sequence[int], sources: Sequence[str] | None) -> list[list[str]]:
    if not len(columns) or any(isinstance(column, str) for column in columns):
        raise UsageError("Give a list of columns, each a list of strings. For one list of names, give [names].")
    listed = [list(column) for column in (*columns, *(() if sources is None else [sources]))]
    if len(set(map(len, listed))) > 1:
        raise UsageError(f"The columns and sources must be of one length, not {', '.join(map(str, map(len, listed)))}.")
    if not all(isinstance(cell, str) for column in listed[: len(columns)] for cell in column):
        raise UsageError("Every cell must be a string. With pandas, use frame.fillna('').astype(str).")
    if not set(linked) <= set(range(len(columns))):
        raise UsageError(f"`linked` takes positions of columns, from 0 to {len(columns) - 1}.")
    return listed[: len(columns)]


class _RecordPairs:
    """Candidate pairs of distinct records, and how alike each column finds them."""

    def __init__(
        self, columns: Sequence[Sequence[str]], linked: Sequence[int], origins: Ints | None, language: Language
    ) -> None:
        plain = [list(map(plain_words, column)) for column in columns]
        numeric = [at for at, cells in enumerate(plain) if 2 * sum(map(str.isdigit, cells)) > sum(map(bool, cells))]
        for at in numeric:  # among numbers, "n/a" is a blank
            plain[at] = [cell if any(map(str.isdigit, cell)) else "" for cell in plain[at]]
        # Copies are compared once. Rows that are blank, or from a source that has no duplicates, are never copies.
        self._records, self._count = number_values(
            cells if any(cells) and origins is None else row for row, cells in enumerate(zip(*plain, strict=True))
        )
        self._origins, self._rows = origins, np.unique(self._records, return_index=True)[1]
        compared = [Column([column[row] for row in self._rows.tolist()]) for column in plain]
        whole = Column([" ".join(cells) for cells in zip(*(column.cells for column in compared), strict=True)])
        self._information = np.array([_information(column) for column in compared])
        key = max((at for at in range(len(columns)) if at not in linked), key=self._information.__getitem__, default=0)

        left, right = np.concatenate([whole.neighbours(), compared[key].neighbours()], axis=1)
        left, right = distinct_pairs(left, right, self._count)
        overall = whole.similarity(left, right)
        kept = overall > _LEAST_ALIKE
        self._left, self._right, self._overall = left, right, _ = left[kept], right[kept], overall[kept]
        self._spelling = np.array([column.similarity(left, right) for column in compared], np.float32)
        self._filled = np.array([column.is_filled[left] & column.is_filled[right] for column in compared])
        self._apart = self._compare_names(columns[key], key, language)
        if origins is not None:
            self._apart |= origins[left] == origins[right]
        self._alike = self._spelling.copy()
        self._other_things = np.zeros_like(self._filled)
        self._other_numbers = (self._filled & (self._spelling == 0))[numeric].any(axis=0)

    def _compare_names(self, cells: Sequence[str], key: int, language: Language) -> Mask:
        """Where the most telling column holds names, credit their aliases and return which pairs conflict."""
        written = [in_reading_order(cells[row], language) for row in self._rows.tolist()]
        lengths = np.array([len(name.split()) for name in written])
        is_short = (lengths > 0) & (lengths <= _LONGEST_NAME) & (np.median(lengths) < _LONGEST_NAME)
        conflicts = np.zeros(len(self._left), bool)
        for row in np.flatnonzero(is_short[self._left] & is_short[self._right]).tolist():
            one, other = written[self._left[row]], written[self._right[row]]
            if names.names_conflict(one, other, language):
                conflicts[row] = True
            elif _is_alias(one, other, language) or _is_alias(other, one, language):
                self._spelling[key, row] = max(self._spelling[key, row], 0.9)
            else:
                conflicts[row] = _each_has_own_words(one, other, language)
        return conflicts

    def link(self, column: int, things: Ints) -> None:
        """Cells that name one thing agree, however they are spelled."""
        same = things[self._rows[self._left]] == things[self._rows[self._right]]
        self._alike[column] = np.where(same, 1, self._spelling[column])
        self._other_things[column] = self._filled[column] & ~same & (self._spelling[column] < 0.5)

    def clusters(self, threshold: float) -> Ints:
        affinities = self._scores(threshold) - threshold
        affinities = np.where(self._apart, -np.inf, affinities)
        clusters = correlation_clusters(self._count, self._left, self._right, affinities)
        return _one_from_each(clusters[self._records], self._origins)

    def _scores(self, threshold: float) -> Floats:
        """A column counts for more if it tells many rows apart, and if it varies little among the matches so far."""
        weights = self._information**2
        for _ in range(_ROUNDS):
            by_column = weights @ (self._alike * self._filled) / (weights @ self._filled + 1e-9)
            scores = (1 - _WHOLE_ROW_SHARE) * by_column + _WHOLE_ROW_SHARE * self._overall
            scores -= _OTHER_NUMBER * self._other_numbers + _OTHER_THING * self._other_things.any(axis=0)
            matched = (scores > threshold) & ~self._apart
            alike, filled = self._alike[:, matched], self._filled[:, matched]
            # Ten imagined matches keep a table with few duplicates from learning nonsense.
            counts = filled.sum(axis=1) + 10
            usual = ((alike * filled).sum(axis=1) + 9) / counts
            variances = (((alike - usual[:, None]) ** 2 * filled).sum(axis=1) + 0.5) / counts
            weights = self._information**2 / (variances + 0.01)
        return np.asarray(scores)


def _is_alias(short: str, long: str, language: Language) -> bool:
    is_shortened = len(names.parse_name(short, language).words) > 1 and names.is_short_form(short, long, language)
    return is_shortened or names.is_acronym(short, long, language) or names.is_spelling_variant(short, long, language)


def _each_has_own_words(one: str, other: str, language: Language) -> bool:
    """`Ann Lee` and `Ann Hay`, as against a name with a slip or with words added."""
    a, b = names.parse_name(one, language).words, names.parse_name(other, language).words
    own = [" ".join(word for word in these if word not in those) for these, those in ((a, b), (b, a))]
    return all(own) and fuzz.partial_ratio(*own) < _LEAST_RATIO


def _information(column: Column) -> float:
    """The entropy of its cells, times the share of them that are filled."""
    shares = np.bincount(number_values(filter(None, column.cells))[0]) / max(column.is_filled.sum(), 1)
    return float(-(shares * np.log(shares)).sum() * column.is_filled.mean()) + 0.1


def _shared_by_entities(listed: NameList, clusters: Ints) -> NamePairs:
    """Two values are likely one thing if most entities that have the rarer have the other too.

    One entity is not enough: a person may have had two employers.
    """
    entities, values = distinct_pairs(clusters, listed.items, listed.count)
    kept = rank_in_run(entities) < _MOST_LINKED
    having = csr_array((np.ones(kept.sum()), (entities[kept], values[kept])), (len(clusters), listed.count))
    shared, totals = triu(having.T @ having, 1).tocoo(), sum_by(values, None, listed.count)
    shares = shared.data / (np.minimum(totals[shared.row], totals[shared.col]) + 2)
    return NamePairs(shared.row, shared.col, 8 * (shares - 0.35))


def _one_from_each(clusters: Ints, origins: Ints | None) -> Ints:
    """Split clusters until none holds two rows of one source."""
    if origins is None:
        return clusters
    order = np.lexsort((origins, clusters))
    ranks = np.empty(len(clusters), np.int64)
    ranks[order] = rank_in_run((clusters * len(origins) + origins)[order])
    return number_values(zip(clusters.tolist(), ranks.tolist(), strict=True))[0]
