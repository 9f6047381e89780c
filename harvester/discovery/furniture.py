"""Names that belong to a site rather than to its subject: menus, footers, and the headings that every page has."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Mask, distinct, pair_keys, sum_by
from harvester.index.corpus import Corpus
from harvester.model.document import Role
from harvester.sweep.candidates import Candidates

_MOSTLY = 0.75  # of a name's sampled mentions
_FEWEST_COPIES = 4
_WIDESPREAD = 0.02  # of the documents


def is_furniture(corpus: Corpus, names: Candidates) -> Mask:
    """Names that stand mostly in menus, in text that pages copy, or alone as a heading or link of many pages."""
    passages = corpus.passage_at(names.starts)
    roles, (first, last) = corpus.get("passages.role", passages), corpus.bounds(passages)

    def mostly(mentions: Mask) -> Mask:
        return np.asarray(sum_by(names.owners, mentions, len(names)) > _MOSTLY * names.counts)

    is_repeated = (names.documents >= _FEWEST_COPIES) & (names.counts >= _FEWEST_COPIES)
    is_widespread = is_repeated & (names.documents > _WIDESPREAD * corpus.size("documents"))
    is_alone = (last - first <= names.lengths[names.owners] + 1) & (roles != Role.QUERY)
    texts = distinct(pair_keys(names.owners, corpus.get("passages.content", passages).astype(np.int64)))
    is_copied = (texts.counts[texts.numbers] >= _FEWEST_COPIES) & ~is_alone & ~np.isin(roles, (Role.ITEM, Role.LINE))
    return mostly(roles == Role.MENU) | (is_widespread & mostly(is_alone)) | (is_repeated & mostly(is_copied))
