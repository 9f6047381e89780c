"""The patterns and related classes that a harvest met."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from harvester.arrays import Floats, top
from harvester.inquiry.support import Support
from harvester.loop.search import Search
from harvester.model.harvest import Pattern, RelatedClass

_PATTERN_KINDS = ("rule", "wider rule", "pattern", "wrapper", "template", "query pattern", "shape")
_PATTERNS = 12  # of each kind
_SHOWN_MEMBERS = 8


def best_patterns(supports: list[Support], confidence: Floats) -> list[Pattern]:
    """Those that found most members most cleanly. A rule's matches are taken together."""
    patterns: list[Pattern] = []
    for support in supports:
        if support.findings.kind in _PATTERN_KINDS:
            right, sizes = support.mass(confidence), support.findings.sizes
            sources = np.unique(support.findings.found.sources)
            totals: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
            for text, source in zip(support.findings.describe(sources), sources.tolist(), strict=True):
                totals[text] += right[source], sizes[source]
            best = sorted(totals, key=lambda text: (-(totals[text][0] ** 2) / (totals[text][1] + 2), text))[:_PATTERNS]
            patterns += [
                Pattern(support.findings.kind, text, round(float(hits / max(size, hits)), 3), max(round(size), 1))
                for text in best
                for hits, size in [totals[text]]
                if hits >= 0.5
            ]
    return patterns


def related_classes(
    search: Search, confidence: Floats
) -> tuple[tuple[str, ...], list[RelatedClass], list[RelatedClass]]:
    """Other labels for the class, its subclasses and its rivals, told apart by how their members overlap with its."""
    labels: list[str] = []
    subclasses: list[RelatedClass] = []
    rivals: list[RelatedClass] = []
    inquiry = search.inquiry
    own = {label.core for label in inquiry.labels} | {(label.head,) for label in inquiry.labels}
    named = inquiry.named_by_user
    for support in search.supports:
        if support.findings.kind != "related label":
            continue
        right, judged = support.mass(confidence), support.mass(np.ones(len(confidence)))
        for source, label in enumerate(inquiry.related):
            declared = label in inquiry.subclasses
            if label.core in own or judged[source] < (0.5 if declared else 2):
                continue
            weights = np.zeros(len(confidence))
            weights[support.rows[support.sources == source]] = support.shares[support.sources == source]
            precision, coverage = right[source] / judged[source], right[source] / max(confidence.sum(), 1)
            if precision >= 0.4 and coverage >= 0.6 and not declared:
                labels.append(label.plural)
            elif precision >= 0.6 and (declared or (right[source] >= 2 and (named or coverage < 0.5))):
                subclasses.append(RelatedClass(label.plural, _names(search, weights * confidence * (confidence > 0.5))))
            elif precision <= 0.2:
                members = _names(search, weights * (confidence < 0.3) * (weights > 0.5) * np.log(inquiry.pool.hits + 2))
                rivals += [RelatedClass(label.plural, members)] if len(members) > 1 else []
    return tuple(labels), subclasses, rivals


def _names(search: Search, weights: Floats) -> tuple[str, ...]:
    return tuple(search.inquiry.pool.names[row] for row in top(weights, _SHOWN_MEMBERS).tolist())
