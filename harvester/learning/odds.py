"""Between probabilities and log odds."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats

_LEAST_PROBABILITY = 1e-6  # keeps the log odds of a certainty finite


def sigmoid(logits: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def logit(probabilities: Floats | float) -> Floats:
    clipped = np.clip(probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(clipped / (1 - clipped)))
