"""Fits log-linear weights by L-BFGS, with a penalty on their squares. The matrix of signals may be sparse."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, max_by, sum_by
from harvester.learning.odds import sigmoid

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_STEPS = 200


class Linear(NamedTuple):
    weights: Floats
    intercepts: Floats  # one for each group


def fit_logistic(
    matrix: Floats | csr_array,
    labels: Floats,
    *,
    penalty: float | Floats,
    weights: Floats | None = None,
    groups: Ints | None = None,
    offsets: Floats | float = 0.0,
    most_steps: int = _MOST_STEPS,
) -> Linear:
    """Logistic regression, with a free intercept for each numbered group of rows. `offsets` are prior log odds."""
    shares = np.ones(len(labels)) if weights is None else weights

    def loss(scores: Floats) -> tuple[float, Floats]:
        logits = scores + offsets
        return float(shares @ (np.logaddexp(0, logits) - labels * logits)), shares * (sigmoid(logits) - labels)

    return _fit(matrix, np.zeros(len(labels), np.int64) if groups is None else groups, loss, penalty, most_steps)


def fit_choices(
    matrix: Floats | csr_array,
    owners: Ints,
    right: Mask,
    *,
    penalty: float | Floats,
    weights: Floats | float = 1.0,
    may_abstain: bool = False,
    offsets: Floats | float = 0.0,
    most_steps: int = _MOST_STEPS,
) -> Floats:
    """Weights under which each owner, choosing among its rows by softmax, is likeliest to choose a right one.

    `weights` has one for each owner, and `offsets` are the rows' prior scores.
    """

    def loss(scores: Floats) -> tuple[float, Floats]:
        return choice_loss(scores + offsets, owners, right, may_abstain, weights)

    return _fit(matrix, None, loss, penalty, most_steps).weights


def choice_chances(scores: Floats, owners: Ints) -> Floats:
    """That each row is its owner's choice, where to abstain scores zero."""
    return _softmax(scores, owners, np.ones(owners.max() + 1, bool))[1]


def choice_loss(
    scores: Floats, owners: Ints, right: Mask, may_abstain: bool = False, weights: Floats | float = 1.0
) -> tuple[float, Floats]:
    """The negative log likelihood that each owner chooses any right row, and its slope at each score.

    To abstain scores zero, and is right for an owner with no right row. Without it such an owner counts for nothing.
    """
    has_right = np.bincount(owners, right) > 0
    every, shares = _softmax(scores, owners, ~has_right | may_abstain)
    good, good_shares = _softmax(np.where(right, scores, -np.inf), owners, ~has_right)
    counted = (has_right | may_abstain) * weights
    return float((every - good) @ counted), (shares - good_shares) * counted[owners]


def _softmax(scores: Floats, owners: Ints, with_zero: Mask) -> tuple[Floats, Floats]:
    """Each owner's log of summed odds, and each row's share. Some owners have one more row, which scores zero."""
    zeros = np.where(with_zero, 0, -np.inf)
    highest = np.maximum(max_by(owners, scores, len(zeros), -np.inf), zeros)
    odds = np.exp(scores - highest[owners])
    totals = sum_by(owners, odds, len(zeros)) + np.exp(zeros - highest)
    return highest + np.log(totals), odds / totals[owners]


def _fit(
    matrix: Floats | csr_array,
    groups: Ints | None,
    loss: Callable[[Floats], tuple[float, Floats]],
    penalty: float | Floats,
    most_steps: int,
) -> Linear:
    from scipy.optimize import minimize

    width = matrix.shape[1]
    precision = np.result_type(matrix.dtype, np.float32)  # a wider vector would have the whole matrix converted

    def objective(values: Floats) -> tuple[float, Floats]:
        weights, intercepts = values[:width], values[width:]
        scores = (matrix @ weights.astype(precision)).astype(np.float64)
        value, slope = loss(scores if groups is None else scores + intercepts[groups])
        slopes = [matrix.T @ slope.astype(precision) + 2 * penalty * weights]
        slopes += [] if groups is None else [np.bincount(groups, slope)]
        return value + float((penalty * weights) @ weights), np.concatenate(slopes)

    start = np.zeros(width + (0 if groups is None else int(groups.max()) + 1))
    fitted = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": most_steps}).x
    return Linear(fitted[:width], fitted[width:])
