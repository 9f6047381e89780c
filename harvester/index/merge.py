"""Joins the tables of several segments, and drops documents from them."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from harvester.arrays import Ints, Mask, distinct, offsets_of
from harvester.index.schema import COLUMNS, COUNTED_BY, DOCUMENT_BLOBS, MARK_BITS, Arrays, row_count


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
                _renumber(piece, numbers[own])
        elif target:
            for piece, base in zip(pieces, bases[target].tolist(), strict=False):
                piece += base
        return column

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(COLUMNS, pool.map(join, COLUMNS), strict=True))


def keep_documents(tables: Arrays, documents: Mask) -> Arrays:
    """Leave no trace of the other documents, not even a spelling."""
    groups = documents[tables["passages.document"]][tables["groups.passage"]]
    tokens = np.repeat(documents, tables["documents.tokens"])
    kept = {
        "documents": documents,
        **{blob: np.repeat(documents, tables[f"documents.{blob}_size"]) for blob in DOCUMENT_BLOBS},
        "passages": documents[tables["passages.document"]],
        "tokens": tokens,
        "mentions": tokens[tables["mentions.start"]],
        "groups": groups,
        "items": np.repeat(groups, tables["groups.items"]),
        "hints": documents[tables["hints.document"]],
    }
    tables = _keep_rows(tables, kept)
    used = np.zeros(row_count(tables, "spellings"), bool)
    used[tables["tokens.code"] >> MARK_BITS] = True
    _renumber(tables["tokens.code"], np.cumsum(used) - 1)
    return _keep_spellings(tables, used)


def _renumber(codes: Ints, numbers: Ints) -> None:
    """Give the spellings in these tokens new numbers, in place."""
    renumbered = (numbers.astype(np.int32) << MARK_BITS).take(codes >> MARK_BITS)
    codes &= (1 << MARK_BITS) - 1
    codes |= renumbered


def _keep_spellings(tables: Arrays, used: Mask) -> Arrays:
    return _keep_rows(tables, {"spellings": used, "text": np.repeat(used, tables["spellings.text_size"])})


def _keep_rows(tables: Arrays, kept: dict[str, Mask]) -> Arrays:
    result: Arrays = {}
    numbers: Arrays = {}  # of each table's rows, among those that are kept
    for name, (_, target) in COLUMNS.items():
        table = name.partition(".")[0]
        column = tables[name][kept[table]] if table in kept else tables[name]
        if target in kept and f"{name}_size" in COLUMNS:
            column = offsets_of(tables[f"{name}_size"][kept[table]])[:-1]
        elif target in kept:
            if target not in numbers:
                numbers[target] = np.cumsum(kept[target], dtype=np.int32) - 1
            column = numbers[target][column]
        result[name] = column
    return result
