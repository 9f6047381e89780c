"""Fits the sweep's networks, a step at a time, each to the lists that the step before left of classes it never saw."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bench.names_train import FOLDS
from bench.sweep_trials import Trial, report
from harvester.arrays import top
from harvester.learning import Network, Recipe, train_linear_network, train_network
from harvester.sweep.class_model import Signals
from harvester.sweep.extent import ExtentNetworks, openness_signals
from harvester.sweep.growth import LATER_STEPS, SIZING_STEPS, Step
from harvester.sweep.ranking import Ranking

ALL = len(FOLDS)  # the fold that leaves nothing out
ORDER = Recipe(hidden=(96,), members=3, most_steps=1500, rate=5e-3, dropout=0.05, decay=0.9, offset_rate=0.15)
EXTENT = Recipe(
    hidden=(48, 24), members=4, epochs=40, most_steps=1200, batch=256, rate=5e-3, dropout=0.05, decay=2, group_noise=0.5
)
ODDS = Recipe(hidden=(24,), members=2, most_steps=2000, rate=5e-3, dropout=0.0, decay=0.3)
_OPENNESS_PENALTY = 2.5  # there is only one example for each harvest, and a network would learn them by heart
_LARGE_CLASS = 130  # members
_MEMBERS, _NEAR, _FAR = 200, 300, 200  # rows kept from one harvest
_SIZE_FLOOR, _SIZE_EXPONENT = 20, 0.85  # scores are means over classes, so a large class must not outweigh a small one
_RECALL_WEIGHT = 0.8  # beta squared, of the F score by which a cut is judged
_ROUND_A_CUT = 1.3  # times its depth, and as many times less


class Table(NamedTuple):
    """Some rows of each trial's signals."""

    names: list[str]
    matrix: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    trials: np.ndarray


class Lesson(NamedTuple):
    """What one trial teaches about its rows."""

    trial: Trial
    rows: np.ndarray
    signals: Mapping[str, np.ndarray]
    labels: np.ndarray
    scale: float  # by which its weights are divided


def tabulate(lessons: Iterable[Lesson]) -> Table:
    """Members, the wrong names that ranked high and the others are each sampled, and weighted to stand for the rest."""
    parts, draw = [], np.random.default_rng(0)
    for number, (trial, rows, signals, labels, scale) in enumerate(lessons):
        believed = trial.growth.judgement.probabilities(len(trial.members()))[rows]
        near = np.isin(np.arange(len(labels)), top(believed, max(100, 2 * trial.case.size)))
        for stratum, count in ((labels == 1, _MEMBERS), ((labels == 0) & near, _NEAR), ((labels == 0) & ~near, _FAR)):
            if len(drawn := draw.permutation(np.flatnonzero(stratum))[:count]):
                weight = stratum.sum() / len(drawn) * trial.weight / scale
                matrix = np.array([signals[name][drawn] for name in sorted(signals)], np.float16).T
                parts.append((matrix, labels[drawn], np.full(len(drawn), weight), np.full(len(drawn), number)))
    return Table(sorted(signals), *map(np.concatenate, zip(*parts, strict=True)))


def fit_folds(table: Table, trials: Sequence[Trial], recipe: Recipe, folds: int) -> list[Network]:
    own = np.array([trial.case.fold for trial in trials]).take(table.trials)
    return [
        train_network(
            *(table.names, table.matrix, table.labels),
            weights=table.weights,
            groups=table.trials,
            rows=np.flatnonzero(own != fold),
            recipe=recipe,
        )
        for fold in range(folds)
    ]


def tabulate_cuts(trials: Sequence[Trial], rankings: Sequence[Ranking]) -> Table:
    """Each cut's F score as a share of the best one's, and as side tasks its precision, recall and last rows."""
    parts = []
    for number, (trial, ranking) in enumerate(zip(trials, rankings, strict=True)):
        labels, signals = trial.ranked_labels(ranking, once=True), ranking.cut_signals()
        depths = np.outer((1 / _ROUND_A_CUT, 1, _ROUND_A_CUT), ranking.cuts)
        (right_above, right, right_below), (judged_above, judged, judged_below) = (
            np.interp(depths, np.arange(len(labels) + 1), np.append(0, np.cumsum(each)))
            for each in (labels == 1, labels >= 0)
        )
        size = max(trial.case.size, 1)
        scores = (1 + _RECALL_WEIGHT) * right / (judged + _RECALL_WEIGHT * size)
        at_cut = (right_below - right_above) / np.maximum(judged_below - judged_above, 1e-3)
        tasks = np.column_stack([scores / (scores.max() + 0.02), right / np.maximum(judged, 1), right / size, at_cut])
        weights = np.full(len(scores), (scores.max() + 0.1) * trial.weight)
        parts.append((np.array(list(signals.values()), np.float32).T, tasks, weights, np.full(len(scores), number)))
    return Table(list(signals), *map(np.concatenate, zip(*parts, strict=True)))


