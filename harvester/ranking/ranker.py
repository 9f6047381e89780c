"""The learned ranker: small networks over the assessors' signals. They hold no words, so they know no class."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from harvester.arrays import Floats
from harvester.assessors.panel import Assessment
from harvester.learning import MissingSignalError, load_networks, logit
from harvester.model.errors import UsageError
from harvester.ranking.direct import direct_confidence
from harvester.ranking.statements import is_large_log
from harvester.state import State
from harvester.state.schedule import progress_at

WEIGHTS = Path(__file__).with_name("ranker.npz")
CALIBRATION = "cut"  # the network that turns the order into probabilities; the others rank

_MEMORY = 0.4  # the weight of earlier rounds in a name's log odds


class Ranker:
    """One network for each stage of a harvest. A user's own weights replace the shipped ones that they cover."""

    def __init__(self, weights: Path | None = None) -> None:
        self._networks = dict(load_networks(WEIGHTS))
        self._name = str(weights or WEIGHTS)
        if weights:
            advice = "Give a file that `harvester train-ranker` wrote."
            try:
                own = load_networks(weights)
            except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
                raise UsageError(f"The ranker {weights} cannot be read ({error}). {advice}") from error
            if not own or not own.keys() <= self._networks.keys():
                raise UsageError(f"{weights} holds no ranker. {advice}")
            self._networks |= own

    @property
    def signals(self) -> set[str]:
        return {signal for network in self._networks.values() for signal in network.signals}

    def log_odds(self, stage: str, signals: Mapping[str, Floats]) -> Floats:
        try:
            return self._networks[stage].logits(signals)
        except MissingSignalError as error:
            advice = "Give the plug-ins with which it was trained, or train it again."
            raise UsageError(f"The ranker {self._name} does not fit this harvest. {error}. {advice}") from error


def rank(state: State, assessment: Assessment, earlier: Floats, ranker: Ranker) -> Floats:
    """The log odds of each pooled name, even of the seeds. `earlier` are those of the round before."""
    if not len(state.pool):
        return earlier
    direct = logit(_direct(state, assessment))
    if not (trust := state.trust):
        return direct
    learned = ranker.log_odds(_stage(state), {**assessment.signals, **_setting(state), "direct.odds": direct / 3})
    log_odds = trust * learned + (1 - trust) * direct
    # Earlier rounds knew less, but had drifted less too. A first round from a name alone knew too little.
    if state.given.seeds or not state.plan.follows_first:
        log_odds[: len(earlier)] += _MEMORY * (earlier - log_odds[: len(earlier)])
    return np.asarray(log_odds)


def _direct(state: State, assessment: Assessment) -> Floats:
    index = state.index
    # A template of a large log has many chance fillers, so beside a few documents it is no direct evidence.
    outweighed = 0 < index.documents.size("tokens") < index.queries.size("tokens") and is_large_log(index)
    supports = [each for each in assessment.supports if not (outweighed and each.findings.corpus is index.queries)]
    return direct_confidence(state, supports)


def _stage(state: State) -> str:
    corpus = "text" if state.index.main is state.index.documents else "log"
    return f"{corpus}-{'first' if state.plan.first else 'later'}"


def _setting(state: State) -> dict[str, Floats]:
    """Signals that are the same for every name."""
    setting = {
        "seeded": state.is_seeded,
        "named": state.named_by_user,
        "labelled": bool(state.labels),
        "modified": bool(state.labels and state.labels[0].modifiers),
        "logged": state.index.queries.size("tokens") > 0,
        "round": progress_at(state.round),
        "members": np.log1p(state.beliefs.members.sum()) / 3,
    }
    return {f"setting.{name}": np.full(len(state.pool), float(value)) for name, value in setting.items()}
