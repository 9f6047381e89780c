"""Gaussian-process classification, by Laplace's approximation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats
from harvester.learning.odds import sigmoid

_NEWTON_STEPS = 12
_DAMPING, _LEAST_CURVATURE = 0.1, 0.03  # the least curvature that is assumed while fitting, and afterwards


def posterior_weights(kernel: Floats, prior: Floats, verdicts: Floats) -> Floats:
    """The weights `a` for which `prior + kernel @ a` are the most probable log odds, by damped Newton steps."""
    weights = np.zeros(len(verdicts))
    for _ in range(_NEWTON_STEPS):
        probabilities = sigmoid(prior + kernel @ weights)
        curvature = np.maximum(probabilities * (1 - probabilities), _DAMPING)
        weights += np.linalg.solve(
            np.eye(len(verdicts)) + curvature[:, None] * kernel, verdicts - probabilities - weights
        )
    return weights


class Posterior(NamedTuple):
    weights: Floats
    precision: Floats  # the inverse of the observations' covariance, noise included
    evidence: float  # the log probability of the verdicts under the kernel
    held_out: Floats  # each observation's log odds, given only the others


def fit_posterior(kernel: Floats, prior: Floats, verdicts: Floats) -> Posterior:
    weights = posterior_weights(kernel, prior, verdicts)
    log_odds = prior + kernel @ weights
    noise = observation_noise(sigmoid(log_odds))
    covariance = kernel + np.diag(noise)
    precision = np.linalg.inv(covariance)
    misfit = np.logaddexp(0, (1 - 2 * verdicts) * log_odds).sum() + weights @ kernel @ weights / 2
    complexity = (np.linalg.slogdet(covariance)[1] - np.log(noise).sum()) / 2
    held_out = log_odds + weights * (noise - 1 / precision.diagonal())
    return Posterior(weights, precision, float(-misfit - complexity), held_out)


def observation_noise(probabilities: Floats) -> Floats:
    """The variance, in log odds, with which one verdict measures them."""
    return np.asarray(1 / np.maximum(probabilities * (1 - probabilities), _LEAST_CURVATURE))
