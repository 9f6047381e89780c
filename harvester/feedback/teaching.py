"""The rows whose marks would teach most: those that settle the most doubt about other rows near the cut."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from harvester.feedback.beliefs import Beliefs, draw_evenly
from harvester.learning import logit
from harvester.learning.gaussian import observation_noise

_COUNT, _CONSIDERED = 40, 250
_NEAR = 0.7  # log odds from the cut
_OWN_WORTH = 25  # of mending the marked row itself, against one unit of variance in another


def teaching_rows(beliefs: Beliefs, skipped: Collection[int]) -> list[int]:
    """Best first. Each is chosen as if those before it had been answered, so they differ from one another."""
    chances, threshold = beliefs.probabilities, beliefs.threshold
    nearness = (np.exp(-(((logit(chances) - logit(threshold)) / _NEAR) ** 2) / 2) + 1e-9) * beliefs.is_open
    nearness[list(skipped)] = 0
    if not nearness.any():
        return []
    rows, draws = np.unique(draw_evenly(nearness, _CONSIDERED), return_counts=True)
    stands_for, chances = draws * nearness.sum() / _CONSIDERED, chances[rows]
    own_loss = 2 * np.where(chances >= threshold, (1 - chances) * threshold, chances * (1 - threshold))
    covariance, noise = beliefs.covariance(rows), observation_noise(chances)
    chosen: list[int] = []
    for _ in range(min(_COUNT, len(rows))):
        spread = covariance.diagonal() + noise
        worth = stands_for @ covariance**2 / spread + _OWN_WORTH * own_loss
        worth[chosen] = -1
        chosen.append(best := int(worth.argmax()))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / spread[best]
    return list(rows[chosen].tolist())
