"""Names that belong to a site rather than to its subject: menus, footers, and the headings that every page has."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Mask, distinct, mask_of, pair_keys, sum_by
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.index.variants import LOWER_CASE, count_variants
from harvester.model.document import Role
from harvester.sweep.candidates import Candidates
from harvester.text import traits as t
from harvester.text.phrases import has

_MOSTLY = 0.75  # of a name's sampled mentions
_FEWEST_COPIES = 4
_MANY_PAGES, _MUCH_OF_LARGE_SITE, _MOST_PAGES = 0.02, 0.3, 0.7  # shares of the documents
_LARGE_SITE = 100  # documents
_COMMON_WORD = 0.1  # the share of its hits that are in lower case


def is_furniture(corpus: Corpus, names: Candidates) -> Mask:
    """Names that stand mostly in menus or copied text, or alone on many pages as a heading or a field's label."""
    passages = corpus.passage_at(names.starts)
    roles, (first, last) = corpus.get("passages.role", passages), corpus.bounds(passages)

    def mostly(mentions: Mask) -> Mask:
        return np.asarray(sum_by(names.owners, mentions, len(names)) > _MOSTLY * names.counts)

    def repeated_on(share: float) -> Mask:
        is_repeated = np.minimum(names.documents, names.counts) >= _FEWEST_COPIES
        return np.asarray(is_repeated & (names.documents > share * corpus.size("documents")))

    is_alone = (last - first <= names.lengths[names.owners] + 1) & (roles != Role.QUERY)
    texts = distinct(pair_keys(names.owners, corpus.get("passages.content", passages).astype(np.int64)))
    is_copied = (texts.counts[texts.numbers] >= _FEWEST_COPIES) & ~is_alone & ~np.isin(roles, (Role.ITEM, Role.LINE))
    is_heading = is_alone & np.isin(roles, (Role.HEADING, Role.MENU))
    is_cell = is_alone & (roles == Role.CELL) & has(corpus.traits(names.starts), t.CAPITAL)
    return (
        mostly(roles == Role.MENU)
        | (repeated_on(0) & mostly(is_copied))
        | (repeated_on(_MOST_PAGES) & mostly(is_alone))
        | (repeated_on(_MUCH_OF_LARGE_SITE) & (names.documents > _LARGE_SITE) & mostly(is_alone))
        | (repeated_on(_MANY_PAGES) & mostly(is_heading))
        | _is_common_word(corpus, names, repeated_on(_MANY_PAGES) & mostly(is_cell | is_heading))
    )


def _is_common_word(corpus: Corpus, names: Candidates, among: Mask) -> Mask:
    """Tells a label such as "Born" from a name that many tables hold."""
    rows = np.flatnonzero(among)
    counts = Matches(corpus, corpus.phrases(names.starts[names.firsts[rows]], names.ends[names.firsts[rows]])).counts
    return mask_of(rows[count_variants(counts, LOWER_CASE) > _COMMON_WORD * counts.sum(axis=1)], len(names))
