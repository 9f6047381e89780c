"""Whether a name occurs on pages that are about the same things as the members."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support


class ThemeFit:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        inquiry, names = self._inquiry, len(self._inquiry.pool)
        if not inquiry.theme or not inquiry.members.any():
            return {}
        owners, documents = inquiry.pool.mention_column("documents")
        scores = inquiry.theme.relevance_of(documents)
        mean = sum_by(owners, scores, names) / np.maximum(sum_by(owners, None, names), 1)
        best = max_by(owners, scores, names)
        return {
            "theme": mean / (mean + np.average(mean, weights=inquiry.members) + 1e-4),
            "theme.mean": np.sqrt(mean),
            "theme.best": best / (best + np.average(best, weights=inquiry.members) + 1e-4),
        }
