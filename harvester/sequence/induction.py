"""Feature induction (McCallum and Li, 2003): the conjunctions that would raise the likelihood most."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, best_by, locate, spread, sum_by
from harvester.sequence.crf import Training, train_crf
from harvester.sequence.observations import ABSENT, Observations, conjoin
from harvester.sequence.states import States

_MOST_TEMPLATES = 40  # each costs a look-up for every token that is tagged
_LEAST_GAIN = 3.0
_LEAST_ERRORS = 4
_NEWTON_STEPS = 6
_VARIANCE = 2.0


def induce_features(
    seen: Observations,
    features: Mapping[str, Keys],
    atoms: Sequence[str],
    states: States,
    allowed: Mask,
    training: Training,
) -> dict[str, Keys]:
    """New features, each a pair of atoms with one value. An atom may be a conjunction from an earlier call."""
    labelled = np.flatnonzero(allowed.sum(axis=1) == 1)
    truth = allowed[labelled].argmax(axis=1)
    marginals = _held_out_marginals(seen, features, states, allowed, training)[labelled]
    wrong = np.flatnonzero(marginals[np.arange(len(truth)), truth] < 0.5)
    columns = {atom: seen.values(atom)[labelled] for atom in atoms}
    found: dict[str, tuple[Keys, Floats]] = {}
    for first, second in combinations(atoms, 2):
        if f"{first}&{second}" not in features and f"{second}&{first}" not in features:
            values, gains = _gains(conjoin(columns[first], columns[second]), wrong, truth, marginals)
            if (useful := gains > _LEAST_GAIN).any():
                found[f"{first}&{second}"] = values[useful], gains[useful]
    best = sorted(found, key=lambda template: -found[template][1].sum())[:_MOST_TEMPLATES]
    return {template: found[template][0] for template in best}


def _held_out_marginals(
    seen: Observations, features: Mapping[str, Keys], states: States, allowed: Mask, training: Training
) -> Floats:
    """A model makes hardly any errors on its own training text, so each half is judged by a model of the other."""
    _, sequences = spread(seen.starts[:-1], np.diff(seen.starts))
    first_half = (sequences < (len(seen.starts) - 1) // 2)[:, None]
    quick = replace(training, epochs=max(training.epochs // 3, 1))
    first, second = (
        train_crf(seen, features, states, allowed | hidden, quick).posterior(seen).marginals()
        for hidden in (first_half, ~first_half)
    )
    return np.where(first_half, first, second)


def _gains(column: Keys, wrong: Ints, truth: Ints, marginals: Floats) -> tuple[Keys, Floats]:
    """What each value seen at errors would add to the likelihood, with one weight and all else held still."""
    wrong = wrong[column[wrong] != ABSENT]
    values, owners = np.unique(column[wrong], return_inverse=True)
    pairs, errors = np.unique(owners * marginals.shape[1] + truth[wrong], return_counts=True)
    commonest = best_by(pairs // marginals.shape[1], errors)
    repeated = errors[commonest] >= _LEAST_ERRORS
    values, targets = values[repeated], pairs[commonest][repeated] % marginals.shape[1]

    at = locate(values, column)
    tokens = np.flatnonzero(at >= 0)
    owners, size = at[tokens], len(values)
    before = marginals[tokens, targets[owners]]
    observed, weights = sum_by(owners, truth[tokens] == targets[owners], size), np.zeros(size)
    for _ in range(_NEWTON_STEPS):
        raised = before * np.exp(weights)[owners]
        after = raised / (1 - before + raised)
        slope = observed - sum_by(owners, after, size) - weights / _VARIANCE
        weights += np.clip(slope / (sum_by(owners, after * (1 - after), size) + 1 / _VARIANCE), -1, 1)
    normalisers = sum_by(owners, np.log1p(before * np.expm1(weights)[owners]), size)
    return values, weights * observed - normalisers - weights**2 / (2 * _VARIANCE)
