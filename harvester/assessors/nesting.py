"""Names within names: a short form shares its long form's fate, and a fragment is explained away by the whole."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, max_by, spread, take_rows
from harvester.inquiry.columns import IntakeColumns
from harvester.inquiry.pool import Intake
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.text.tokens import span_keys


def _parts(intake: Intake) -> dict[str, Ints]:
    """Every beginning and ending of each name: its key, the name's row, and whether it is an ending."""
    words, starts, lengths = intake.words, intake.edges[:-1], np.diff(intake.edges)
    cuts, names = spread(np.ones_like(lengths), lengths - 1)
    keys = span_keys(words, starts[names], cuts), span_keys(words, starts[names] + cuts, lengths[names] - cuts)
    return {
        "key": np.concatenate(keys),
        "row": np.tile(names + intake.first, 2),
        "is_ending": np.repeat([0, 1], len(cuts)),
    }


class Nesting:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._parts = IntakeColumns(inquiry.pool, _parts)

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        inquiry, pool = self._inquiry, self._inquiry.pool
        hits = pool.hits if inquiry.index.main is inquiry.index.documents else pool.log_hits
        parts = self._parts.columns()
        short = pool.rows_of(parts["key"])
        short, long, is_ending = take_rows((short, parts["row"], parts["is_ending"]), short >= 0)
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
