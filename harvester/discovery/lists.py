"""The longest lists and columns of the corpus, with the names in each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, run_starts, spread, tally_pairs
from harvester.discovery.matrices import Matrix
from harvester.index.corpus import Corpus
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
    groups = np.arange(corpus.size("groups"))
    sizes = corpus.get("groups.size", groups).astype(np.int64)
    layouts = corpus.get("groups.layout", groups)
    is_list = np.isin(layouts, _LAYOUTS) | ((layouts == Layout.MENU) & (sizes >= _SHORTEST_MENU))
    usable = is_list & (sizes >= _SHORTEST) & (sizes <= _LONGEST)
    groups, sizes = groups[usable], sizes[usable]
    contents, captions = corpus.get("groups.content", groups), corpus.get("groups.label", groups)
    order = np.lexsort((corpus.get("passages.salt", captions), contents, -sizes))
    return np.asarray(groups[order[run_starts(contents[order])]][:_LISTS])
