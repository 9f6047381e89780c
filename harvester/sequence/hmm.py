"""Trains a hidden Markov model: smoothed counts, then Baum-Welch over whatever is unlabelled."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Mask, sum_by
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.lattice import IMPOSSIBLE, Lattice, Posterior, restrict
from harvester.sequence.observations import Observations
from harvester.sequence.states import States

_TRANSITION_SHARE = 0.1  # of the smoothing of emissions


def train_hmm(
    seen: Observations, levels: Sequence[str], states: States, allowed: Mask, rounds: int = 3, smoothing: float = 1.0
) -> Chain:
    """`levels` are templates from coarse to fine, such as shape and then word. Each must determine the one before."""
    known = allowed * (allowed.sum(axis=1, keepdims=True) == 1).astype(np.float32)
    lattice, counts = Lattice(seen.starts), np.zeros(states.permitted.shape)
    counts[:-1, :-1] = seen.shifted(known, -1, 0).T @ known
    counts[-1, :-1], counts[:-1, -1] = known[lattice.firsts].sum(axis=0), known[lattice.lasts].sum(axis=0)
    chain = _estimate(seen, levels, states, known, counts, smoothing)
    for _ in range(rounds if allowed.sum() > len(allowed) else 0):
        chain = reestimate(chain, seen, allowed, smoothing)
    return chain


def reestimate(chain: Chain, seen: Observations, allowed: Mask, smoothing: float = 1.0) -> Chain:
    """One round of Baum-Welch, over the paths through the allowed states."""
    posterior = Posterior(Lattice(seen.starts), restrict(chain.scores(seen), allowed), chain.transitions)
    counts = posterior.transition_counts()
    return _estimate(seen, list(chain.weights), chain.states, posterior.marginals(), counts, smoothing)


def _estimate(
    seen: Observations, levels: Sequence[str], states: States, occupancy: Floats, counts: Floats, smoothing: float
) -> Chain:
    moves = (counts + _TRANSITION_SHARE * smoothing) * states.permitted
    transitions = _log(moves / moves.sum(axis=1, keepdims=True))
    return Chain(states, _emissions(seen, levels, occupancy, smoothing), transitions)


def _emissions(seen: Observations, levels: Sequence[str], occupancy: Floats, smoothing: float) -> dict[str, Weights]:
    """Witten-Bell back-off, in which the coarse levels count distinct words and not tokens, as in Kneser-Ney.

    A level's weights are what it adds to the levels before, so their sum at a token is the log probability at the
    finest level that knows it, up to a factor that all states share.
    """
    distinct = [np.unique(seen.values(level), return_index=True, return_inverse=True) for level in levels]
    tallies, below, amounts = [], np.arange(len(seen)), occupancy
    for values, examples, of_token in reversed(distinct):
        tallies.append(np.stack([sum_by(of_token[below], column, len(values)) for column in amounts.T], axis=1))
        below, amounts = examples, np.minimum(tallies[0], 1) if len(tallies) == 1 else tallies[-1]
    tallies.reverse()
    novelties = [smoothing * (np.minimum(tally, 1).sum(axis=0) + 1) for tally in tallies]
    escapes = [novelty / (tally.sum(axis=0) + novelty) for tally, novelty in zip(tallies, novelties, strict=True)]

    weights = {}
    above, scored, parent_of = np.ones((1, occupancy.shape[1])), np.zeros((1, 1)), np.zeros(len(seen), np.int64)
    for depth, (level, (values, examples, of_token)) in enumerate(zip(levels, distinct, strict=True)):
        parents = parent_of[examples]
        share = 1 / (np.bincount(parents)[parents, None] + 1)  # one share is kept for values never seen
        tally, novelty = tallies[depth], novelties[depth]
        above = (tally + novelty * above[parents] * share) / (tally.sum(axis=0) + novelty)
        score = _log(above * np.prod(escapes[depth + 1 :], axis=0))
        weights[level] = Weights.of(values, score - scored[parents])
        scored, parent_of = score, of_token
    return weights


def _log(probabilities: Floats) -> Floats:
    return np.log(probabilities, out=np.full(probabilities.shape, IMPOSSIBLE), where=probabilities > 0)
