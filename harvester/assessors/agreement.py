"""How well the lists, rules, wrappers and templates that hold a name agree with the class."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats
from harvester.index.search import term_counts
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support

_GROUPS = ("coordination", "list", "blocks")
# Kinds whose sources are few or weak, and are measured briefly.
_MINOR = ("menu", "longer form", "shape", "related label", "wider rule")


class Agreement:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        pool = self._inquiry.pool
        columns: dict[str, Floats] = {}
        strength, kinds = np.zeros(len(pool)), np.zeros(len(pool))
        counts = term_counts(self._inquiry.index.documents, pool.keys)
        for support in supports:
            if not len(support.rows):
                continue
            kind = support.findings.kind
            columns |= {f"agreement.{kind}.{name}": values for name, values in self._measure(support).items()}
            own = support.total(support.strength * support.of_source(support.findings.weights))
            strength += own
            kinds += own / (own + 0.2)
            if kind in _GROUPS:
                # Of all the groups that hold the name, how many belong to the class?
                everywhere = counts.coordinated if kind == "coordination" else counts.listed - counts.coordinated
                copies = support.of_source(support.findings.copies)
                seen = np.maximum(everywhere, support.total(copies))
                columns[f"agreement.{kind}.purity"] = np.sqrt(support.total(support.precision * copies) / (seen + 0.5))
                columns[f"agreement.{kind}.reach"] = support.total((support.members > 0.5) * copies) / (seen + 0.5)
        return columns | {
            "agreement": strength / (strength + 1),
            "agreement.total": _squash(strength),
            "agreement.per_hit": np.sqrt(strength / (pool.hits + pool.log_hits + 2)),
            "agreement.kinds": kinds,
        }

    def _measure(self, support: Support) -> dict[str, Floats]:
        inquiry, findings = self._inquiry, support.findings
        weights = support.of_source(findings.weights)
        columns = {"sources": np.log1p(support.total(weights))}
        for name, values in (("prior", findings.priors), ("topic", findings.topics)):
            if np.any(values):
                said = support.of_source(values)
                columns[f"{name}_total"] = _squash(support.total(weights * said**2))
                columns[f"{name}_best"] = support.best(said)
                columns[f"{name}_agreed"] = support.best(said * np.sqrt(support.precision))
        if not support.members.any():
            return columns

        members, precision = support.members, support.precision
        judged = support.others(inquiry.assessed)
        columns |= {
            "total": _squash(support.total(weights * precision)),
            "clean_total": _squash(support.total(weights * precision**3)),
            "best": support.best(precision * members / (members + 1)),
            "best_judged": support.best(members / (judged + 2) * (judged > 0)),
            "mean": support.total(weights * precision) / (support.total(weights) + 0.5),
        }
        if findings.kind in _MINOR:
            return columns
        for name, belief in (("members", inquiry.members), ("anchors", inquiry.anchors)):
            others = members if belief is inquiry.members else support.others(belief)
            rest = np.maximum(belief.sum() - belief[support.rows], 0.5)
            overlap = others / np.sqrt(support.sizes * rest)
            # Each source votes by how closely it matches; a name that the best ones lack loses the vote.
            mass = support.mass(belief)
            closeness = mass**2 / np.maximum(findings.sizes, 1) / (1 + np.exp(6 - 4 * mass))
            votes = findings.each(findings.weights) * closeness**2
            columns |= {
                f"{name}_overlap": support.best(overlap),
                f"{name}_covered": support.best(others / rest),
                f"{name}_vote": support.total(votes[support.sources]) / (votes.sum() + 1e-9),
            }
            if name == "anchors":
                columns["anchors_total"] = _squash(support.total(weights * overlap**2))
                columns["anchors_pairs"] = np.log1p(support.total(weights * (others / rest > 0.6)))
                if np.any(findings.priors) or np.any(findings.topics):
                    named = votes * (findings.each(findings.priors) + findings.each(findings.topics)) ** 3
                    columns["named_vote"] = support.total(named[support.sources]) / (
                        named.sum() + 1e-3 * votes.sum() + 1e-9
                    )
        return columns


def _squash(totals: Floats) -> Floats:
    return np.asarray(np.log1p(10 * totals) / 3)
