"""Confidence from direct evidence alone, for corpora too small for statistics to mean anything."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.index.variants import LOWER_CASE
from harvester.inquiry.outlines import outline_fit
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.text.tokens import phrase_keys

# How far each kind of source is believed: when its wording names the class, and when it holds members.
_TRUST = {
    "rule": (1.0, 0.9),
    "wider rule": (0.3, 0.7),
    "related label": (0.9, 0.3),
    "coordination": (0.0, 0.92),
    "list": (0.8, 0.95),
    "blocks": (0.6, 0.9),
    "menu": (0.3, 0.7),
    "wrapper": (0.0, 0.85),
    "template": (0.0, 0.39),
    "pattern": (0.0, 0.35),
    "query pattern": (0.0, 0.3),
    "title": (0.5, 0.0),
}
_TIGHT = ("list", "coordination")
_OTHER_KINDS = (0.2, 0.1)
_RESTATING = ("pattern", "query pattern", "related label", "wrapper", "blocks")  # these mostly find the same text again


def direct_confidence(inquiry: Inquiry, supports: Sequence[Support]) -> Floats:
    """The best source decides, and each further one removes a little of the remaining doubt."""
    names = len(inquiry.pool)
    best, more, first = np.zeros((3, names))
    # Wrappers and tag paths run across lists. Where one list holds the seeds, it is the better guide.
    tight = [each for each in supports if each.findings.kind in _TIGHT]
    listed = any(
        each.mass(inquiry.anchors).max(initial=0) > 1.5 or np.max(each.findings.priors, initial=0) > 0.9
        for each in tight
    )
    for support in supports:
        findings = support.findings
        named, agreed = _TRUST.get(findings.kind, _OTHER_KINDS)
        anchors = support.others(np.minimum(inquiry.anchors * 1.3, 1))
        # Two seeds in one source are no accident. Beyond that, what counts is how much of it is known to belong.
        by_anchors = np.clip(anchors - 1, 0, 1) * (0.75 + 0.25 * np.minimum(anchors / 3, 1))
        if findings.kind not in (*_TIGHT, "rule"):
            by_anchors *= np.minimum(12 * anchors / support.sizes, 1)
        by_members = (
            np.minimum(support.members / np.maximum(support.sizes - 1, 1), 1) ** 0.5
            * support.members
            / (support.members + 0.9)
        )
        sure = np.maximum(named * support.of_source(findings.priors), agreed * np.maximum(by_anchors, by_members))
        sure *= np.where(support.shares < 1, support.shares / 3, 1) * support.innocence  # only the best reading counts
        if findings.kind in ("coordination", "pattern", "rule"):
            sure *= np.minimum(
                2 * outline_fit(inquiry, findings.corpus, support.found.starts, support.found.lengths) ** 0.5, 1
            )
        if listed and findings.kind in ("wrapper", "blocks"):
            sure *= np.where(inquiry.pool.hits[support.rows] > 0, 0.25, 1)
        best = np.maximum(best, max_by(support.rows, sure, names))
        if findings.kind not in _RESTATING:
            # Each template is a different question, so a second one says more than a second list does.
            gains = (4 if findings.kind == "template" else 1) * sure**2 * support.of_source(findings.weights)
            more += sum_by(support.rows, gains, names)
            first = np.maximum(first, max_by(support.rows, gains, names))
    # Where the members are proper names, a subclass is not one of them.
    pool = inquiry.pool
    if inquiry.subclasses and 2 * best[pool.variants & LOWER_CASE == 0].sum() > best.sum():
        rows = pool.rows_of(phrase_keys([label.core for label in inquiry.subclasses]))
        best[rows[rows >= 0]] *= 0.2
        more[rows[rows >= 0]] = 0
    return np.asarray(np.clip(1 - (1 - best) * np.exp(-0.6 * np.maximum(more - first, 0)), 0.01, 0.99))
