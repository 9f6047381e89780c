"""The tables of a segment. A column is named `table.column`, and is one array."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from harvester.arrays import Ints
from harvester.text.traits import POSITIONAL

Arrays: TypeAlias = dict[str, Ints]

# Each column's type, and the table that its values point into, if any.
COLUMNS: dict[str, tuple[type[np.generic], str | None]] = {
    "spellings.word": (np.uint64, None),
    "spellings.unaccented": (np.uint64, None),  # the word that it would be without its accents
    "spellings.traits": (np.int32, None),
    "spellings.hash": (np.uint64, None),
    "spellings.text": (np.int64, "text"),
    "spellings.text_size": (np.int32, None),
    "text.byte": (np.uint8, None),
    "tokens.code": (np.int32, None),  # its spelling's row, then MARK_BITS of traits
    "passages.start": (np.int32, "tokens"),
    "passages.length": (np.int32, None),  # without the break that follows
    "passages.document": (np.int32, "documents"),
    "passages.heading": (np.int32, "passages"),  # the nearest above, or else the document's first passage
    "passages.role": (np.uint8, None),
    "passages.page": (np.int32, None),
    "passages.weight": (np.int32, None),
    "passages.content": (np.uint32, None),  # equal for copies
    "passages.salt": (np.uint64, None),  # its stable id, from which samples are drawn
    "documents.first": (np.int32, "passages"),
    "documents.passages": (np.int32, None),
    "documents.lead": (np.int32, "passages"),  # the first real paragraph
    "documents.tokens": (np.int32, None),
    "documents.content": (np.uint64, None),
    "documents.name": (np.uint64, None),
    "documents.origin": (np.uint64, None),  # the file or stream that it came from
    "documents.run": (np.int32, None),  # the run of indexing that first brought its text, from 1
    "documents.site": (np.uint64, None),
    "documents.subject": (np.uint64, None),  # the key of the name in its title, or 0
    "documents.about": (np.int64, "about"),
    "documents.about_size": (np.int32, None),
    "documents.markup": (np.int64, "markup"),
    "documents.markup_size": (np.int32, None),
    "documents.source": (np.int64, "source"),
    "documents.source_size": (np.int32, None),
    "documents.fields": (np.int64, "fields"),
    "documents.fields_size": (np.int32, None),
    "fields.byte": (np.uint8, None),  # a JSON object of short strings
    "source.byte": (np.uint8, None),
    "about.byte": (np.uint8, None),  # compressed JSON: address, categories, redirect, links, tables and lists
    "markup.byte": (np.uint8, None),  # compressed page source
    "groups.first": (np.int32, "items"),
    "groups.items": (np.int32, None),
    "groups.size": (np.int32, None),  # slots, each of which may have several readings
    "groups.layout": (np.uint8, None),
    "groups.passage": (np.int32, "passages"),
    "groups.label": (np.int32, "passages"),
    "groups.content": (np.uint64, None),  # equal for copies
    "items.start": (np.int32, "tokens"),
    "items.length": (np.uint8, None),
    "items.fit": (np.uint8, None),
    "mentions.start": (np.int32, "tokens"),  # the spans that the detector read as names, rivals included
    "mentions.length": (np.uint8, None),
    "mentions.probability": (np.uint8, None),
    "mentions.kinds": (np.uint32, None),  # a byte of probability for each
    "hints.key": (np.uint64, None),  # of an attribute's value
    "hints.document": (np.int32, "documents"),
}

DOCUMENT_BLOBS = ("source", "fields", "about", "markup")

# The column by which each table's rows are counted.
COUNTED_BY = {name.partition(".")[0]: name for name in reversed(COLUMNS)}

# Positions share 64 bits with a key and a priority while they are sorted.
POSITION_BITS = 26
MARK_BITS = POSITIONAL.bit_length()
SMALL_CHANGE = 1 / 16  # of the tokens; up to this, postings and lexicons are revised instead of derived anew

# Counts that are nearly always small. Each segment stores them in the narrowest type that holds its own.
SMALL_COUNTS = (
    *("spellings.text_size", "passages.length", "passages.page", "passages.weight", "groups.items", "groups.size"),
    *("terms.exact", "terms.listed", "terms.coordinated"),
)


def row_count(arrays: Arrays, table: str) -> int:
    return len(arrays[COUNTED_BY[table]])


def typed(arrays: Arrays) -> Arrays:
    return {name: np.asarray(arrays[name]).astype(dtype, copy=False) for name, (dtype, _) in COLUMNS.items()}


def narrowed(arrays: Arrays) -> Arrays:
    small = [name for name in SMALL_COUNTS if name in arrays]
    return arrays | {
        name: arrays[name].astype(np.min_scalar_type(-1 - int(arrays[name].max(initial=0)))) for name in small
    }
