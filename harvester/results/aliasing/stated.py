"""The pairs of names that the text ties together: by a redirect, by "also known as", or as a name and its code."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from harvester.arrays import Ints, mask_of, tally_pairs
from harvester.coref import names as relate
from harvester.index.search import Matches, titled_documents
from harvester.results.aliasing.pairs import Link, Pair
from harvester.state.ranked import RankedNames
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.tokens import name_phrase, phrase_keys, span_keys, to_phrase

LONGEST_REDIRECT = 25  # tokens
_MARKER_HITS = 10_000  # of one phrase such as ", also known as"
_MEMBER = 0.5
_LEAD = 30  # tokens, within which a page gives its subject's other names
_CODE_MENTIONS, _LONGEST_CODE, _LONGEST_CODED = 24, 4, 4  # letters; tokens


def redirects(ranked: RankedNames, likely: list[int]) -> Iterator[Pair]:
    """A wiki also redirects small things to a neighbour's page, so a member in its own right needs more than that."""
    table, index = ranked.table, ranked.state.index
    corpus, rows, is_likely = index.documents, np.array(likely, np.int64), set(likely)
    owners, pages = titled_documents(corpus, table.keys[rows])
    page_of = dict(zip(rows[owners].tolist(), pages.tolist(), strict=True))
    short = corpus.get("documents.tokens", pages) < LONGEST_REDIRECT
    for row, page in zip(rows[owners[short]].tolist(), pages[short].tolist(), strict=True):
        target = name_phrase(corpus.about(page).get("redirect", "").partition("(")[0], index.language)
        if not target or (other := int(table.rows_of(phrase_keys([target]))[0])) not in is_likely or other == row:
            continue
        if (
            ranked.confidence[row] < _MEMBER
            or _are_spelled_alike(ranked, row, other)
            or (other in page_of and _is_introduced(ranked, row, page_of[other]))
        ):
            yield Pair(row, other, Link.REDIRECTED)


def _are_spelled_alike(ranked: RankedNames, one: int, other: int) -> bool:
    short, long = sorted((ranked.table.names[one], ranked.table.names[other]), key=len)
    tests = relate.is_spelling_variant, relate.is_abbreviation, relate.is_short_form
    return any(test(short, long, ranked.state.index.language) for test in tests)


def _is_introduced(ranked: RankedNames, row: int, page: int) -> bool:
    """Whether the page has the name before its first verb, as in "Mumbai, formerly Bombay, is"."""
    lead, phrase = ranked.state.index.documents.leads(np.array([page]), _LEAD), ranked.table.phrases[row]
    words = tuple(lead.words[: has(lead.traits, t.SINGULAR_VERB | t.BREAK).argmax()].tolist())
    return any(words[start : start + len(phrase)] == phrase for start in range(len(words)))


def declarations(ranked: RankedNames, likely: list[int]) -> Iterator[Pair]:
    index, rows = ranked.state.index, np.array(likely, np.int64)
    markers = [
        to_phrase(f"{opening} {marker}", index.language) for marker in index.language.alias_markers for opening in ",("
    ]
    matches = Matches(index.documents, markers)
    owners, starts = matches.sample(_MARKER_HITS)
    before, after = (
        _name_beside(ranked, rows, edges, side) for edges, side in ((starts, -1), (starts + matches.lengths[owners], 1))
    )
    for long, short in sorted(set(zip(before.tolist(), after.tolist(), strict=True))):
        if short >= 0 and long >= 0 and short != long:
            yield Pair(short, long, Link.DECLARED)


def _name_beside(ranked: RankedNames, rows: Ints, edges: Ints, side: int) -> Ints:
    """The row of the whole noun phrase that ends (-1) or begins (1) at each edge, or -1."""
    corpus, table = ranked.state.index.documents, ranked.table
    text = corpus.around(edges, edges, *((8, 0) if side < 0 else (0, 8)))
    starts, ends = noun_phrases(text.traits)
    owners = text.owners[starts]
    touching = text.positions[ends] == edges[owners] if side < 0 else text.positions[starts] <= edges[owners] + 1
    found = np.full(len(edges), -1)
    found[owners[touching]] = table.rows_of(span_keys(text.words, starts[touching], (ends - starts)[touching]))
    return np.where(np.isin(found, rows), found, -1)


def codes(ranked: RankedNames, believed: list[int]) -> Iterator[Pair]:
    """A few capitals one mark or cell away from a name whose letters they are, as in a table of codes."""
    table, corpus = ranked.table, ranked.state.index.documents
    shorts = np.array(
        [row for row in believed if table.names[row].isupper() and 1 < len(table.names[row]) <= _LONGEST_CODE], np.int64
    )
    owners, starts = Matches(corpus, [table.phrases[row] for row in shorts]).sample(
        _CODE_MENTIONS, table.variants[shorts]
    )
    first, last = corpus.extent(corpus.document_at(starts))
    sizes = np.arange(1, _LONGEST_CODED + 1)
    begins = starts[:, None] + np.append(-1 - sizes, np.full(len(sizes), 2))
    ends = begins + np.tile(sizes, 2)
    mentions, places = np.nonzero((begins >= first[:, None]) & (ends <= last[:, None]))
    longs = table.rows_of(corpus.span_keys(begins[mentions, places], ends[mentions, places]))
    listed = (longs >= 0) & mask_of(believed, len(table))[longs]
    for short, long, seen in np.transpose(tally_pairs(shorts[owners[mentions[listed]]], longs[listed])).tolist():
        if relate.abbreviates(table.names[short], table.names[long]):
            yield Pair(short, long, Link.INITIALS, seen)
