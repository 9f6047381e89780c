"""Takes documents out of a segment, and leaves no trace of them, not even a spelling.

If they are a small part of it, its postings are filtered instead of being derived anew, with the same result.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from harvester.arrays import Ints, Mask, directory_of, locate, offsets_of, run_starts
from harvester.index import postings
from harvester.index.columns import Columns, load_arrays, save_arrays
from harvester.index.lexicon.tallies import revise_tally, tally_names
from harvester.index.manifest import DamagedIndexError, SegmentEntry
from harvester.index.merge import renumbered
from harvester.index.schema import COLUMNS, DOCUMENT_BLOBS, MARK_BITS, POSITION_BITS, SMALL_CHANGE, Arrays, row_count
from harvester.index.sealing import save_postings
from harvester.index.streams import Cuts, Stream

_ROW_BITS = (1 << POSITION_BITS) - 1


def trim(folder: Path, entry: SegmentEntry, dropped: Mask) -> SegmentEntry:
    """Gives a segment or, if much is dropped, a batch. Damage in the tables is never copied."""
    old = load_arrays(folder, entry.tables, verify=True)
    cuts = _cuts_of(old, dropped)
    tables = _tables_without(old, cuts)
    tokens = tables["tokens.code"].size
    if entry.is_log or tokens < (1 - SMALL_CHANGE) * entry.tokens:
        return SegmentEntry(entry.is_log, tokens, save_arrays(folder, "batch", tables))
    with ThreadPoolExecutor(1) as beside:
        saving = beside.submit(save_arrays, folder, "tables", tables)
        lookups = _revised_postings(folder, entry, old, dropped, cuts)
        revised = lookups and save_arrays(folder, "postings", lookups)
        saved = saving.result()
    return SegmentEntry(False, tokens, saved, revised or save_postings(folder, load_arrays(folder, saved), False))


def keep_documents(tables: Arrays, kept: Mask) -> Arrays:
    return {name: column.collect() for name, column in _tables_without(tables, _cuts_of(tables, ~kept)).items()}


def _cuts_of(tables: Arrays, dropped: Mask) -> dict[str, Cuts]:
    """For each table. All but the spellings are in the order of the text."""
    edges = np.flatnonzero(run_starts(np.concatenate([[False], dropped, [False]])))[1:] - 1
    documents = Cuts(edges[::2], edges[1::2], len(dropped))
    cuts = {name: documents.within(offsets_of(tables[f"documents.{name}"])) for name in ("passages", "tokens")}
    cuts |= {name: documents.within(offsets_of(tables[f"documents.{name}_size"])) for name in DOCUMENT_BLOBS}
    groups = cuts["passages"].among(tables["groups.passage"])
    is_unused = np.ones(row_count(tables, "spellings"), bool)
    for codes in cuts["tokens"].drop(tables["tokens.code"]).blocks:
        is_unused[codes >> MARK_BITS] = False
    spellings = Cuts.of_rows(np.flatnonzero(is_unused), len(is_unused))
    return cuts | {
        "documents": documents,
        "groups": groups,
        "items": groups.within(offsets_of(tables["groups.items"])),
        "mentions": cuts["tokens"].among(tables["mentions.start"]),
        "hints": documents.among(tables["hints.document"]),
        "spellings": spellings,
        "text": spellings.within(offsets_of(tables["spellings.text_size"])),
    }


def _tables_without(tables: Arrays, cuts: dict[str, Cuts]) -> dict[str, Stream]:
    columns = {}
    for name, (_, target) in COLUMNS.items():
        column = cuts[name.partition(".")[0]].drop(tables[name])
        columns[name] = column.map(cuts[target].renumber) if target else column
    numbers = cuts["spellings"].renumber(np.arange(row_count(tables, "spellings"), dtype=np.int32))
    return columns | {"tokens.code": columns["tokens.code"].map(lambda codes: renumbered(codes, numbers))}


def _revised_postings(
    folder: Path, entry: SegmentEntry, tables: Arrays, dropped: Mask, cuts: dict[str, Cuts]
) -> Columns | None:
    """None if they have to be derived anew."""
    try:
        old = load_arrays(folder, entry.files[-1], verify=True)
    except DamagedIndexError:
        return None
    gone = keep_documents(tables, dropped)
    gone |= postings.derive(gone)
    if (lookups := _filtered_lookups(old, gone, cuts)) is None:
        return None
    left = _tables_without(tables, cuts)
    return {
        **lookups,
        **postings.openings(left["passages.start"].collect(), left["tokens.code"].size),
        **postings.minor_lookups({name: left[name].collect() for name in postings.MINOR_COLUMNS}),
        **revise_tally(tables | old, tally_names(gone), cuts["mentions"]),
    }


def _filtered_lookups(old: Arrays, gone: Arrays, cuts: dict[str, Cuts]) -> Columns | None:
    """The look-ups of words, pairs and terms. None if a common word would be left with too small a sample."""
    rows, offsets = {}, {}
    for name, table in ("words", "tokens"), ("pairs", "tokens"), ("terms", "items"):
        rows[name], offsets[name] = _filtered(old[f"{name}.rows"], old[f"{name}.offsets"], cuts[table])

    word_counts = np.diff(old["words.totals"])
    word_counts[locate(old["words.keys"], gone["words.keys"][:-1])] -= np.diff(gone["words.totals"])
    if (np.diff(offsets["words"]) < np.minimum(word_counts, postings.FEWEST_POSTINGS)).any():
        return None
    words = {"keys": old["words.keys"], "offsets": offsets["words"], "totals": offsets_of(word_counts).astype(np.int32)}
    terms = {"keys": old["terms.keys"], "offsets": offsets["terms"]}
    lost_terms = locate(old["terms.keys"], gone["terms.keys"])
    for name in postings.TERM_COUNTS:
        terms[name] = old[f"terms.{name}"].copy()
        terms[name][lost_terms] -= gone[f"terms.{name}"].astype(terms[name].dtype)

    lookups: dict[str, Ints | Stream] = {f"{name}.rows": column for name, column in rows.items()}
    for name, columns in ("words", words), ("terms", terms):
        is_left = np.append(np.diff(columns["offsets"]) > 0, True)  # the last row is the sentinel's
        lookups |= {f"{name}.{column}": values[is_left] for column, values in columns.items()}
        lookups[f"{name}.directory"] = directory_of(columns["keys"][is_left])
    return lookups | {"pairs.offsets": offsets["pairs"]}


def _filtered(rows: Ints, offsets: Ints, cuts: Cuts) -> tuple[Stream, Ints]:
    """Postings without those that point into the cuts, and where each key's now start."""
    lost = Cuts.of_rows(Stream.of(rows).where(lambda block: cuts.holds(block & _ROW_BITS)), len(rows))
    kept = lost.drop(rows).map(lambda block: block - cuts.shifts(block & _ROW_BITS).view(np.uint32))
    return kept, Stream.of(offsets).map(lost.renumber).collect()
