"""Which pairs of a table's rows are compared, how alike each column finds them, and which can never be one thing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from harvester.arrays import Floats, Ints, Mask
from harvester.coref import names
from harvester.coref.clustering import correlation_clusters
from harvester.coref.name_lists import in_reading_order
from harvester.coref.similarity import LONGEST_CELL, Column, distinct_pairs, number_values, plain_words
from harvester.coref.slips import TYPING_SLIP, own_words, slip_score
from harvester.coref.words import numbers_of
from harvester.text.language import Language

_LEAST_ALIKE = 0.25  # rows less alike than this as wholes are not compared by column
_WHOLE_ROW_SHARE = 0.3  # of a pair's score; it still counts words that were put in the wrong column
_LONGEST_NAME = 5  # words
_LEAST_RATIO = 75  # of 100, for words to be one word misspelt
_ALIAS_SIMILARITY = 0.9
_UNALIKE = 0.5  # the similarity below which linked cells that name two things count against a match
_OTHER_THING = 0.05  # taken from the score of such a pair
_ROUNDS = 3  # of weighing the columns by the matches, and matching by the weights
# Imagined matches keep a table with few duplicates from learning nonsense.
_IMAGINED_MATCHES, _IMAGINED_SIMILARITY, _IMAGINED_VARIANCE = 10, 0.9, 0.05
_LEAST_VARIANCE, _LEAST_INFORMATION = 0.01, 0.1
# A cell identifies its thing, as an address or a telephone number does, if it is this long and this rare.
_SHORTEST_IDENTIFYING, _MOST_SHARING = 9, 4
_SIGNS = " +−#$€£¥"


class RecordPairs:
    """Candidate pairs of distinct records. The key is the column that tells most rows apart."""

    def __init__(
        self, columns: Sequence[Sequence[str]], linked: Sequence[int], origins: Ints | None, language: Language
    ) -> None:
        self._language = language
        plain = [_comparable(column, language) for column in columns]
        # Copies are compared once. Rows that are blank, or from a source that has no duplicates, are never copies.
        numbers = [[tuple(numbers_of(cell[:LONGEST_CELL])) for cell in column] for column in columns]
        self._records, self._count = number_values(
            cells if any(cells) and origins is None else row
            for row, cells in enumerate(zip(*plain, *numbers, strict=True))
        )
        self._rows = np.unique(self._records, return_index=True)[1]
        rows = self._rows.tolist()
        self._columns = compared = [Column([column[row] for row in rows]) for column in plain]
        whole = Column([" ".join(cells) for cells in zip(*(column.cells for column in compared), strict=True)])
        self._information = np.array([_information(column) for column in compared])
        unlinked = (at for at in range(len(columns)) if at not in linked)
        self._key = max(unlinked, key=self._information.__getitem__, default=0)

        left, right = np.concatenate([whole.neighbours(), compared[self._key].neighbours()], axis=1)
        left, right = distinct_pairs(left, right, self._count)
        overall = whole.similarity(left, right)
        kept = overall > _LEAST_ALIKE
        self._left, self._right, self._overall = left, right, _ = left[kept], right[kept], overall[kept]
        self._spelling = np.array([column.similarity(left, right) for column in compared], np.float32)
        self._filled = np.array([column.is_filled[left] & column.is_filled[right] for column in compared])

        self._apart = self._compare_names([columns[self._key][row] for row in rows])
        for at, column in enumerate(numbers):
            self._apart |= self._other_numbers(at, [column[row] for row in rows])
        if origins is not None:
            self._apart |= origins[left] == origins[right]
        self._alike = self._spelling.copy()
        self._other_things = np.zeros_like(self._filled)

    def _compare_names(self, cells: Sequence[str]) -> Mask:
        """Credit the aliases in the key column, and return the pairs whose names are those of two things."""
        language = self._language
        written = [in_reading_order(cell, language) for cell in cells]
        lengths = np.array([len(name.split()) for name in written])
        is_name = (lengths > 0) & (lengths <= _LONGEST_NAME) & (np.median(lengths) < _LONGEST_NAME)
        conflicts, identified = np.zeros(len(self._left), bool), self._share_identifying_cells()
        for row in np.flatnonzero(is_name[self._left] & is_name[self._right]).tolist():
            one, other = written[self._left[row]], written[self._right[row]]
            own = own_words(names.parse_name(one, language).words, names.parse_name(other, language).words)
            if _may_be_other_words(*own, language) and not _is_respelled(*own, language):
                conflicts[row] = not identified[row]
            elif names.names_conflict(one, other, language):
                conflicts[row] = True
            elif _is_alias(one, other, language) or _is_alias(other, one, language):
                self._spelling[self._key, row] = max(self._spelling[self._key, row], _ALIAS_SIMILARITY)
            else:
                conflicts[row] = all(own) and fuzz.partial_ratio(*map(" ".join, own)) < _LEAST_RATIO
        return conflicts

    def _share_identifying_cells(self) -> Mask:
        shared = np.zeros(len(self._left), bool)
        for at, column in enumerate(self._columns):
            values, count = number_values(column.cells)
            if at != self._key and 2 * count > column.is_filled.sum():
                is_long = np.array([len(cell) >= _SHORTEST_IDENTIFYING for cell in column.cells])
                identifies = is_long & (np.bincount(values)[values] <= _MOST_SHARING)
                shared |= identifies[self._left] & (values[self._left] == values[self._right])
        return shared

    def _other_numbers(self, at: int, numbers: Sequence[tuple[str, ...]]) -> Mask:
        """The pairs that have different numbers in this column.

        In a column of running text, other than the key, only a cell's one number among the same words is compared.
        """
        left, right, column = self._left, self._right, self._columns[at]
        values, counts = number_values(numbers)[0], np.array(list(map(len, numbers)))
        differ = (counts[left] > 0) & (counts[right] > 0) & (values[left] != values[right])
        holds_quantities = 2 * sum(cell.lstrip(_SIGNS)[:1].isdigit() for cell in column.cells) > column.is_filled.sum()
        if at != self._key and not holds_quantities:
            letters = number_values("".join(filter(str.isalpha, cell)) for cell in column.cells)[0]
            differ &= (letters[left] == letters[right]) & (counts[left] == 1) & (counts[right] == 1)
        for row in np.flatnonzero(differ).tolist():
            differ[row] = names.numbers_differ(numbers[self._left[row]], numbers[self._right[row]])
        return np.asarray(differ)

    def link(self, column: int, things: Ints) -> None:
        """Cells that name one thing agree, however they are spelled."""
        same = things[self._rows[self._left]] == things[self._rows[self._right]]
        self._alike[column] = np.where(same, 1, self._spelling[column])
        self._other_things[column] = self._filled[column] & ~same & (self._spelling[column] < _UNALIKE)

    def clusters(self, threshold: float) -> Ints:
        """One for each row of the table."""
        affinities = np.where(self._apart, -np.inf, self._scores(threshold) - threshold)
        return np.asarray(correlation_clusters(self._count, self._left, self._right, affinities)[self._records])

    def _scores(self, threshold: float) -> Floats:
        """A column counts for more if it tells many rows apart, and if it varies little among the matches so far."""
        weights = self._information**2
        for _ in range(_ROUNDS):
            by_column = weights @ (self._alike * self._filled) / (weights @ self._filled + 1e-9)
            scores = (1 - _WHOLE_ROW_SHARE) * by_column + _WHOLE_ROW_SHARE * self._overall
            scores -= _OTHER_THING * self._other_things.any(axis=0)
            matched = (scores > threshold) & ~self._apart
            alike, filled = self._alike[:, matched], self._filled[:, matched]
            counts = filled.sum(axis=1) + _IMAGINED_MATCHES
            usual = ((alike * filled).sum(axis=1) + _IMAGINED_MATCHES * _IMAGINED_SIMILARITY) / counts
            squares = ((alike - usual[:, None]) ** 2 * filled).sum(axis=1) + _IMAGINED_MATCHES * _IMAGINED_VARIANCE
            weights = self._information**2 / (squares / counts + _LEAST_VARIANCE)
        return np.asarray(scores)


def _comparable(column: Sequence[str], language: Language) -> list[str]:
    """Each cell's plain words. Among numbers, "n/a" is a blank."""
    cells = [plain_words(cell, language) for cell in column]
    if 2 * sum(map(str.isdigit, cells)) > sum(map(bool, cells)):
        return [cell if any(map(str.isdigit, cell)) else "" for cell in cells]
    return cells


def _is_alias(short: str, long: str, language: Language) -> bool:
    is_shortened = len(names.parse_name(short, language).words) > 1 and names.is_short_form(short, long, language)
    return is_shortened or names.is_acronym(short, long, language) or names.is_spelling_variant(short, long, language)


def _may_be_other_words(ones: Sequence[str], others: Sequence[str], language: Language) -> bool:
    """Whether the names differ by one letter, in a way that often makes another name."""
    return len(ones) == len(others) == 1 and 0 < slip_score(ones[0], others[0], language) < TYPING_SLIP


def _is_respelled(ones: Sequence[str], others: Sequence[str], language: Language) -> bool:
    return names.respelled(ones[0], language) == names.respelled(others[0], language)


def _information(column: Column) -> float:
    """The entropy of its cells, times the share of them that are filled."""
    shares = np.bincount(number_values(filter(None, column.cells))[0]) / max(column.is_filled.sum(), 1)
    return float(-(shares * np.log(shares)).sum() * column.is_filled.mean()) + _LEAST_INFORMATION
