"""Lists inside the cells of a column, or the items of a list.

"French, German" is two languages and "Portland, Oregon" one town. No cell shows which it is, but its column does.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, distinct, max_by, mix, offsets_of, run_starts, spread, sum_by
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.spelling import VARIANTS, hash_text
from harvester.text.tokens import span_keys

_LONGEST_PIECE = 6  # tokens
_LEAST_SHARE = 0.2  # of a column's cells that must hold lists
_LONGEST_ADDRESS = 3  # pieces, as in "Portland, Oregon, USA"
_SEMICOLON = hash_text(";") // VARIANTS * VARIANTS


class Pieces(NamedTuple):
    cells: Ints
    starts: Ints
    ends: Ints
    after_conjunction: Mask


def split_cells(bits: Ints, words: Keys, starts: Ints, ends: Ints, columns: Ints, in_table: Mask) -> Pieces:
    """The pieces of those cells that are lists."""
    pieces = _pieces(bits, starts, ends)
    cells, column = pieces.cells, columns[pieces.cells]
    is_first = run_starts(cells)
    after_comma = ~is_first & ~pieces.after_conjunction

    def per_cell(values: Mask) -> Ints:
        return sum_by(cells, values, len(starts))

    def in_column(values: Mask) -> Ints:
        return np.asarray(sum_by(columns, values, 0)[columns])

    lengths = pieces.ends - pieces.starts
    tokens, owners = spread(pieces.starts, lengths)
    clause = has(bits[tokens], t.STOP | t.DASH | t.FULL_STOP) & ~has(bits[tokens], t.INSIDE | t.BRACKETED)
    outer_length = sum_by(owners, ~has(bits[tokens], t.BRACKETED), len(cells))
    is_name = (sum_by(owners, clause, len(cells)) == 0) & (outer_length <= _LONGEST_PIECE)
    is_name &= has(bits[pieces.starts], t.INSIDE)
    sizes = per_cell(np.ones(len(cells), bool))
    may_be_list = (sizes > 1) & (per_cell(~is_name) == 0)
    with_commas = may_be_list & (per_cell(after_comma) > 0)

    # In an address each place has its own kind of name. In a list, one name may come first here and later there.
    same = distinct(span_keys(words, pieces.starts, lengths) + mix(column + 1)).numbers
    opens_elsewhere = sum_by(same, is_first, 0)[same] > is_first
    stands_alone = sum_by(same, sizes[cells] == 1, 0)[same] > 0
    signs = pieces.after_conjunction | (~is_first & opens_elsewhere) | (words[pieces.starts - 1] == _SEMICOLON)
    signs |= ~is_first & in_table[cells] & ~has(bits[pieces.starts], t.CAPITAL)
    longest = max_by(columns, sizes * with_commas, int(columns.max(initial=-1)) + 1)[columns]
    is_uneven = (longest > _LONGEST_ADDRESS) | ((longest == _LONGEST_ADDRESS) & (in_column(sizes == 1) > 0))
    holds_lists = is_uneven | (in_column(with_commas & (per_cell(signs) > 0)) > 0)
    holds_lists &= in_column(with_commas) >= _LEAST_SHARE * in_column(sizes > 0)
    # "Orrin and Skye" is a list only where its halves are cells too.
    is_pair = may_be_list & ~with_commas & (per_cell(stands_alone) >= np.where(holds_lists, 1, sizes))
    chosen = ((with_commas & holds_lists) | is_pair)[cells]
    return Pieces(*(each[chosen] for each in pieces))


def _pieces(bits: Ints, starts: Ints, ends: Ints) -> Pieces:
    positions, cells = spread(starts, ends - starts + 1)  # with the break that ends each
    own = bits.take(positions)
    parts = has(own, t.BREAK) | (has(own, t.SEPARATOR | t.CONJUNCTION) & ~has(own, t.INSIDE | t.BRACKETED))
    edges = np.flatnonzero(np.diff(~parts, prepend=False))
    opens, closes = edges[::2], edges[1::2]
    conjunctions = offsets_of(has(own, t.CONJUNCTION))
    conjoined = (conjunctions[opens] > conjunctions[np.append(0, closes)[:-1]]) & ~run_starts(cells[opens])
    return Pieces(cells[opens], positions[opens], positions[closes], conjoined)
