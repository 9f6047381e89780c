"""Joins the tables of several segments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from harvester.arrays import Ints, Mask, distinct, offsets_of
from harvester.index.columns import Columns
from harvester.index.schema import COLUMNS, COUNTED_BY, MARK_BITS, SMALL_COUNTS, Arrays, narrowed, row_count
from harvester.index.streams import Stream


def concatenate(parts: Sequence[Arrays]) -> Columns:
    """One set of tables, in which each spelling stands once. They are joined on their way to disk."""
    bases = {table: offsets_of(np.array([row_count(part, table) for part in parts])) for table in COUNTED_BY}
    _, firsts, same = distinct(np.concatenate([part["spellings.hash"] for part in parts]))
    is_first = np.zeros(len(same), bool)
    is_first[firsts] = True
    numbers = (np.cumsum(is_first) - 1)[firsts][same]
    spellings = [slice(start, end) for start, end in pairwise(bases["spellings"].tolist())]
    parts = [_keep_spellings(part, is_first[own]) for part, own in zip(parts, spellings, strict=True)]
    bases["text"] = offsets_of(np.array([row_count(part, "text") for part in parts]))

    def pieces(name: str) -> Iterator[Ints]:
        dtype, target = COLUMNS[name]
        for number, part in enumerate(parts):
            piece = part[name].astype(dtype, copy=False)
            if name == "tokens.code":
                own = numbers[spellings[number]].astype(np.int32)
                yield from (renumbered(block, own) for block in Stream.of(piece).blocks)
            else:
                yield piece + int(bases[target][number]) if target else piece

    joined = {
        name: Stream(np.dtype(dtype), sum(len(part[name]) for part in parts), pieces(name))
        for name, (dtype, _) in COLUMNS.items()
    }
    return joined | narrowed({name: joined[name].collect() for name in SMALL_COUNTS if name in joined})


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