def fit_openness(trials: Sequence[Trial], signals: Sequence[Mapping[str, np.ndarray]], folds: int) -> list[Network]:
    matrix = np.array([np.concatenate(list(each.values())) for each in signals], np.float32)
    is_open, weights, own = np.array([(trial.case.is_open, trial.weight, trial.case.fold) for trial in trials]).T
    return [
        train_linear_network(list(signals[0]), matrix[kept], is_open[kept], weights[kept], _OPENNESS_PENALTY)
        for kept in (own != fold for fold in range(folds))
    ]


def fit_extents(trials: Sequence[Trial], rankings: Sequence[Ranking], folds: int) -> list[ExtentNetworks]:
    """An open class of which the corpus holds few members is an example of neither kind."""
    closed = [number for number, trial in enumerate(trials) if not trial.case.is_open]
    large = [number for number, trial in enumerate(trials) if trial.case.is_open and _is_large(trial)]

    def fit_cuts(numbers: list[int]) -> list[Network]:
        chosen = [trials[number] for number in numbers]
        return fit_folds(tabulate_cuts(chosen, [rankings[number] for number in numbers]), chosen, EXTENT, folds)

    def described(number: int) -> Mapping[str, np.ndarray]:
        of_cuts, fold = rankings[number].cut_signals(), trials[number].case.fold
        return openness_signals(of_cuts, if_closed[fold].logits(of_cuts), if_open[fold].logits(of_cuts))

    if_closed = fit_cuts([number for number in closed if trials[number].case.has_gold])
    if_open = fit_cuts(large)
    either = closed + large
    openness = fit_openness([trials[number] for number in either], list(map(described, either)), folds)
    return list(map(ExtentNetworks, openness, if_closed, if_open))


def train_step(step: Step, trials: Sequence[Trial], folds: int) -> dict[str, list[Network]]:
    signals = [_halved(trial.growth.signals(step)) for trial in trials]
    lessons = [
        Lesson(trial, own.rows, own.of_names, trial.labels(own.rows), (trial.case.size + _SIZE_FLOOR) ** _SIZE_EXPONENT)
        for trial, own in zip(trials, signals, strict=True)
        if step in SIZING_STEPS or _is_large(trial)
    ]
    orders = fit_folds(tabulate(lessons), [lesson.trial for lesson in lessons], ORDER, folds)
    rankings = [
        Ranking(trial.growth.model, own, orders[trial.case.fold].logits(own.of_names))
        for trial, own in zip(trials, signals, strict=True)
    ]
    extents = fit_extents(trials, rankings, folds) if step in SIZING_STEPS else []
    for trial, ranking in zip(trials, rankings, strict=True):
        trial.growth.take(step, ranking, extents[trial.case.fold] if extents else None)
        trial.accepted = int(trial.growth.size)
    parts = {"order": orders} | dict(zip(ExtentNetworks._fields, map(list, zip(*extents, strict=True)), strict=False))
    return {f"{step.name}-{part}": networks for part, networks in parts.items()}


def train_odds(trials: Sequence[Trial], folds: int) -> list[Network]:
    def lesson(trial: Trial) -> Lesson:
        growth, ranking = trial.growth, trial.growth.ranking
        # Weighing by the true size would teach that all classes are small. By the cut alone, one too short would rule.
        scale = max(growth.size, trial.case.size / 2) + _SIZE_FLOOR
        labels = trial.ranked_labels(ranking)[ranking.ranks - 1]
        return Lesson(trial, ranking.signals.rows, growth.odds_signals(), labels, scale)

    odds = fit_folds(tabulate(map(lesson, trials)), trials, ODDS, folds)
    for trial in trials:
        trial.growth.judgement = trial.growth.calibrated(odds[trial.case.fold])
        trial.accepted *= bool(trial.growth.judgement.log_odds.max() >= 0)
    return odds


def roughly_sized(trials: Sequence[Trial]) -> list[Trial]:
    """Copies, as a first step judges them. That shows which need a longer shortlist."""
    sized = [trial.restarted() for trial in trials]
    train_step(SIZING_STEPS[0], sized, ALL)
    return sized


def train_networks(trials: Sequence[Trial], folds: int = ALL + 1) -> list[dict[str, Network]]:
    """Those of each fold."""
    networks: dict[str, list[Network]] = {}
    for step in (*SIZING_STEPS, *LATER_STEPS):
        networks |= train_step(step, [trial for trial in trials if not trial.growth.is_spent], folds)
        report(step.name, trials)
    for trial in trials:
        trial.growth.finish()
    networks["odds"] = train_odds(trials, folds)
    report("calibrated", trials)
    return [{name: each[fold] for name, each in networks.items()} for fold in range(folds)]


def _is_large(trial: Trial) -> bool:
    return trial.case.size > _LARGE_CLASS


def _halved(signals: Signals) -> Signals:
    halved = {
        name: each.astype(np.float16) if each.flags.writeable else each for name, each in signals.of_names.items()
    }
    return signals._replace(of_names=halved)
