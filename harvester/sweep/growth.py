"""Grows a class in steps. Each learns it from more of its members than the last, and judges the candidates again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats
from harvester.index.lexicon.table import Lexicon
from harvester.learning import Network, logit, sigmoid
from harvester.ranking.calibration import in_order
from harvester.sweep.candidates import Candidates
from harvester.sweep.class_model import ClassModel, Signals
from harvester.sweep.core import Core
from harvester.sweep.extent import Extent, ExtentNetworks
from harvester.sweep.judgement import Judgement
from harvester.sweep.profiles import Profiles
from harvester.sweep.ranking import Ranking
from harvester.sweep.shortlist import first_candidates, wider_candidates
from harvester.sweep.weights import Weights


class Step(NamedTuple):
    name: str
    examples: float  # how many members it learns from, at most; a class that grows slowly drifts less
    judged_per_member: int = 5
    say: int = 1  # among the steps of its kind
    tags: bool = False  # a tagger needs hundreds of examples


# The first steps say how large the class is. The later ones take it to be large, and are trained on large classes only.
SIZING_STEPS = (Step("core", inf), Step("small", 50))
LATER_STEPS = (Step("medium", 150), Step("large", 500, judged_per_member=10, say=3, tags=True))
_FEWEST_JUDGED = 3000
_SPENT = 1.3  # a class is, once it is no more than this many times its examples
_SURE, _FEW = 0.9, 65  # a bootstrap this sure of so few members gains nothing from a second step
# The chance of being open from which a class takes the later steps, and from which it is worth a longer shortlist.
_WORTH_FOLLOWING, _WORTH_WIDENING = 0.12, 0.35
_MOST_MEMBERS = 0.25  # the share of the candidates that a doubtful class is taken to hold
_CORE_MEMBERS, _CORE_SHARE = 50, 0.75  # how many rows the first steps choose, and their share in the final order
_UNJUDGED = 20  # the percentile of a step's scores that stands for a name which it did not judge
_ORDER_KEPT = 0.02  # the share of the scores in the odds, which keeps their order where the curve is flat
_TINY = 1e-9


class Growth:
    """One class on its way through the steps."""

    ranking: Ranking  # the last step's

    def __init__(self, core: Core, profiles: Profiles, earlier: Extent | None = None) -> None:
        """`earlier` is what was made of the class on a shorter shortlist."""
        self.model = ClassModel(core, profiles)
        self.judgement = self.model.first_judgement()
        self.extent = earlier.restarted() if earlier else Extent()
        self.size = self.judgement.size  # the number of rows that make the best list
        self.is_spent = False
        self._taken: dict[Step, Judgement] = {}

    @property
    def reach(self) -> float:
        """The size up to which the class is followed."""
        return max(self.size, min(self._size_if(_WORTH_FOLLOWING), _MOST_MEMBERS * len(self.model.profiles.names)))

    def wider_candidates(self, lexicon: Lexicon, least_size: float = 0) -> Candidates | None:
        """None if those that were judged are enough for the class."""
        size = max(self.size, least_size, self._size_if(_WORTH_WIDENING))
        beliefs = self.model.beliefs(self.judgement.sized(self.size))
        return wider_candidates(lexicon, self.model.core, self.model.profiles.names, beliefs, size)

    def signals(self, step: Step) -> Signals:
        size = self.size if step in SIZING_STEPS else self.reach
        examples = self.judgement if step is SIZING_STEPS[0] else self.judgement.sized(min(size, step.examples))
        return self.model.signals(examples, max(_FEWEST_JUDGED, int(step.judged_per_member * size)), tags=step.tags)

    def take(self, step: Step, ranking: Ranking, extent: ExtentNetworks | None) -> None:
        if extent:
            self.extent = self.extent.after(ranking, extent)
            self.size = min(self.extent.size, len(ranking.scores))
        self.ranking, self.judgement = ranking, Judgement(ranking.signals.rows, ranking.scores)
        self._taken[step] = self.judgement
        if step is SIZING_STEPS[0]:
            self.is_spent = self.reach <= _FEW and self.model.core.sureness >= _SURE
        else:
            self.is_spent = self.reach <= _SPENT * step.examples

    def run(self, steps: Sequence[Step], networks: Mapping[str, Network]) -> None:
        for step in steps:
            if not self.is_spent:
                signals = self.signals(step)
                ranking = Ranking(self.model, signals, networks[f"{step.name}-order"].logits(signals.of_names))
                self.take(step, ranking, ExtentNetworks.of(step.name, networks) if step in SIZING_STEPS else None)

    def finish(self) -> None:
        """The first steps choose the head of the list, which is right whether the class is small or large."""
        scores = self._mean_scores(SIZING_STEPS)
        if LATER_STEPS[0] in self._taken:
            rows = self.ranking.signals.rows
            head = Judgement(rows, scores).sized(_CORE_MEMBERS)
            whole = Judgement(rows, self._mean_scores(LATER_STEPS)).sized(self.reach)
            chances = _CORE_SHARE * sigmoid(head.log_odds) + (1 - _CORE_SHARE) * sigmoid(whole.log_odds)
            scores = logit(chances.clip(_TINY, 1 - _TINY))
        self.ranking = Ranking(self.model, self.ranking.signals, scores)

    def odds_signals(self) -> dict[str, Floats]:
        return self.ranking.odds_signals(int(self.size), self.extent.measures())

    def calibrated(self, network: Network) -> Judgement:
        ranking = self.ranking
        odds = in_order(network.logits(self.odds_signals()), ranking.order)
        return Judgement(ranking.signals.rows, odds + _ORDER_KEPT * (ranking.scores - odds))

    def _size_if(self, least_openness: float) -> int:
        return self.extent.size_if_open if self.extent.openness >= least_openness else 0

    def _mean_scores(self, steps: Sequence[Step]) -> Floats:
        """Of the rows that the last step judged."""
        taken = {step: self._taken[step] for step in steps if step in self._taken}
        scores = np.zeros(len(self.model.profiles.names))
        for step, judgement in taken.items():
            unjudged = np.percentile(judgement.log_odds, _UNJUDGED)
            scores += step.say * unjudged
            scores[judgement.rows] += step.say * (judgement.log_odds - unjudged)
        return np.asarray(scores[self.ranking.signals.rows] / sum(step.say for step in taken))


def grow(core: Core, lexicon: Lexicon, weights: Weights) -> Growth:
    """A class that is too large for the first shortlist starts again on a longer one."""
    growth = Growth(core, Profiles(lexicon.corpus, first_candidates(lexicon, core), weights.encoder))
    growth.run(SIZING_STEPS, weights.networks)
    if names := growth.wider_candidates(lexicon):
        growth = Growth(core, Profiles(lexicon.corpus, names, weights.encoder), growth.extent)
        growth.run(SIZING_STEPS, weights.networks)
    growth.run(LATER_STEPS, weights.networks)
    growth.finish()
    return growth
