"""Names within names: a short form shares its long form's fate, and a fragment is explained away by the whole."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, max_by
from harvester.inquiry.pool import Pool
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support


def nested_pairs(pool: Pool) -> tuple[Ints, Ints, Ints]:
    """Each name that begins or ends a longer one: its row, the longer one's, and whether it is the ending."""
    rows = {phrase: row for row, phrase in enumerate(pool.phrases)}
    pairs = [
        (rows[part], row, is_ending)
        for row, phrase in enumerate(pool.phrases)
        for cut in range(1, len(phrase))
        for is_ending, part in enumerate((phrase[:cut], phrase[cut:]))
        if part in rows
    ]
    short, long, is_ending = np.array(pairs, np.int64).reshape(-1, 3).T
    return short, long, is_ending


class Nesting:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        inquiry, pool = self._inquiry, self._inquiry.pool
        hits = pool.hits if inquiry.index.main is inquiry.index.documents else pool.log_hits
        short, long, is_ending = nested_pairs(pool)
        share = np.sqrt(np.minimum(hits[long] / (hits[short] + 1), 1))
        belief = np.maximum(inquiry.confidence, inquiry.anchors)
        support = sum((each.total(each.strength) for each in supports), np.full(len(pool), 0.1))
        odds = np.log(support[long] / support[short])
        columns = {
            "nesting.longer_is_better": max_by(short, odds + 1, len(pool)) / 3,
            "nesting.shorter_is_better": max_by(long, 1 - odds, len(pool)) / 3,
        }
        for side, chosen in (("start", is_ending == 0), ("end", is_ending == 1)):
            inner, outer, part = short[chosen], long[chosen], share[chosen]
            columns |= {
                f"nesting.{side}_of_any": max_by(inner, part, len(pool)),
                f"nesting.{side}_of_member": max_by(inner, part * belief[outer], len(pool)),
                f"nesting.{side}_is_member": max_by(outer, belief[inner], len(pool)),
                f"nesting.{side}_is_mostly_this": max_by(outer, part * belief[inner], len(pool)),
            }
        return columns
