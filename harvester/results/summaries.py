"""The patterns that did best in a harvest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, sorted_set
from harvester.model.harvest import Pattern
from harvester.state import Support

_PATTERNS = 12  # of each kind


def best_patterns(supports: Sequence[Support], confidence: Floats) -> list[Pattern]:
    """Those that found most members most cleanly. A rule's matches are taken together."""
    patterns: list[Pattern] = []
    for support in supports:
        if support.kind.display.summarised:
            right, sizes = support.mass(confidence), support.findings.sizes
            numbers = sorted_set(support.findings.found.patterns)
            totals: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
            for text, pattern in zip(support.findings.describe(numbers), numbers.tolist(), strict=True):
                totals[text] += right[pattern], sizes[pattern]
            best = sorted(totals, key=lambda text: (-(totals[text][0] ** 2) / (totals[text][1] + 2), text))[:_PATTERNS]
            patterns += [
                Pattern(support.kind.name, text, round(float(hits / max(size, hits)), 3), max(round(size), 1))
                for text in best
                for hits, size in [totals[text]]
                if hits >= 0.5
            ]
    return patterns
