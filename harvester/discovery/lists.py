"""The longest lists and columns of the corpus, with the names in each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, run_starts, spread, take_rows, tally_pairs
from harvester.discovery.matrices import Matrix
from harvester.index.corpus import Corpus
from harvester.index.lookups import join_segments
from harvester.index.schema import Arrays
from harvester.model.document import Layout
from harvester.sweep.candidates import Candidates
from harvester.text.readings import NATURAL
from harvester.text.tokens import name_keys

_LISTS = 25_000
_SHORTEST, _LONGEST = 3, 1_000  # items
_SHORTEST_MENU = 20  # one so long is a table of contents
_LAYOUTS = (Layout.LIST, Layout.COLUMN, Layout.PATH, Layout.LINES)


class Lists(NamedTuple):
    captions: Ints  # passages
    known: Floats  # the share of each list's items that are among the names
    items: Matrix  # lists by names


def read_lists(corpus: Corpus, names: Candidates) -> Lists:
    groups = _longest(corpus)
    items, owners = spread(corpus.get("groups.first", groups), corpus.get("groups.items", groups))
    whole = corpus.get("items.fit", items) >= NATURAL
    items, owners = items[whole], owners[whole]
    starts = corpus.get("items.start", items)
    ends = starts + corpus.get("items.length", items)
    rows = names.rows_of(name_keys(corpus.span_keys(starts, ends), corpus.traits(ends - 1)))
    owners, rows, _ = tally_pairs(owners[rows >= 0], rows[rows >= 0])
    known = np.minimum(np.bincount(owners, minlength=len(groups)) / corpus.get("groups.size", groups), 1)
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (owners, rows)), (len(groups), len(names)))
    return Lists(corpus.get("groups.label", groups), known, matrix)


def _longest(corpus: Corpus) -> Ints:
    """One of each set of copies, in an order that depends on the text alone."""
    contents, groups, sizes, salts = join_segments(corpus.in_segments(_longest_in), corpus.bases["groups"])
    return np.asarray(groups[_best(contents, sizes, salts)])


def _longest_in(segment: Arrays) -> list[Ints]:
    sizes, layouts = segment["groups.size"].astype(np.int64), segment["groups.layout"]
    is_list = np.isin(layouts, _LAYOUTS) | ((layouts == Layout.MENU) & (sizes >= _SHORTEST_MENU))
    groups = np.flatnonzero(is_list & (sizes >= _SHORTEST) & (sizes <= _LONGEST))
    contents, salts = segment["groups.content"][groups], segment["passages.salt"][segment["groups.label"][groups]]
    return take_rows((contents, groups, sizes[groups], salts), _best(contents, sizes[groups], salts))


def _best(contents: Keys, sizes: Ints, salts: Keys) -> Ints:
    order = np.lexsort((salts, contents, -sizes))
    return np.asarray(order[run_starts(contents[order])][:_LISTS])
