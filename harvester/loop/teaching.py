"""Lets marks and negatives correct the ranker, for the names that resemble them.

The ranker's error is modelled as a Gaussian process over the pool. Names are alike if the same lists and patterns
found them, if they are used alike, or simply in being of one class, which lets a few marks move the cut.
"""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.assessors.ensemble import sigmoid
from harvester.loop.search import Search

# The variance, in log odds, that each kind of likeness explains.
_WHOLE_CLASS, _SOURCES, _SIGNATURES, _ALONE = 2.0, 5.0, 1.5, 0.5
_MOST_LESSONS = 400
_NEWTON_STEPS = 12


def taught_logits(search: Search, logits: Floats) -> Floats:
    marked = np.array(sorted({*search.accepted.values(), *search.rejected.values()}), np.int64)
    if not len(marked):
        return logits.copy()
    said = np.array([search.fixed[row] for row in marked.tolist()])
    surprising = np.argsort(-np.abs(said - sigmoid(logits[marked])), kind="stable")[:_MOST_LESSONS]
    marked, said = marked[surprising], said[surprising]
    likeness = (
        _WHOLE_CLASS + _SOURCES * source_likeness(search, marked) + _SIGNATURES * search.signature_likeness(marked)
    )
    return np.asarray(
        logits + likeness @ posterior_weights(likeness[marked] + _ALONE * np.eye(len(marked)), logits[marked], said)
    )


def posterior_weights(kernel: Floats, prior: Floats, labels: Floats) -> Floats:
    """The weights `a` for which `prior + kernel @ a` are the most probable log odds, by damped Newton steps."""
    weights = np.zeros(len(labels))
    for _ in range(_NEWTON_STEPS):
        probabilities = sigmoid(prior + kernel @ weights)
        curvature = np.maximum(probabilities * (1 - probabilities), 0.1)
        weights += np.linalg.solve(np.eye(len(labels)) + curvature[:, None] * kernel, labels - probabilities - weights)
    return weights


def source_likeness(search: Search, rows: Ints) -> Floats:
    """The cosine between every pooled name and each of these, over the sources that found them."""
    from scipy import sparse

    names = len(search.inquiry.pool)
    blocks = [
        sparse.csr_array(
            (each.shares * np.sqrt(each.strength + 0.02), (each.rows, each.sources)),
            shape=(names, len(each.findings.sizes)),
        )
        for each in search.supports
    ]
    matrix = sparse.hstack([sparse.csr_array((names, 1)), *blocks], format="csr")
    norms = np.sqrt(matrix.multiply(matrix).sum(axis=1)) + 1e-9
    return np.asarray((matrix @ matrix[rows].T).toarray() / norms[:, None] / norms[rows])
