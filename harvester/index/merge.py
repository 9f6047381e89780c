"""Joins the tables of several segments."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from harvester.arrays import Ints, Mask, distinct, offsets_of
from harvester.index.schema import COLUMNS, COUNTED_BY, MARK_BITS, Arrays, row_count
from harvester.workers.threads import in_threads


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    """One set of tables, in which each spelling stands once."""
    bases = {table: offsets_of(np.array([row_count(part, table) for part in parts])) for table in COUNTED_BY}
    _, firsts, same = distinct(np.concatenate([part["spellings.hash"] for part in parts]))
    is_first = np.zeros(len(same), bool)
    is_first[firsts] = True
    numbers = (np.cumsum(is_first) - 1)[firsts][same]
    spellings = [slice(start, end) for start, end in pairwise(bases["spellings"].tolist())]
    parts = [_keep_spellings(part, is_first[own]) for part, own in zip(parts, spellings, strict=True)]
    bases["text"] = offsets_of(np.array([row_count(part, "text") for part in parts]))

    def join(name: str) -> Ints:
        dtype, target = COLUMNS[name]
        column = np.concatenate([part[name] for part in parts], dtype=dtype)
        pieces = np.split(column, np.cumsum([len(part[name]) for part in parts[:-1]], dtype=np.int64))
        if name == "tokens.code":
            for piece, own in zip(pieces, spellings, strict=True):
                piece[:] = renumbered(piece, numbers[own])
        elif target:
            for piece, base in zip(pieces, bases[target].tolist(), strict=False):
                piece += base
        return column

    return dict(zip(COLUMNS, in_threads(join, COLUMNS), strict=True))


def renumbered(codes: Ints, numbers: Ints) -> Ints:
    """Tokens whose spellings have new numbers."""
    new = numbers.astype(np.int32, copy=False).take(codes >> MARK_BITS)
    new <<= MARK_BITS
    new |= codes & (1 << MARK_BITS) - 1
    return new


def _keep_spellings(tables: Arrays, used: Mask) -> Arrays:
    kept = {name: tables[name][used] for name in COLUMNS if name.startswith("spellings.")}
    kept["spellings.text"] = offsets_of(kept["spellings.text_size"])[:-1]
    return tables | kept | {"text.byte": tables["text.byte"][np.repeat(used, tables["spellings.text_size"])]}
