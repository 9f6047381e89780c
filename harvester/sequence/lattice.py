"""Viterbi and forward-backward, over many sequences at once.

Transitions are a square of log scores with one row and column more than there are states: the edge of a sequence.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

import numpy as np
from threadpoolctl import ThreadpoolController

from harvester.arrays import Floats, Ints, Mask, offsets_of, spread, sum_by

IMPOSSIBLE = -1e4  # finite, so that some path always exists
_LEAST_LOG = -150.0  # products of four such factors still fit in a double
_thread_pools = cache(ThreadpoolController)


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """Products this thin gain nothing from threads, whose waiting would double the CPU time."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


class Lattice:
    """Sequences laid end to end. Inside, tokens are ordered by their place, so that one step serves every sequence."""

    def __init__(self, starts: Ints) -> None:
        lengths = np.diff(starts)
        self.firsts, self.lasts = starts[:-1][lengths > 0], starts[1:][lengths > 0] - 1
        lengths = lengths[lengths > 0]
        longest_first = np.argsort(-lengths, kind="stable")
        widths = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
        ranks, places = spread(np.zeros(len(widths), np.int64), widths)
        self.order = self.firsts[longest_first][ranks] + places
        self.rows = np.empty_like(self.order)
        self.rows[self.order] = np.arange(len(self.order))
        edges = offsets_of(widths).tolist()
        self.opening = slice(0, len(lengths))
        # For each place after the first: the rows of the tokens before, and its own.
        self.steps = [(slice(a, a + c - b), slice(b, c)) for (a, b), (_, c) in pairwise(pairwise(edges))]

    def pack(self, scores: Floats, transitions: Floats) -> Floats:
        """Scores in step order, with those of entering and leaving a sequence added."""
        packed = scores.take(self.order, axis=0)
        packed[self.opening] += transitions[-1, :-1]
        packed[self.rows[self.lasts]] += transitions[:-1, -1]
        return packed

    def best_path(self, scores: Floats, transitions: Floats) -> Ints:
        """The likeliest state of each token. Going back, each choice is made again: that beats storing it."""
        moves = transitions[:-1, :-1].astype(scores.dtype)
        best = np.ascontiguousarray(self.pack(scores, transitions).T)
        for before, here in self.steps:
            reached = (best[:, None, before] + moves[:, :, None]).max(axis=0)
            best[:, here] += reached - reached.max(axis=0)
        path = np.zeros(len(self.order), np.int64)
        lasts = self.rows[self.lasts]
        path[lasts] = best[:, lasts].argmax(axis=0)
        for before, here in reversed(self.steps):
            path[before] = (best[:, before] + moves.take(path[here], axis=1)).argmax(axis=0)
        return path.take(self.rows)


class Posterior:
    """The distribution over all paths."""

    @_on_one_thread()
    def __init__(self, lattice: Lattice, scores: Floats, transitions: Floats) -> None:
        self._lattice = lattice
        packed = lattice.pack(scores, transitions)
        peaks = packed.max(axis=1, keepdims=True)
        ahead = np.exp(np.maximum(packed - peaks, _LEAST_LOG), dtype=np.float64)
        moves = np.exp(np.maximum(transitions[:-1, :-1], _LEAST_LOG), dtype=np.float64)
        forward, totals, ones = ahead.copy(), np.empty((len(ahead), 1)), np.ones((len(moves), 1))

        totals[lattice.opening] = forward[lattice.opening] @ ones
        forward[lattice.opening] /= totals[lattice.opening]
        for before, here in lattice.steps:
            reached = forward[here]
            reached *= forward[before] @ moves
            reached /= np.matmul(reached, ones, out=totals[here])
        ahead /= totals
        backward, back_moves = np.ones_like(ahead), np.ascontiguousarray(moves.T)
        for before, here in reversed(lattice.steps):
            onward = ahead[here]
            onward *= backward[here]
            np.matmul(onward, back_moves, out=backward[before])

        self._moves, self._forward, self._backward, self._ahead = moves, forward, backward, ahead
        self.log_total = float(np.log(totals).sum() + peaks.sum(dtype=np.float64))

    def marginals(self) -> Floats:
        """The probability of each state at each token."""
        return np.asarray((self._forward * self._backward).take(self._lattice.rows, axis=0))

    def transition_counts(self) -> Floats:
        """How often each transition is expected to be taken."""
        lattice = self._lattice
        later = slice(lattice.opening.stop, None)
        earlier, lasts = lattice.rows[lattice.order[later] - 1], lattice.rows[lattice.lasts]
        counts = np.zeros((len(self._moves) + 1,) * 2)
        counts[:-1, :-1] = self._moves * (self._forward[earlier].T @ self._ahead[later])
        counts[-1, :-1] = (self._forward[lattice.opening] * self._backward[lattice.opening]).sum(axis=0)
        counts[:-1, -1] = self._forward[lasts].sum(axis=0)
        return counts

    def span_probabilities(self, starts: Ints, ends: Ints, states: Ints, joins: Mask) -> Floats:
        """That each span has its states, given end to end, and is joined to neither neighbour."""
        lattice, forward, backward, ahead = self._lattice, self._forward, self._backward, self._ahead
        tokens, owners = spread(starts, ends - starts)
        rows, edges = lattice.rows[tokens], offsets_of(ends - starts)
        firsts, lasts = edges[:-1], edges[1:] - 1
        # Given the text, the states are still a Markov chain, so a stretch is a product of conditional probabilities.
        factors = self._moves[np.roll(states, 1), states] * ahead[rows, states]
        factors /= np.roll(backward[rows, states], 1)
        factors[firsts] = forward[rows[firsts], states[firsts]] * backward[rows[firsts], states[firsts]]
        probabilities = np.exp(sum_by(owners, np.log(np.maximum(factors, 1e-300)), len(starts)))

        for inner, neighbours, table, moves, joined, own in (
            (~np.isin(starts, lattice.firsts), starts - 1, forward, self._moves.T, joins.T, states[firsts]),
            (~np.isin(ends - 1, lattice.lasts), ends, ahead, self._moves, joins, states[lasts]),
        ):
            ways = table[lattice.rows[neighbours[inner]]] * moves[own[inner]]
            probabilities[inner] *= (ways * ~joined[own[inner]]).sum(axis=1) / ways.sum(axis=1)
        return np.asarray(np.minimum(probabilities, 1.0))


def restrict(scores: Floats, allowed: Mask) -> Floats:
    """Scores under which only paths through the allowed states count."""
    return np.where(allowed, scores, IMPOSSIBLE)
