"""Finds the sibling groups of a batch of documents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, zip_longest
from operator import is_

import numpy as np

from harvester.arrays import Ints, distinct, mask_of, mix, offsets_of, run_starts, spread
from harvester.index.schema import Arrays
from harvester.model.document import NO_PASSAGE, Document, Layout, Role, Siblings, Table
from harvester.text import traits as t
from harvester.text.cell_lists import split_cells
from harvester.text.coordination import find_coordinations
from harvester.text.folding import visible
from harvester.text.phrases import has
from harvester.text.readings import (
    EXACT,
    JOINED,
    NATURAL,
    Readings,
    combine,
    in_passages,
    leading_names,
    line_ends,
    spans,
    without_titles,
)
from harvester.text.tokens import name_keys, span_keys
from harvester.text.vocabulary import Tokens


def find_groups(documents: Sequence[Document], tokens: Tokens, passages: Arrays, firsts: Ints) -> Arrays:
    """The `groups` and `items` tables."""
    anchors = _anchors(documents, tokens, firsts)
    kinds = [
        _coordinations(tokens, passages),
        _blocks(documents, tokens, passages, firsts, anchors),
        _lone_names(tokens, passages, firsts, anchors),
    ]
    bases = offsets_of(np.array([len(sizes) for _, sizes, _, _ in kinds]))
    readings = combine(kind[0]._replace(owners=kind[0].owners + base) for kind, base in zip(kinds, bases, strict=False))
    sizes, layouts, labels = (np.concatenate([kind[column] for kind in kinds]) for column in (1, 2, 3))

    # Groups are stored in the order of the text, so that those of a page or passage can be found by bisection.
    firsts_found = np.flatnonzero(run_starts(readings.owners))
    used, counts = readings.owners[firsts_found], np.diff(firsts_found, append=len(readings.owners))
    order = np.argsort(readings.starts[firsts_found], kind="stable")
    used, counts = used[order], counts[order]
    items, _ = spread(firsts_found[order], counts)
    readings, first_items = readings.where(items), offsets_of(counts)[:-1]
    keys = span_keys(tokens.words, readings.starts, readings.lengths)
    passage = _passage_at(tokens, readings.starts[first_items])
    return {
        "groups.first": first_items,
        "groups.items": counts,
        "groups.size": sizes[used],
        "groups.layout": layouts[used],
        "groups.passage": passage,
        "groups.label": np.where(labels[used] == NO_PASSAGE, passages["passages.heading"][passage], labels[used]),
        "groups.content": np.add.reduceat(mix(keys), first_items) if len(keys) else keys,
        "items.start": readings.starts,
        "items.length": readings.lengths,
        "items.fit": readings.fits,
    }


_Groups = tuple[Readings, Ints, Ints, Ints]  # readings, then each group's size, layout and label


def _passage_at(tokens: Tokens, positions: Ints) -> Ints:
    return np.searchsorted(tokens.starts, positions, "right") - 1


def _coordinations(tokens: Tokens, passages: Arrays) -> _Groups:
    found = find_coordinations(tokens.traits)
    sizes = found.sizes
    in_menu = passages["passages.role"][_passage_at(tokens, found.list_starts)] == Role.MENU
    layouts = np.where(in_menu, Layout.MENU, Layout.COORDINATION)
    return found.readings(sizes > 1), sizes, layouts, np.full(len(sizes), NO_PASSAGE)


def _blocks(
    documents: Sequence[Document], tokens: Tokens, passages: Arrays, firsts: Ints, anchors: Readings
) -> _Groups:
    """Lists, columns, tag paths and rows of text."""
    found = [
        (siblings, first)
        for document, first in zip(documents, firsts.tolist(), strict=False)
        for siblings in chain(document.siblings, *map(_columns, document.tables))
    ]
    counts = np.array([len(siblings.members) for siblings, _ in found], np.int64)
    layouts = np.array([siblings.layout for siblings, _ in found], np.int64)
    labels = np.array([NO_PASSAGE if s.label == NO_PASSAGE else s.label + first for s, first in found], np.int64)
    members = np.fromiter(chain.from_iterable(siblings.members for siblings, _ in found), np.int64)
    members += np.repeat(np.array([first for _, first in found], np.int64), counts)
    groups = np.repeat(np.arange(len(found)), counts)
    # A value that a column repeats is one sibling.
    contents = passages["passages.content"][members].astype(np.uint64) << np.uint64(1)
    values = name_keys(contents, tokens.traits[tokens.starts[members + 1] - 2]).astype(np.int64)
    once = distinct(groups << 33 | values).firsts
    members, groups = members[once], groups[once]
    starts, ends = tokens.starts[members], tokens.starts[members + 1] - 1

    first_anchor = np.full(len(tokens.starts), -1)
    first_anchor[anchors.owners[::-1]] = np.arange(len(anchors.owners))[::-1]
    linked = np.flatnonzero((first_anchor[members] >= 0) & (passages["passages.role"][members] != Role.PROSE))
    lines = np.flatnonzero(layouts[groups] == Layout.LINES)
    blocks = np.flatnonzero(layouts[groups] != Layout.LINES)
    of_lines = tokens.traits, starts[lines], ends[lines]
    in_cells, added = _names_in_blocks(tokens, starts[blocks], ends[blocks], groups[blocks], layouts[groups[blocks]])
    readings = combine(
        [
            in_cells,
            anchors.where(first_anchor[members[linked]])._replace(owners=groups[linked]),
            in_passages(*of_lines, partial(line_ends, leading=True)).owned_by(groups[lines]),
            in_passages(*of_lines, partial(line_ends, leading=False)).owned_by(groups[lines] + len(found)),
        ]
    )
    sizes = np.bincount(np.append(groups, added), minlength=len(found))
    return readings, np.tile(sizes, 2), np.tile(layouts, 2), np.tile(labels, 2)


def _names_in_blocks(tokens: Tokens, starts: Ints, ends: Ints, groups: Ints, layouts: Ints) -> tuple[Readings, Ints]:
    """What each item or cell names, owned by its group; and the group of each further sibling listed in one."""
    listed = np.flatnonzero((layouts == Layout.COLUMN) | (layouts == Layout.LIST))
    in_table = layouts[listed] == Layout.COLUMN
    pieces = split_cells(tokens.traits, tokens.words, starts[listed], ends[listed], groups[listed], in_table)
    owners, single = groups[listed[pieces.cells]], ~mask_of(listed[pieces.cells], len(starts))
    whole = in_passages(tokens.traits, starts[single], ends[single], leading_names).owned_by(groups[single])
    parts = in_passages(tokens.traits, pieces.starts, pieces.ends, leading_names)
    # Beside "and", a piece may be half a name.
    right = np.flatnonzero(pieces.after_conjunction)
    unsure = mask_of(np.append(right - 1, right), len(owners))[parts.owners] & (parts.fits == EXACT)
    parts = parts._replace(fits=np.where(unsure, NATURAL, parts.fits)).owned_by(owners)
    joined = spans(owners[right], pieces.starts[right - 1], pieces.ends[right], JOINED)
    return without_titles(tokens.traits, combine([whole, parts, joined])), owners[~run_starts(pieces.cells)]


def _columns(table: Table) -> Iterator[Siblings]:
    body = table.rows[table.header_rows :]
    header = table.rows[table.header_rows - 1] if table.header_rows else []
    rows = list(map(_without_wide_cells, body))
    if sum(map(len, rows)) * 4 >= len(rows) * max(map(len, rows), default=0):
        columns = [list(chain.from_iterable(cells)) for cells in zip_longest(*rows, fillvalue=())]
    else:  # a few very wide rows would make the padded grid quadratic
        columns = [[] for _ in range(max(map(len, rows)))]
        for row in rows:
            for column, cell in zip(columns, row, strict=False):
                column.extend(cell)
    for number, members in enumerate(columns):
        if len(members) > 1:
            label = header[number][0] if number < len(header) and header[number] else table.caption
            yield Siblings(Layout.COLUMN, members, label)


def _without_wide_cells(row: list[list[int]]) -> list[list[int]]:
    """A cell that spans columns is a subheading or a remark, and belongs to none of them."""
    if not any(map(is_, row, row[1:])):
        return row
    wide = {id(cell) for cell, following in pairwise(row) if cell is following}
    return [[] if id(cell) in wide else cell for cell in row]


def title_names(tokens: Tokens, titles: Ints) -> Readings:
    """What these passages are titles of, owned by their place in `titles`."""
    named = in_passages(tokens.traits, tokens.starts[titles], tokens.starts[titles + 1] - 1, leading_names)
    return named.where(named.fits == EXACT)


def _lone_names(tokens: Tokens, passages: Arrays, firsts: Ints, anchors: Readings) -> _Groups:
    """Each document's title, and the anchors of its prose."""
    roles, document = passages["passages.role"], passages["passages.document"]
    titles = np.flatnonzero(roles == Role.TITLE)
    named = title_names(tokens, titles)
    in_prose = anchors.where(roles[anchors.owners] == Role.PROSE)
    readings = combine([named.owned_by(document[titles]), in_prose.owned_by(document)])
    count = len(firsts) - 1
    return readings, np.bincount(readings.owners, minlength=count), np.full(count, Layout.LONE), firsts[:-1]


