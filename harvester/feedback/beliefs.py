"""What to believe of each row, given the marks. The harvest's error is modelled as a Gaussian process.

Marks are of two kinds. Answers to the queue are a fair test of the list, so they may move all of it, and the cut.
Users choose their other marks, mostly where the list is wrong. Those only move rows against one another.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from harvester.arrays import Floats, Ints, Mask
from harvester.feedback.basis import Basis
from harvester.feedback.likeness import Causes, Likeness
from harvester.learning import logit, sigmoid
from harvester.learning.gaussian import fit_posterior, posterior_weights

_OF_ANSWERS = Causes(profile=12.0, sources=2.0, type=1.5, meaning=0.5, usage=0.4)
_OF_CORRECTIONS = Causes(profile=1.5, sources=1.2, type=0.3, meaning=0.1, usage=0.1)
_LEVEL, _STEEPNESS, _DEPTH = 0.3, 0.4, 0.15  # variances of the errors that the whole list shares
_ALONE = 0.3  # and of a row's own
# Factors on those variances, and their chances: most lists are nearly right, and a few far out. The answers say which.
_SCALES, _SCALE_CHANCES = (0.05, 0.25, 1.2, 5.0), (0.32, 0.32, 0.32, 0.04)
_SMALL_CLASS = (60, 400)  # members: up to the first a class is small, and from the second large
# What is left of those variances in a small class, where one row that is moved wrongly costs much.
_SMALL_FOR_ANSWERS, _SMALL_FOR_CORRECTIONS = 0.3, 0.6
_SUREST = 0.002  # no row is beyond correction
_MOST_MARKS = 300  # of each kind
_FEW_CORRECTIONS, _BULK_POWER = 5, 0.75
_ROWS_PER_MARK, _SHARE_PER_MARK = 4, 0.02  # that one correction may take across the cut: the larger of the two
_REFERENCE_ROWS = 100
_UNLISTED_SHARE = 0.15  # members that have no row, for each that has
_HALF_TRUSTED = 6  # answers, at which the cut is halfway from the harvest's to theirs


class Beliefs:
    """`verdicts` are by row, and those of the `answered` rows were asked for."""

    def __init__(self, basis: Basis, verdicts: Mapping[int, bool], answered: Collection[int]) -> None:
        self.basis, self.likeness, self.verdicts = basis, Likeness(basis), verdicts
        self._rows = np.arange(len(basis.names))
        self.is_open: Mask = ~basis.is_given
        self.is_open[list(verdicts)] = False
        self.prior = logit(basis.confidence.clip(_SUREST, 1 - _SUREST))
        self.threshold = _own_threshold(basis)  # the confidence from which a row is accepted
        self.smallness = float(np.interp(np.log(basis.found + 1), np.log(_SMALL_CLASS), (1, 0)))
        self._trends = self._whole_list_trends()

        said = np.zeros(len(self._rows))
        said[list(verdicts)] = list(verdicts.values())
        teaching = [row for row in sorted(verdicts) if not basis.is_given[row]]
        self.answers = _evenly(np.array([row for row in teaching if row in answered], np.int64), _MOST_MARKS)
        self.trust = len(self.answers) / (len(self.answers) + _HALF_TRUSTED)
        self.log_odds = self.prior.copy()  # of a row that the queue asked about: as if it had not been answered
        self._precision = np.zeros((0, 0))
        if len(self.answers):
            self._learn_from_answers(said[self.answers])
            self.threshold += self.trust * (self._best_threshold() - self.threshold)
        self._learn_from_corrections(np.array([row for row in teaching if row not in answered], np.int64), said)

    @property
    def expected(self) -> Floats:
        """Each row's confidence, were it not marked itself. One that nothing bears on keeps the harvest's exactly."""
        is_moved = (self.log_odds != self.prior) & ~self.basis.is_given & (self.basis.confidence > 0)
        moved = sigmoid(logit(self.basis.confidence.clip(1e-4, 1 - 1e-4)) + self.log_odds - self.prior)
        return np.where(is_moved, moved, self.basis.confidence)

    @property
    def probabilities(self) -> Floats:
        probabilities = self.expected
        probabilities[list(self.verdicts)] = list(self.verdicts.values())
        return probabilities

    def covariance(self, rows: Ints) -> Floats:
        """Of the errors that the answers leave, among some rows."""
        known = self._answer_covariance(rows, self.answers)
        return np.asarray(self._answer_covariance(rows, rows) - known @ self._precision @ known.T)

    def _for_size(self, if_small: float) -> float:
        return 1 + self.smallness * (if_small - 1)

    def _whole_list_trends(self) -> Floats:
        """The list may be too sure or too doubtful as a whole, or towards either end."""
        ranks = np.cumsum(~self.basis.is_given)
        steepness = ((self.prior - logit(self.threshold)) / 2).clip(-2, 2)
        depth = np.log((ranks + 2) / (self.basis.found + 3)).clip(-3, 3)
        return np.asarray(
            np.column_stack([np.ones(len(ranks)), steepness, depth]) * np.sqrt([_LEVEL, _STEEPNESS, _DEPTH])
        )

    def _answer_covariance(self, rows: Ints, others: Ints) -> Floats:
        shared = self.likeness.covariance(rows, others, _OF_ANSWERS) + self._trends[rows] @ self._trends[others].T
        return np.asarray(shared * self._for_size(_SMALL_FOR_ANSWERS))

    def _learn_from_answers(self, said: Floats) -> None:
        answers, covariance = self.answers, self._answer_covariance(self._rows, self.answers)
        alone = _ALONE * np.eye(len(answers))
        fits = [fit_posterior(scale * covariance[answers] + alone, self.prior[answers], said) for scale in _SCALES]
        evidence = np.array([fit.evidence for fit in fits]) + np.log(_SCALE_CHANCES)
        shares = np.exp(evidence - np.logaddexp.reduce(evidence))
        self.log_odds += covariance @ ((shares * _SCALES) @ [fit.weights for fit in fits])
        self.log_odds[answers] = shares @ [fit.held_out for fit in fits]
        self._precision = fit_posterior(covariance[answers] + alone, self.prior[answers], said).precision

    def _best_threshold(self) -> float:
        """A row adds to the expected F score if its chance is over half of it. A small class is kept cleaner."""
        probabilities = self.probabilities
        confirmed = probabilities[~self.is_open & ~self.basis.is_given].sum()
        chances = np.append(0, np.sort(probabilities[self.is_open])[::-1])
        members = (confirmed + chances.sum()) * (1 + _UNLISTED_SHARE)
        halves = (confirmed + np.cumsum(chances)) / (confirmed + np.arange(len(chances)) + members + 1)
        return max(float(halves.max()), self.smallness / 2)

    def _learn_from_corrections(self, marked: Ints, said: Floats) -> None:
        """A mark that agrees with the list was chosen for that, and says nothing new. It only holds its own row."""
        chances = sigmoid(self.log_odds)
        is_news = (said[marked] > 0) != (self.expected[marked] >= self.threshold)
        if not is_news.any() or not self.is_open.any():
            return
        news = _evenly(marked[is_news], _MOST_MARKS)
        marked = np.append(news, _evenly(marked[~is_news], _MOST_MARKS // 2))
        targets = np.append(said[news], chances[marked[len(news) :]])
        # What a marked row has in common with members at large is no cause of its error.
        typical = draw_evenly(chances * self.is_open, _REFERENCE_ROWS)
        usual = self.likeness.covariance(self._rows, typical, _OF_CORRECTIONS).mean(axis=1)
        covariance = self.likeness.covariance(self._rows, marked, _OF_CORRECTIONS)
        covariance -= usual[:, None] + usual[marked] - usual[typical].mean()
        # Rows that were marked in bulk were judged at a glance, and count as little more than a few.
        covariance *= self._for_size(_SMALL_FOR_CORRECTIONS) * min(_FEW_CORRECTIONS / len(news), 1) ** _BULK_POWER
        kernel = covariance[marked] + _ALONE * np.eye(len(marked))
        shifts = covariance @ posterior_weights(kernel, self.log_odds[marked], targets)
        # Just below the cut of a small class stand its rivals' members, which resemble its own.
        shifts *= np.where(shifts > 0, self._for_size(0.5), 1)
        self.log_odds += shifts * self._restraint(shifts, len(news))

    def _restraint(self, shifts: Floats, marks: int) -> float:
        """The share of the shifts at which no more rows cross the cut than so many marks can speak for."""
        margins = (logit(self.threshold) - self.log_odds)[self.is_open]
        shifts = shifts[self.is_open]
        approaches = margins * shifts > 0
        crossings = np.sort(margins[approaches] / shifts[approaches])
        allowed = int(marks * max(_ROWS_PER_MARK, _SHARE_PER_MARK * self.basis.found))
        return float(np.min(crossings[allowed:], initial=1))


def draw_evenly(weights: Floats, count: int) -> Ints:
    """Rows in proportion to their weights, with repeats: a systematic sample."""
    totals = np.cumsum(weights)
    return np.asarray(np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1]))


def _evenly(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[draw_evenly(np.ones(len(rows)), most)]


def _own_threshold(basis: Basis) -> float:
    """A confidence between the harvest's last accepted row and its next, as near to even odds as can be."""
    ranked = np.concatenate([[1], -np.sort(-basis.confidence), [0]])
    lowest, next_best = ranked[np.count_nonzero(basis.accepted) :][:2]
    return float(min(max(0.5, next_best + 1e-5), lowest))
