"""Random samples of postings that are the same however the corpus is divided."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, order_by, rank_in_run, run_starts, take_rows
from harvester.index.corpus import Corpus
from harvester.index.postings import LEVEL_BITS, PRIORITY_BITS, priority
from harvester.text.phrases import shifted


class Found(NamedTuple):
    owners: Ints  # which of the things asked for, ascending
    rows: Ints


def draw(corpus: Corpus, owners: Ints, rows: Ints, levels: Ints, *, limit: int, via: str = "") -> Found:
    """Keep each owner's rows of lowest priority. Rows are positions, or have theirs in the column `via`.

    Postings are stored in no fixed order among equal priorities, so the priority at which the limit falls is left
    out whole, unless that would leave nothing.
    """
    count = int(owners.max(initial=0)) + 1
    # A whole priority takes several look-ups, so the levels that cannot be reached go first.
    held = np.bincount(owners << LEVEL_BITS | levels, minlength=count << LEVEL_BITS).reshape(count, -1).cumsum(axis=1)
    owners, rows = take_rows((owners, rows), levels <= (held <= limit).sum(axis=1).take(owners))
    positions = corpus.get(via, rows) if via else rows
    ids = corpus.stable_ids(positions)
    order = order_by(owners, ids)
    # Copies of a document have the same ids, and are told apart by their names.
    runs = run_starts(owners.take(order), ids.take(order))
    tied = np.flatnonzero(~(runs & shifted(runs, 1)))
    names = corpus.get("documents.name", corpus.document_at(positions.take(order[tied])))
    order[tied] = order[tied][order_by(runs[tied].cumsum(), names)]

    owners, priorities = owners.take(order), priority(ids.take(order))
    ranks = rank_in_run(owners)
    cut, last = np.full(count, 1 << PRIORITY_BITS), np.flatnonzero(ranks == limit)
    cut[owners[last]] = priorities[last]
    owners, order = take_rows((owners, order), (priorities < cut.take(owners)) | (ranks == 0))
    return Found(owners, rows.take(order))
