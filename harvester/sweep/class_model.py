"""Fits a class on each view, and turns the fits into signals that mean the same for every class."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, pick, sorted_set, top
from harvester.assessors.pmi import pmi_signals
from harvester.learning import logit
from harvester.sweep.core import Core
from harvester.sweep.judgement import Judgement
from harvester.sweep.label import label_signals
from harvester.sweep.profiles import Profiles
from harvester.sweep.tagger import tagger_signals
from harvester.sweep.weights import SHARPNESS

# The readings of a class that each view is fitted to. Dense views add a discriminant for the last.
FITS = ("anchors", "leaders", "labelled", "typed", "contrast", "members", "discriminant")
_MEMBERS = FITS.index("members")
_ANCHORS, _LEADERS, _LABELLED, _FEWEST_MEMBERS = 6, 40, 300, 60
_TYPED, _TERMHOOD_POWER, _SUITED_SPREAD = 100, 2, 2
_GUESSED, _SUREST_GUESS, _MODIFIED_SHARE = 40, 0.8, 0.3  # members that the typer supplies at most
_TRUSTED_FIT, _FEWEST_RECOGNISED = (0.3, 0.53), 15
PROPER_CLASS = 0.8  # the share of its names that have a capital
_DESCRIPTION = 0.1  # what is left of its weight as an example
_LEAST_MEMBER = 0.03
_SHARPNESS = 1.5  # the power of a name's probability that is its weight as an example
_RIVALS_PER_MEMBER = 8
_REJECTED_WEIGHT = 10.0  # against 1 for a sure name that came close
_UNPOOLED = -8.0  # the log odds of a name that the bootstrap never assessed
_BOOTSTRAP_SCORES = ("agreement", "topicality", "theme", "text signature", "walk", "redundancy", "termness")
# What counts for a name where the members have it too, and against it where they do not.
_SHARED_TRAITS = (
    *("name.confidence", "name.peak", "name.hits", "form.capital", "form.length"),
    *("form.kind_0", "form.kind_1", "form.kind_2", "form.kind_3"),
    *("label.kind", "label.name", "label.better_fit", "label.lead", "label.head_last", "label.head_nearby"),
)
_GATES = (
    *("seeded", "named", "label.trust", "bootstrap.sureness", "lexicon", "typed.agreement"),
    *("fit.anchors", "fit.typed", "fit.members", "label.lead", "label.head_last", "type.cohesion", "name.confidence"),
)
_FIT_LEVELS, _LEAD_LEVELS = (0.3, 0.5), (0.15, 0.3)


class Signals(NamedTuple):
    rows: Ints  # the candidates that are worth judging
    of_names: dict[str, Floats]  # an entry for each of those
    of_class: dict[str, float]


class ClassModel:
    """One class over some candidates."""

    def __init__(self, core: Core, profiles: Profiles) -> None:
        self.core, self.profiles = core, profiles
        rows = profiles.names.rows_of(core.keys)
        self.pooled = rows[rows >= 0]
        self.pool_rows = np.full(len(profiles.names), -1)
        self.pool_rows[self.pooled] = np.flatnonzero(rows >= 0)
        self.accepted, self.rejected = (rows[said & (rows >= 0)] for said in (core.accepted, core.rejected))
        self._fixed = profiles.signals | label_signals(core, profiles)
        self.ends_in_label = self._fixed["label.head_last"]
        # The names that the class's name suits best are examples too, and owe nothing to the bootstrap.
        suited = self._fixed["label.lead"] * SHARPNESS + _TERMHOOD_POWER * np.log(profiles.weights)
        self._suited = np.exp((suited - suited.max()) / _SUITED_SPREAD) * bool(core.label)
        self.is_description = self._descriptions()
        self._suited *= (1 - self._fixed["label.itself"].clip(0, 1)) * ~self.is_description
        self._typed = top(self._suited, _TYPED)
        self._typed_shares = self._suited[self._typed] / self._suited[self._typed].sum()
        self._typed_fit = float(self._fixed["label.fit"][self._typed] @ self._typed_shares)
        self._beside_label = profiles.names.rows_of(core.discriminators.keys)

    def _descriptions(self) -> Mask:
        """Where the names that suit a class are proper ones, "Danish painter" describes a member and is none."""
        capital, has_label = self._fixed["form.last_capital"], self.ends_in_label > 0
        others = top(self._suited * ~has_label, _TYPED)
        is_proper = self._suited[others] @ capital[others] > PROPER_CLASS * self._suited[others].sum()
        is_usual = has_label[self.accepted].any()
        return np.asarray((is_proper and not is_usual) & has_label & (capital < 0.5))

    def first_judgement(self) -> Judgement:
        """The bootstrap's. Where that had no seeds and found little, the names that suit the class's name fill in."""
        core, beliefs = self.core, np.zeros(len(self.profiles.names))
        beliefs[self.pooled] = core.confidence[self.pool_rows[self.pooled]]
        if len(self.accepted) or not len(self._typed):
            return Judgement(self.pooled, logit(beliefs[self.pooled]))
        guessed = _GUESSED * (1 - core.sureness) * np.interp(self._typed_fit, _TRUSTED_FIT, (0, 1))
        guesses = self._typed_shares * guessed * (_MODIFIED_SHARE if core.modifiers else 1)
        beliefs[self._typed] = np.maximum(beliefs[self._typed], np.minimum(guesses, _SUREST_GUESS))
        rows = sorted_set(self.pooled, self._typed)
        return Judgement(rows, logit(beliefs[rows]))

    @property
    def is_recognised(self) -> bool:
        """Whether the typer knows the class's name, and finds many names that it suits. It cannot check a modifier."""
        leading = self.profiles.background @ (self._fixed["label.lead"] > _LEAD_LEVELS[-1])
        return bool(not self.core.modifiers and self._typed_fit >= _TRUSTED_FIT[-1] and leading >= _FEWEST_RECOGNISED)

    def beliefs(self, judgement: Judgement) -> Floats:
        beliefs = judgement.probabilities(len(self.profiles.names))
        beliefs[self.accepted], beliefs[self.rejected] = 1, 0
        return beliefs

    def signals(self, earlier: Judgement, count: int, *, tags: bool = False) -> Signals:
        """Of about `count` promising candidates, and the pool."""
        profiles, beliefs = self.profiles, self.beliefs(earlier)
        beliefs[self.is_description] *= _DESCRIPTION
        order = top(beliefs, len(beliefs))
        examples, weights = self._examples(beliefs, order)
        fits = {name: profiles.standardised(view.scores(examples, weights)) for name, view in profiles.views.items()}
        rows = self._worth_judging(order, fits, count)

        of_names = {name: values.take(rows) for name, values in self._fixed.items()}
        of_class: dict[str, float] = {}
        anchors, members = weights[:, 0], weights[:, _MEMBERS]
        for view, fit in fits.items():
            of_names |= {f"{view}.{name}": column for name, column in zip(FITS, fit[rows].T, strict=False)}
            of_class[f"{view}.cohesion"] = members @ fit[examples, -1]
            of_class[f"{view}.anchors_held"] = anchors @ fit[examples, -1]
        for name in _SHARED_TRAITS:
            usual = profiles.background @ self._fixed[name] / profiles.background.sum()
            of_class[name] = members @ self._fixed[name].take(examples) - usual
            of_names[f"shared.{name}"] = (of_names[name] - usual) * of_class[name]
        of_names |= {f"link.{name}": np.sqrt(matrix[rows] @ beliefs) for name, matrix in profiles.links.items()}
        of_names |= profiles.edges.signals(examples, beliefs[examples], rows)
        of_names["signature"] = 1 - profiles.sparse["contexts"].divergence(examples, members, rows)
        of_names |= tagger_signals(profiles, beliefs, rows) if tags else {}
        of_class |= self._of_label(examples, weights, fits)
        # Whether to believe the seeds, the class's name or the bootstrap depends on the class.
        of_names |= {f"class.{name}": np.broadcast_to(np.float32(of_class[name]), len(rows)) for name in _GATES}
        return Signals(rows, of_names | self._pmi(rows, beliefs) | self._from_bootstrap(rows), of_class)

    def _of_label(self, examples: Ints, weights: Floats, fits: dict[str, Floats]) -> dict[str, float]:
        """What was given, and how well the class's name suits each reading of the class."""
        core, fit, background = self.core, self._fixed["label.fit"], self.profiles.background
        lead = self._fixed["label.lead"]
        suits = dict(zip(FITS, fit[examples] @ weights, strict=False))
        return {
            "seeded": len(self.accepted) > 0,
            "named": core.named_by_user,
            "label.trust": core.label_trust,
            "bootstrap.sureness": core.sureness,
            "lexicon": np.log1p(background.sum()),
            **{f"fit.{reading}": suits[reading] for reading in ("anchors", "leaders", "typed", "members")},
            "fit.as_members": np.log1p(background @ (fit > suits["members"])),
            **{f"fit.above_{level}": np.log1p(background @ (fit > level)) for level in _FIT_LEVELS},
            **{f"lead.above_{level}": np.log1p(background @ (lead > level)) for level in _LEAD_LEVELS},
            "lead.anchors": lead[examples] @ weights[:, 0],
            "typed.agreement": weights[:, _MEMBERS] @ fits["type"][examples, FITS.index("typed")],
        }

    def _examples(self, beliefs: Floats, order: Ints) -> tuple[Ints, Floats]:
        """Some rows, and their weights in each of the `FITS`."""
        members = order[: max(_FEWEST_MEMBERS, np.count_nonzero(beliefs > _LEAST_MEMBER))]
        near = self._fixed["label.head_left"] + self._fixed["label.head_right"] + self._fixed["label.head_nearby"] / 2
        near *= self.profiles.weights * np.sqrt(beliefs + _LEAST_MEMBER)
        labelled = top(near, _LABELLED)
        # Names that come close and are turned down stand for the rival classes, and so do those that the user rejected.
        rivals = np.append(order[: int(_RIVALS_PER_MEMBER * beliefs.sum())], self.rejected)
        rows = sorted_set(members, labelled, self._typed, rivals)

        def shares(chosen: Ints, weights: Floats) -> Floats:
            column = np.zeros(len(rows), np.float32)
            column[np.searchsorted(rows, chosen)] = weights[chosen]
            return np.asarray(column / (column.sum() + 1e-12))

        opposed = self.profiles.weights.copy()
        opposed[self.rejected] = _REJECTED_WEIGHT
        columns = [
            shares(self.accepted if len(self.accepted) else order[:_ANCHORS], beliefs),
            shares(order[:_LEADERS], beliefs),
            shares(labelled, near),
            shares(self._typed, self._suited),
            shares(members, beliefs**2) - shares(rivals, opposed),
            shares(members, beliefs**_SHARPNESS),
        ]
        return rows, np.column_stack(columns)

    def _worth_judging(self, order: Ints, fits: dict[str, Floats], count: int) -> Ints:
        promise = np.log(self.profiles.weights) + self._fixed["label.name"] / 2
        promise += sum(fit[:, _MEMBERS] for fit in fits.values()) / 2
        suited = top(self._suited, count // 3)
        return sorted_set(self.pooled, suited, order[: count // 2], top(promise - promise.min() + 1, count))

    def _pmi(self, rows: Ints, beliefs: Floats) -> dict[str, Floats]:
        places = np.full(len(beliefs) + 1, -1)
        places[rows] = np.arange(len(rows))
        hits = self.profiles.names.hits[rows].astype(float)
        return pmi_signals(self.core.discriminators, places[self._beside_label], hits, beliefs[rows])

    def _from_bootstrap(self, rows: Ints) -> dict[str, Floats]:
        core, at = self.core, self.pool_rows[rows]
        odds = np.nan_to_num(core.log_odds, nan=_UNPOOLED).clip(_UNPOOLED, -_UNPOOLED)
        ranks = np.argsort(np.argsort(-odds, kind="stable")) + 1
        return {
            "bootstrap.pooled": at >= 0,
            "bootstrap.odds": pick(odds - _UNPOOLED, at),
            "bootstrap.confidence": pick(core.confidence, at),
            "bootstrap.rank": pick(np.log((len(ranks) + 1) / ranks), at),
            "bootstrap.sure_odds": pick((odds - _UNPOOLED) * core.sureness, at),
            **{f"bootstrap.{name}": pick(core.score(name), at) for name in _BOOTSTRAP_SCORES},
        }
