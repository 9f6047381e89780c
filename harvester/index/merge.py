"""Joins the tables of several segments, and drops documents from them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Mask, offsets_of
from harvester.index.schema import COLUMNS, COUNTED_BY, Arrays, row_count


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    """One set of tables, in which each spelling stands once."""
    bases = {table: offsets_of(np.array([row_count(part, table) for part in parts])) for table in COUNTED_BY}
    joined: Arrays = {}
    for name, (_, target) in COLUMNS.items():
        column = joined[name] = np.concatenate([part[name] for part in parts])
        if target:
            edges = bases[name.partition(".")[0]]
            for start, end, base in zip(edges, edges[1:], bases[target].tolist(), strict=False):
                column[start:end] += base
    _, firsts, same = np.unique(joined["spellings.hash"], return_index=True, return_inverse=True)
    joined["tokens.spelling"] = firsts[same].astype(np.int32)[joined["tokens.spelling"]]
    return _keep_rows(joined, _used_spellings(joined, joined["tokens.spelling"]))


def keep_documents(tables: Arrays, documents: Mask) -> Arrays:
    """Leave no trace of the other documents, not even a spelling."""
    groups = documents[tables["passages.document"]][tables["groups.passage"]]
    tokens = np.repeat(documents, tables["documents.tokens"])
    kept = {
        "documents": documents,
        **{blob: np.repeat(documents, tables[f"documents.{blob}_size"]) for blob in ("source", "about", "markup")},
        "passages": documents[tables["passages.document"]],
        "tokens": tokens,
        "groups": groups,
        "items": groups[tables["items.group"]],
        "hints": documents[tables["hints.document"]],
    }
    return _keep_rows(tables, kept | _used_spellings(tables, tables["tokens.spelling"][tokens]))


def _used_spellings(tables: Arrays, spellings: Mask) -> dict[str, Mask]:
    used = np.zeros(row_count(tables, "spellings"), bool)
    used[spellings] = True
    return {"spellings": used, "text": np.repeat(used, tables["spellings.text_size"])}


def _keep_rows(tables: Arrays, kept: dict[str, Mask]) -> Arrays:
    result: Arrays = {}
    for name, (dtype, target) in COLUMNS.items():
        table = name.partition(".")[0]
        column = tables[name][kept[table]] if table in kept else tables[name]
        if f"{name}_size" in COLUMNS:
            sizes = tables[f"{name}_size"]
            column = offsets_of(sizes[kept[table]] if table in kept else sizes)[:-1]
        elif target in kept:
            column = (np.cumsum(kept[target], dtype=dtype) - 1)[column]
        result[name] = column
    return result
