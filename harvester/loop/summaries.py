"""The patterns and related classes that a harvest met."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from harvester.arrays import Floats, sorted_set, top
from harvester.inquiry.support import Support
from harvester.loop.search import Search
from harvester.model.harvest import Pattern, RelatedClass

_PATTERN_KINDS = ("rule", "wider rule", "pattern", "wrapper", "template", "query pattern", "shape")
_PATTERNS = 12  # of each kind
_SHOWN_MEMBERS = 8
_MEMBER, _NEAR_MISS = 0.4, 0.008


def best_patterns(supports: list[Support], confidence: Floats) -> list[Pattern]:
    """Those that found most members most cleanly. A rule's matches are taken together."""
    patterns: list[Pattern] = []
    for support in supports:
        if support.findings.kind in _PATTERN_KINDS:
            right, sizes = support.mass(confidence), support.findings.sizes
            sources = sorted_set(support.findings.found.sources)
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
    for support in search.supports:
        if support.findings.kind != "related label":
            continue
        right, judged = support.mass(confidence), support.mass(np.ones(len(confidence)))
        for source, label in enumerate(inquiry.related):
            declared = label in inquiry.subclasses
            if label.core in own or judged[source] < (0.5 if declared else 2):
                continue
            rows = support.rows[(support.sources == source) & (support.shares > 0.9)]
            inside, outside = np.zeros((2, len(confidence)))
            inside[rows] = confidence[rows] * (confidence[rows] >= _MEMBER)
            # A rival's members are shown by those that came nearest to being taken for ours.
            outside[rows] = confidence[rows] * (confidence[rows] < _MEMBER / 2) * (confidence[rows] > _NEAR_MISS)
            members, precision = int(np.count_nonzero(inside)), right[source] / judged[source]
            if precision >= 0.25 and not declared and members >= 0.5 * np.count_nonzero(confidence >= _MEMBER) > 0:
                labels.append(label.plural)
            elif precision >= 0.3 and members >= (1 if declared else 3):
                subclasses.append(RelatedClass(label.plural, _names(search, inside)))
            elif precision <= 0.15 and np.count_nonzero(outside) >= max(3, 2 * members):
                rivals.append(RelatedClass(label.plural, _names(search, outside)))
    return tuple(labels), subclasses, rivals


def _names(search: Search, weights: Floats) -> tuple[str, ...]:
    return tuple(search.inquiry.pool.names[row] for row in top(weights, _SHOWN_MEMBERS).tolist())