def _anchors(documents: Sequence[Document], tokens: Tokens, firsts: Ints) -> Readings:
    """The tokens of each link, owned by its passage. Offsets count characters other than white space."""
    found: list[int] = []
    for document, first in zip(documents, firsts.tolist(), strict=False):
        current, text, cursor = NO_PASSAGE, "", 0
        for passage, anchor, _ in document.links:
            bare = anchor if anchor.isalnum() else "".join(visible(anchor).split())
            if passage != current:
                current, text, cursor = passage, document.passages[passage].text, 0
                text = bare if text == anchor else "".join(visible(text).split())
            if bare and (at := text.find(bare, cursor)) >= 0:
                found += first + passage, at, len(bare)
                cursor = at
    passages, offsets, widths = np.array(found, np.int64).reshape(-1, 3).T
    characters = offsets_of(np.fromiter(map(len, tokens.spellings), np.int64).take(tokens.forms))
    begins = characters[tokens.starts[passages]] + offsets
    starts = np.searchsorted(characters, begins, "right") - 1
    ends = np.minimum(np.searchsorted(characters, begins + widths), tokens.starts[passages + 1] - 1)
    whole_words = characters[starts] == begins
    for _ in range(2):
        starts += (ends - starts > 1) & has(tokens.traits[starts], t.ARTICLE | t.QUOTE)
        trailing = tokens.traits[ends - 1]
        ends -= (
            (ends - starts > 1)
            & has(trailing, t.QUOTE | t.SEPARATOR | t.DASH | t.FULL_STOP)
            & ~has(trailing, t.EXCLAMATION)
        )
    readings = spans(passages[whole_words], starts[whole_words], ends[whole_words], EXACT)
    inside, owners = spread(readings.starts, readings.lengths)
    wordy = np.bincount(owners, ~has(tokens.traits[inside], t.PUNCTUATION | t.NUMBER), len(readings.starts)) > 0
    return readings.where(wordy)
