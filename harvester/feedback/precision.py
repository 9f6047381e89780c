"""How many of a list's members are right, by the user's answers about the sample."""

from __future__ import annotations

from math import ceil, floor, sqrt

import numpy as np

from harvester.arrays import Floats
from harvester.feedback.queue import FEWEST_ANSWERS, next_questions, with_answers
from harvester.kb.records import Standings
from harvester.learning import logit, sigmoid
from harvester.learning.gaussian import posterior_weights
from harvester.model.errors import UsageError
from harvester.model.feedback import Precision

_Z = 1.645  # standard deviations, for 90%
_FEWEST_MEASURED, _FEWEST_FOR_A_CUT = 4, 10  # answers
_MOST_STRATA, _PER_STRATUM = 4, 4
_LEVEL, _STEEPNESS = 2.0, 0.3  # the variances with which the confidences are doubted before any answer
_DIGITS = 3


def measured_precision(standings: Standings) -> Precision | None:
    """Seeds and rows that the user accepted count as right. The sample speaks for the other members."""
    threshold = standings.threshold(standings.cuts[-1])
    unknown = _unjudged(standings)
    unknown = unknown[unknown >= threshold]
    confidence, said = _answers(standings)
    confidence, said = confidence[confidence >= threshold], said[confidence >= threshold]
    if not len(unknown):
        return Precision(1.0, 1.0, 1.0, len(said)) if any(standings.verdicts.values()) else None
    if len(said) < _FEWEST_MEASURED or (weights := _stratum_weights(confidence, unknown)) is None:
        return None
    share, effective = float(weights @ said), 1 / float(weights @ weights + 1 / len(unknown))
    certain, (least, most) = _certain(standings), _wilson(share, effective)
    right = len(unknown) * share, floor(len(unknown) * least), ceil(len(unknown) * most)
    estimate, low, high = (round((certain + each) / (certain + len(unknown)), _DIGITS) for each in right)
    return Precision(estimate, low, high, len(said))


def check_can_cut(standings: Standings, wanted: float) -> None:
    if not 0 < wanted < 1:
        raise UsageError(f"A precision is a share between 0 and 1, such as 0.9, not {wanted}.")
    lacking = max(_FEWEST_FOR_A_CUT - len(with_answers(standings).sampled), 0)
    if missing := next_questions(standings, lacking, sample=True):
        raise UsageError(
            "Too little of the sample is answered to place a cut by it. Accept or reject at least the first "
            f"{max(len(missing), FEWEST_ANSWERS)} rows that `harvester queue --sample` lists."
        )


def cut_for_precision(standings: Standings, wanted: float) -> float:
    """The lowest confidence down to which the list is expected to be that precise."""
    check_can_cut(standings, wanted)
    confidence, said = _answers(standings)
    if not len(unknown := _unjudged(standings)):
        return 1.0
    # A logistic regression of the answers on the log odds, which starts from the confidences as they are.
    trends = [np.column_stack([np.ones(len(each)), logit(each)]) for each in (confidence, unknown)]
    answered, rest = (each * np.sqrt([_LEVEL, _STEEPNESS]) for each in trends)
    weights = posterior_weights(answered @ answered.T, logit(confidence), said)
    right, certain = np.cumsum(sigmoid(logit(unknown) + rest @ (answered.T @ weights))), _certain(standings)
    precision = (certain + right) / (certain + np.arange(1, len(unknown) + 1))
    ends_tie = np.append(np.diff(unknown) < 0, True)
    if not len(cuts := unknown[ends_tie & (precision >= wanted)]):
        raise UsageError(
            f"No cut reaches a precision of {wanted:g}: the best gives about {precision[ends_tie].max():.2f}. "
            "Mark more rows and run `harvester rerank`, or ask for less."
        )
    return float(cuts[-1])


def _answers(standings: Standings) -> tuple[Floats, Floats]:
    """The confidence that each sampled row would have without its mark, and its verdict."""
    sampled = with_answers(standings).sampled
    return np.array(list(sampled.values()), float), np.array([standings.verdicts[name] for name in sampled], float)


def _unjudged(standings: Standings) -> Floats:
    """The confidences of the rows that a cut decides on, highest first."""
    return -np.sort([-each for name, each in standings.confidence.items() if name not in standings.verdicts])


def _certain(standings: Standings) -> int:
    threshold = standings.threshold(standings.cuts[-1])
    return max(standings.members - int(np.count_nonzero(_unjudged(standings) >= threshold)), 0)


def _stratum_weights(confidence: Floats, unknown: Floats) -> Floats | None:
    """What share of the members each answer stands for. None if a half of them has no answer, as after a new cut."""
    for count in range(min(max(len(confidence) // _PER_STRATUM, 2), _MOST_STRATA), 1, -1):
        edges = np.quantile(unknown, np.arange(1, count) / count)
        strata = np.searchsorted(edges, confidence)
        sizes, answers = (np.bincount(each, minlength=count) for each in (np.searchsorted(edges, unknown), strata))
        if answers[sizes > 0].all():
            return np.asarray(sizes[strata] / answers[strata] / len(unknown))
    return None


def _wilson(share: float, count: float) -> tuple[float, float]:
    centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    reach = _Z * sqrt(max(share * (1 - share), 0) / count + (_Z / (2 * count)) ** 2) / (1 + _Z**2 / count)
    return max(centre - reach, 0), min(centre + reach, 1)
