"""Whether a name occurs on pages that are about the same things as the members."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.assessors.base import Assessor
from harvester.state import Kind, State, Support


class ThemeFit(Assessor):
    name = "theme"

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        return ["theme", "theme.mean", "theme.best"]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        names = len(state.pool)
        if not state.member_pages or not state.beliefs.members.any():
            return {}
        owners, documents = state.pool.mention_column("documents")
        scores = state.member_pages.relevance_of(documents)
        mean = sum_by(owners, scores, names) / np.maximum(sum_by(owners, None, names), 1)
        best = max_by(owners, scores, names)
        return {
            "theme": mean / (mean + np.average(mean, weights=state.beliefs.members) + 1e-4),
            "theme.mean": np.sqrt(mean),
            "theme.best": best / (best + np.average(best, weights=state.beliefs.members) + 1e-4),
        }
