"""Grows a class in steps. Each learns it from more of its members than the last, and judges the candidates again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from harvester.index.lexicon.table import Lexicon
from harvester.learning import Network
from harvester.ranking.calibration import in_order
from harvester.sweep.candidates import Candidates
from harvester.sweep.class_model import ClassModel, Signals
from harvester.sweep.core import Core
from harvester.sweep.extent import CUTS, Ranking
from harvester.sweep.judgement import Judgement
from harvester.sweep.profiles import Profiles
from harvester.sweep.shortlist import first_candidates, wider_candidates
from harvester.sweep.weights import Weights


class Step(NamedTuple):
    name: str
    examples: float  # how many members it learns from, at most; a class that grows slowly drifts less
    judged_per_member: int = 5
    say: int = 1  # in the final order


# Only the first steps say how large the class is. Later ones have learned from their own guesses, and agree with them.
SIZING_STEPS = (Step("core", inf), Step("small", 50))
LATER_STEPS = (Step("medium", 150), Step("large", 500, judged_per_member=10, say=3))
_FEWEST_JUDGED = 3000
_SPENT = 1.3  # a class is, once it is no more than this many times its examples
_MOST_GROWTH, _FEW_MEMBERS, _UNSURE = 20, 10, 0.05
_NEARLY_AS_GOOD = 0.25  # in log odds for each step, against the best cut's merit
_SURE, _FEW = 0.9, 65  # a bootstrap this sure of so few members gains nothing from a second step
_SETTLED, _SETTLED_SIZE = 0.85, 400
_WIDER_GROWTH = 3  # times as much, on a shortlist that was lengthened for it
_UNJUDGED = 20  # the percentile of a step's scores that stands for a name which it did not judge
_ORDER_KEPT = 0.02  # the share of the scores in the odds, which keeps their order where the curve is flat


class Growth:
    """One class on its way through the steps."""

    ranking: Ranking  # the last step's

    def __init__(self, core: Core, profiles: Profiles, *, is_wide: bool = False) -> None:
        self.model = ClassModel(core, profiles)
        self.judgement = self.model.first_judgement()
        self.size = self.judgement.size  # the number of rows that make the best list
        self.is_spent = False
        # The surer the bootstrap is of what it found, the less likely the class is to be far larger.
        self._largest = _MOST_GROWTH * (core.confidence.sum() + _FEW_MEMBERS) / max(core.sureness, _UNSURE) ** 2
        self._largest *= _WIDER_GROWTH if is_wide else 1
        self._merits = np.zeros(len(CUTS))
        self._taken: list[tuple[Step, Judgement]] = []

    @property
    def plausible_size(self) -> float:
        """The deepest cut that is nearly as good as the best. A short shortlist makes deep cuts seem worse."""
        is_good = self._merits > self._merits.max() - _NEARLY_AS_GOOD * len(self._taken)
        return float(min(self.ranking.cuts[is_good].max(), self._largest))

    def wider_candidates(self, lexicon: Lexicon, size: float) -> Candidates | None:
        """None if those that were judged are enough for a class of this size."""
        beliefs = self.model.beliefs(self.judgement.sized(self.size))
        return wider_candidates(lexicon, self.model.core, self.model.profiles.names, beliefs, size)

    def signals(self, step: Step) -> Signals:
        count = max(_FEWEST_JUDGED, int(step.judged_per_member * self.size))
        return self.model.signals(self._examples(step), count)

    def take(self, step: Step, ranking: Ranking, extent: Network | None) -> None:
        if extent:
            self._merits += extent.logits(ranking.cut_signals())
            self.size = int(ranking.cuts[self._merits.argmax()])
        self.size = int(min(self.size, self._largest, len(ranking.scores)))
        self.ranking, self.judgement = ranking, Judgement(ranking.signals.rows, ranking.scores)
        self._taken.append((step, self.judgement))
        if step is SIZING_STEPS[0]:
            self.is_spent = self.size <= _FEW and self.model.core.sureness >= _SURE
        else:
            self.is_spent = self.size <= _SPENT * step.examples

    def run(self, steps: Sequence[Step], networks: Mapping[str, Network]) -> None:
        for step in steps:
            if not self.is_spent:
                signals = self.signals(step)
                ranking = Ranking(self.model, signals, networks[f"{step.name}-order"].logits(signals.of_names))
                self.take(step, ranking, networks[f"{step.name}-extent"] if step in SIZING_STEPS else None)

    def finish(self) -> None:
        """Every step has a say in the order. The later ones know more of the class, but may have drifted from it."""
        scores = np.zeros(len(self.model.profiles.names))
        for step, judgement in self._taken:
            unjudged = np.percentile(judgement.log_odds, _UNJUDGED)
            scores += step.say * unjudged
            scores[judgement.rows] += step.say * (judgement.log_odds - unjudged)
        signals = self.ranking.signals
        self.ranking = Ranking(self.model, signals, scores[signals.rows] / sum(step.say for step, _ in self._taken))

    def calibrated(self, network: Network) -> Judgement:
        ranking = self.ranking
        odds = in_order(network.logits(ranking.odds_signals(int(self.size))), ranking.order)
        return Judgement(ranking.signals.rows, odds + _ORDER_KEPT * (ranking.scores - odds))

    def _examples(self, step: Step) -> Judgement:
        return self.judgement if step is SIZING_STEPS[0] else self.judgement.sized(min(self.size, step.examples))


def grow(core: Core, lexicon: Lexicon, weights: Weights) -> Growth:
    """A class that is too large for the first shortlist starts again on a longer one."""
    growth = Growth(core, Profiles(lexicon.corpus, first_candidates(lexicon, core), weights.encoder))
    growth.run(SIZING_STEPS, weights.networks)
    # A long shortlist is full of the parent class, which would only tempt one that the bootstrap has seen whole.
    is_settled = growth.plausible_size < _SETTLED_SIZE and core.sureness >= _SETTLED
    if not is_settled and (names := growth.wider_candidates(lexicon, growth.plausible_size)):
        growth = Growth(core, Profiles(lexicon.corpus, names, weights.encoder), is_wide=True)
        growth.run(SIZING_STEPS, weights.networks)
    growth.run(LATER_STEPS, weights.networks)
    growth.finish()
    return growth
