"""How well the lists, rules, wrappers and templates that hold a name agree with the class."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from harvester.arrays import Floats
from harvester.assessors.base import Assessor
from harvester.index.search import term_counts
from harvester.state import Family, Kind, State, Support

_HALF_KIND = 0.2  # the strength at which a kind counts as half present
_MOST_ANCHORS = 0.6  # the share of them that a pattern must hold to count as holding them together
_VOTING_MASS, _VOTING_SLOPE = 1.5, 4  # a pattern's vote fades below this weight of members


def _measures_of(kind: Kind) -> list[str]:
    measures = ["patterns", "total", "clean_total", "best", "best_judged", "mean"]
    measures += map("_".join, product(("prior", "relevance"), ("total", "best", "agreed")))
    if not kind.minor:
        measures += map("_".join, product(("members", "anchors"), ("overlap", "covered", "vote")))
        measures += ["anchors_total", "anchors_pairs", "named_vote"]
    return measures + (["purity", "reach"] if kind.family is Family.SIBLINGS else [])


class Agreement(Assessor):
    name = "agreement"

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        of_kinds = [f"agreement.{kind.name}.{measure}" for kind in kinds for measure in _measures_of(kind)]
        return ["agreement", "agreement.total", "agreement.per_hit", "agreement.kinds", *of_kinds]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        pool = state.pool
        columns: dict[str, Floats] = {}
        strength, kinds = np.zeros(len(pool)), np.zeros(len(pool))
        counts = term_counts(state.index.documents, pool.keys)
        for support in supports:
            if not len(support.rows):
                continue
            kind = support.kind
            columns |= {
                f"agreement.{kind.name}.{name}": values for name, values in self._measure(state, support).items()
            }
            own = support.total(support.strength * support.weights)
            strength += own
            kinds += own / (own + _HALF_KIND)
            if kind.family is Family.SIBLINGS:
                # Of all the groups that hold the name, how many belong to the class?
                everywhere = counts.coordinated if kind.in_prose else counts.listed - counts.coordinated
                copies = support.of_pattern(support.findings.copies)
                seen = np.maximum(everywhere, support.total(copies))
                columns[f"agreement.{kind.name}.purity"] = np.sqrt(
                    support.total(support.precision * copies) / (seen + 0.5)
                )
                columns[f"agreement.{kind.name}.reach"] = support.total((support.members > 0.5) * copies) / (seen + 0.5)
        return columns | {
            "agreement": strength / (strength + 1),
            "agreement.total": _squash(strength),
            "agreement.per_hit": np.sqrt(strength / (pool.hits + pool.log_hits + 2)),
            "agreement.kinds": kinds,
        }

    def _measure(self, state: State, support: Support) -> dict[str, Floats]:
        findings = support.findings
        weights = support.weights
        columns = {"patterns": np.log1p(support.total(weights))}
        for name, values in (("prior", findings.priors), ("relevance", findings.relevance)):
            if np.any(values):
                said = support.of_pattern(values)
                columns[f"{name}_total"] = _squash(support.total(weights * said**2))
                columns[f"{name}_best"] = support.best(said)
                columns[f"{name}_agreed"] = support.best(said * np.sqrt(support.precision))
        if not support.members.any():
            return columns

        members, precision = support.members, support.precision
        judged = support.others(state.beliefs.assessed)
        columns |= {
            "total": _squash(support.total(weights * precision)),
            "clean_total": _squash(support.total(weights * precision**3)),
            "best": support.best(precision * members / (members + 1)),
            "best_judged": support.best(members / (judged + 2) * (judged > 0)),
            "mean": support.total(weights * precision) / (support.total(weights) + 0.5),
        }
        if support.kind.minor:
            return columns
        for name, belief in (("members", state.beliefs.members), ("anchors", state.beliefs.anchors)):
            others = members if belief is state.beliefs.members else support.others(belief)
            rest = np.maximum(belief.sum() - belief[support.rows], 0.5)
            overlap = others / np.sqrt(support.sizes * rest)
            # Each pattern votes by how closely it matches; a name that the best ones lack loses the vote.
            mass = support.mass(belief)
            closeness = mass**2 / np.maximum(findings.sizes, 1) / (1 + np.exp(_VOTING_SLOPE * (_VOTING_MASS - mass)))
            votes = findings.each(findings.weights) * closeness**2
            columns |= {
                f"{name}_overlap": support.best(overlap),
                f"{name}_covered": support.best(others / rest),
                f"{name}_vote": support.total(votes[support.patterns]) / (votes.sum() + 1e-9),
            }
            if name == "anchors":
                columns["anchors_total"] = _squash(support.total(weights * overlap**2))
                columns["anchors_pairs"] = np.log1p(support.total(weights * (others / rest > _MOST_ANCHORS)))
                if np.any(findings.priors) or np.any(findings.relevance):
                    named = votes * (findings.each(findings.priors) + findings.each(findings.relevance)) ** 3
                    columns["named_vote"] = support.total(named[support.patterns]) / (
                        named.sum() + 1e-3 * votes.sum() + 1e-9
                    )
        return columns


def _squash(totals: Floats) -> Floats:
    return np.asarray(np.log1p(10 * totals) / 3)
