"""Names within names: a short form shares its long form's fate, and a fragment is explained away by the whole."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from harvester.arrays import Floats, Ints, max_by, spread, take_rows
from harvester.assessors.base import Assessor
from harvester.assessors.columns import BatchColumns
from harvester.index import Index
from harvester.state import Kind, State, Support
from harvester.state.pool import Batch
from harvester.text.tokens import span_keys


def _parts(batch: Batch) -> dict[str, Ints]:
    """Every beginning and ending of each name: its key, the name's row, and whether it is an ending."""
    words, starts, lengths = batch.words, batch.edges[:-1], np.diff(batch.edges)
    cuts, names = spread(np.ones_like(lengths), lengths - 1)
    keys = span_keys(words, starts[names], cuts), span_keys(words, starts[names] + cuts, lengths[names] - cuts)
    return {
        "key": np.concatenate(keys),
        "row": np.tile(names + batch.first, 2),
        "is_ending": np.repeat([0, 1], len(cuts)),
    }


class Nesting(Assessor):
    name = "nesting"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._parts = BatchColumns(_parts)

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        sides = product(("start", "end"), ("of_any", "of_member", "is_member", "is_mostly_this"))
        return ["nesting.longer_is_better", "nesting.shorter_is_better", *(f"nesting.{a}_{b}" for a, b in sides)]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        pool = state.pool
        hits = pool.hits if state.index.main is state.index.documents else pool.log_hits
        parts = self._parts.of(pool)
        short = pool.rows_of(parts["key"])
        short, long, is_ending = take_rows((short, parts["row"], parts["is_ending"]), short >= 0)
        share = np.sqrt(np.minimum(hits[long] / (hits[short] + 1), 1))
        belief = np.maximum(state.beliefs.confidence, state.beliefs.anchors)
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
