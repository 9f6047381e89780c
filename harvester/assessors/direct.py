"""Confidence from direct evidence alone, for corpora too small for statistics to mean anything."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, max_by, sum_by
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support

# How far each kind of source is believed: when its wording names the class, and when it holds members.
_TRUST = {
    "rule": (1.0, 0.9),
    "wider rule": (0.3, 0.7),
    "related label": (0.0, 0.45),
    "coordination": (0.0, 0.92),
    "list": (0.8, 0.95),
    "blocks": (0.6, 0.9),
    "menu": (0.3, 0.7),
    "wrapper": (0.0, 0.85),
    "template": (0.0, 0.8),
    "pattern": (0.0, 0.45),
    "query pattern": (0.0, 0.3),
    "title": (0.8, 0.0),
}
_TIGHT = ("list", "coordination")
_OTHER_KINDS = (0.2, 0.1)
_RESTATING = ("pattern", "query pattern", "related label", "wrapper", "blocks")  # these mostly find the same text again


def direct_confidence(inquiry: Inquiry, supports: Sequence[Support]) -> Floats:
    """The best source decides, and each further one removes a little of the remaining doubt."""
    names = len(inquiry.pool)
    best, more = np.zeros(names), np.zeros(names)
    # Wrappers and tag paths run across lists. Where one list holds the seeds, it is the better guide.
    listed = any(each.mass(inquiry.anchors).max(initial=0) > 1.5 for each in supports if each.findings.kind in _TIGHT)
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
        sure *= support.shares * support.innocence
        if listed and findings.kind in ("wrapper", "blocks"):
            sure *= np.where(inquiry.pool.hits[support.rows] > 0, 0.25, 1)
        best = np.maximum(best, max_by(support.rows, sure, names))
        if findings.kind not in _RESTATING:
            more += sum_by(support.rows, sure**2 * support.of_source(findings.weights), names)
    return np.asarray(np.clip(1 - (1 - best) * np.exp(-0.6 * np.maximum(more - best**2, 0)), 0.01, 0.99))
