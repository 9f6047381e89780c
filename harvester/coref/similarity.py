"""How alike the cells of a column are, and which rows are worth comparing at all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_array

from harvester.arrays import Floats, Ints, offsets_of, rank_in_run, run_starts, sum_by
from harvester.coref.words import words_of
from harvester.text.language import Language

LONGEST_CELL = 500  # characters that are compared
_PAIRS_AT_ONCE = 100_000
_RAREST_WORDS = 5
# Small tables can afford to look further.
_PAIRS_PER_KEY, _NARROWEST, _WIDEST = 200_000, 2, 30


def number_values(values: Iterable[object]) -> tuple[Ints, int]:
    """Equal values get one number, in order of appearance."""
    numbers: dict[object, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int64), len(numbers)


def distinct_pairs(left: Ints, right: Ints, size: int) -> tuple[Ints, Ints]:
    """Each pair once, in order. `right` is below `size`. Sorting is several times quicker than `np.unique`."""
    codes = np.sort(left * size + right)
    return np.divmod(codes[run_starts(codes)], max(size, 1))


def plain_words(cell: str, language: Language) -> str:
    return " ".join(words_of(cell[:LONGEST_CELL], language))


def count_matrix(rows: Sequence[Sequence[object]]) -> csr_array:
    """Which values each row holds."""
    columns, width = number_values(chain.from_iterable(rows))
    edges = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    matrix = csr_array(
        (np.ones(len(columns), np.float32), columns.astype(np.int32), edges.astype(np.int32)), (len(rows), width)
    )
    matrix.sum_duplicates()
    return matrix


def rarity(matrix: csr_array) -> Floats:
    """Each column's inverse document frequency."""
    return np.log1p(matrix.shape[0] / np.maximum(sum_by(matrix.indices, None, matrix.shape[1]), 1))


def unit_rows(matrix: csr_array, values: Floats) -> csr_array:
    """The matrix with these values in place of its own, and each row scaled to length one."""
    values = values.astype(np.float32)
    owners = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    values /= np.sqrt(sum_by(owners, values**2, matrix.shape[0]) + 1e-12).astype(np.float32)[owners]
    scaled = csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
    scaled.sum_duplicates()  # sorts the columns, which makes look-ups quick
    return scaled


def row_products(one: csr_array, left: Ints, other: csr_array, right: Ints) -> Floats:
    parts = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(left), _PAIRS_AT_ONCE))
    return np.concatenate([np.zeros(0), *(one[left[part]].multiply(other[right[part]]).sum(axis=1) for part in parts)])


class Column:
    """Cells of plain words, compared by tf-idf over their letter triples. A number counts only as a whole."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        words = [cell.split() for cell in cells]
        self._words = count_matrix(words)
        pieces = count_matrix([_pieces(word) for word in dict.fromkeys(chain.from_iterable(words))])
        counts = csr_array(self._words @ pieces)
        self._vectors = unit_rows(counts, np.sqrt(counts.data) * rarity(counts)[counts.indices])
        self.is_filled = np.diff(self._words.indptr) > 0

    def similarity(self, left: Ints, right: Ints) -> Floats:
        return row_products(self._vectors, left, self._vectors, right)

    def neighbours(self) -> tuple[Ints, Ints]:
        """Rows that sort near each other: by their text, by their text backwards, or among those with a rare word."""
        size = len(self.cells)
        reach = min(max(_PAIRS_PER_KEY // max(size, 1), _NARROWEST), _WIDEST)
        forwards, backwards = (
            np.array(sorted(range(size), key=keys.__getitem__), np.int64)
            for keys in (self.cells, [cell[::-1] for cell in self.cells])
        )
        owners, words = self._words[forwards].nonzero()
        frequencies = np.bincount(words)[words]
        shared = np.flatnonzero(frequencies > 1)
        shared = shared[np.lexsort((frequencies[shared], owners[shared]))]
        rare = shared[rank_in_run(owners[shared]) < _RAREST_WORDS]
        rare = rare[np.argsort(words[rare], kind="stable")]
        pairs = []
        for rows, blocks in (
            (forwards, np.zeros(size)),
            (backwards, np.zeros(size)),
            (forwards[owners[rare]], words[rare]),
        ):
            for step in range(1, reach + 1):
                together = blocks[step:] == blocks[:-step]
                a, b = rows[step:][together], rows[:-step][together]
                pairs.append((np.minimum(a, b), np.maximum(a, b)))
        left, right = np.concatenate(pairs, axis=1)
        return distinct_pairs(left, right, size)


def _pieces(word: str) -> list[str]:
    padded = f" {word} "
    return (
        [word] * len(word[:4]) if word.replace(".", "").isdigit() else [padded[at : at + 3] for at in range(len(word))]
    )
