"""The lattice, HMM and CRF against brute force, hmmlearn and python-crfsuite."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from harvester.arrays import locate
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.crf import Training, find_features, train_crf
from harvester.sequence.finder import Finder
from harvester.sequence.hmm import reestimate, train_hmm
from harvester.sequence.induction import induce_features
from harvester.sequence.lattice import Lattice, Posterior, restrict
from harvester.sequence.observations import Observations, number_values
from harvester.sequence.states import UNKNOWN, Scheme, Span, States

FREE = States(["a", "b"], Scheme.IO)  # three states, and every transition is permitted


def symbols(values, starts):
    return Observations(np.array(starts), np.array(values), {"word": number_values(np.arange(max(values) + 1))})


def every_path(scores, transitions):
    edge = len(transitions) - 1
    paths = list(product(range(edge), repeat=len(scores)))
    totals = [scores[range(len(p)), p].sum() + sum(transitions[m] for m in pairwise([edge, *p, edge])) for p in paths]
    return np.array(paths), np.array(totals)


@pytest.mark.parametrize("scheme", Scheme)
@pytest.mark.parametrize("seed", range(3))
def test_the_lattice_agrees_with_brute_force(scheme, seed):
    random, starts = np.random.default_rng(seed), np.array([0, 3, 3, 4, 8, 10])
    states = States(["a"] if scheme == Scheme.BILOU else ["a", "b"], scheme)
    scores = 2 * random.normal(size=(10, len(states)))
    transitions = restrict(random.normal(size=states.permitted.shape), states.permitted)
    lattice = Lattice(starts)
    posterior, best = Posterior(lattice, scores, transitions), lattice.best_path(scores, transitions)

    total, counts, spans = 0, np.zeros(transitions.shape), {}
    for start, end in pairwise(np.unique(starts)):
        paths, totals = every_path(scores[start:end], transitions)
        chances = np.exp(totals - logsumexp(totals))
        total += logsumexp(totals)
        assert best[start:end].tolist() == paths[totals.argmax()].tolist()
        marginals = np.einsum("p,pts->ts", chances, np.eye(len(states))[paths])
        assert posterior.marginals()[start:end] == pytest.approx(marginals)
        for path, chance in zip(paths[chances > 0], chances[chances > 0], strict=True):
            np.add.at(counts, ([-1, *path], [*path, -1]), chance)
            for first, last, label in zip(*states.spans_in(path, np.array([0])), strict=True):
                spans[start + first, start + last, label] = spans.get((start + first, start + last, label), 0) + chance
    assert posterior.log_total == pytest.approx(total)
    assert posterior.transition_counts() == pytest.approx(counts)
    firsts, lasts, labels = np.array(list(spans)).T
    found = posterior.span_probabilities(firsts, lasts, states.of_spans(firsts, lasts, labels), states.joins)
    assert found == pytest.approx(list(spans.values()))


def test_a_long_sequence_with_huge_scores_stays_finite():
    scores = 500 * np.random.default_rng(0).normal(size=(3000, 5)).astype(np.float32)
    permitted = States(["a"], Scheme.BILOU).permitted
    posterior = Posterior(Lattice(np.array([0, 3000])), scores, restrict(np.zeros((6, 6)), permitted))
    assert posterior.marginals().sum(axis=1) == pytest.approx(1)


def test_decoding_and_baum_welch_agree_with_hmmlearn():
    from hmmlearn.hmm import CategoricalHMM

    random = np.random.default_rng(1)
    start, moves, emissions = random.dirichlet([1] * 3), random.dirichlet([1] * 4, 3), random.dirichlet([1] * 6, 3)
    words, starts = random.integers(6, size=90), np.array([0, 20, 21, 60, 90])
    seen = symbols(words, starts)
    transitions = np.log([*moves, [*start, 1]])
    ours = Chain(FREE, {"word": Weights.of(seen.by_form["word"], np.log(emissions.T))}, transitions)

    # It has no probability of ending, so a fourth state emits a seventh symbol after each sequence.
    theirs = CategoricalHMM(4, n_features=7, n_iter=1, init_params="")
    theirs.startprob_, theirs.transmat_ = np.append(start, 0), np.vstack([moves, np.eye(4)[3]])
    theirs.emissionprob_ = np.vstack([np.pad(emissions, [(0, 0), (0, 1)]), np.eye(7)[6]])
    ended = np.insert(words, starts[1:], 6)
    data = ended[:, None], np.diff(starts) + 1
    for _ in range(3):
        assert ours.posterior(seen).log_total == pytest.approx(theirs.score(*data), abs=1e-3)
        assert ours.posterior(seen).marginals() == pytest.approx(theirs.predict_proba(*data)[ended < 6, :3], abs=1e-4)
        assert ours.best_path(seen).tolist() == theirs.predict(*data)[ended < 6].tolist()
        ours = reestimate(ours, seen, np.ones((90, 3), bool), smoothing=1e-9)
        theirs.fit(*data).transmat_[3] = np.eye(4)[3]


def test_baum_welch_learns_a_word_that_is_never_labelled():
    # Word 0 announces a name, 1 is a known name, and 4 occurs only in unlabelled text, where 0 announces it.
    labelled, unlabelled = [0, 1, 2, 3, 2, 3] * 6, [0, 4, 2] * 12
    seen = symbols(labelled + unlabelled, range(0, 73, 3))
    states = States(["a"], Scheme.IOB)
    allowed = states.allowed([*(Span(at, at + 1, "a") for at in range(1, 36, 6)), Span(36, 72, UNKNOWN)], 72)
    before, after = (train_hmm(seen, ["word"], states, allowed, rounds).posterior(seen) for rounds in (0, 5))
    assert after.log_total > before.log_total
    assert after.marginals()[37, 1] > before.marginals()[37, 1]


def test_the_crf_reaches_the_optimum_that_crfsuite_does(log_likelihood, tmp_path):
    import pycrfsuite

    random = np.random.default_rng(2)
    words = random.integers(8, size=300)
    path = np.where(random.random(300) < 0.8, (words + np.roll(words, 1) // 4) % 3, random.integers(3, size=300))
    seen, allowed = symbols(words, range(0, 301, 6)), np.eye(3, dtype=bool)[path]
    templates = ["word", "word@-1", "word@1&word"]
    training = Training(variance=1.0, epochs=250, dropout=0, step=0.4)
    ours = train_crf(seen, find_features(seen, templates), FREE, allowed, training)

    # It has no weights for entering and leaving a sequence, so two features stand in for them.
    items = [[f"{template}={seen.values(template)[at]}" for template in templates] for at in range(300)]
    items = [[*item, *{0: ["first"], 5: ["last"]}.get(at % 6, [])] for at, item in enumerate(items)]
    sequences = [(items[at : at + 6], path[at : at + 6].astype(str).tolist()) for at in range(0, 300, 6)]
    options = {"c2": 0.5, "feature.possible_states": True, "feature.possible_transitions": True}
    trainer, theirs = pycrfsuite.Trainer("lbfgs", options, verbose=False), pycrfsuite.Tagger()
    for sequence in sequences:
        trainer.append(*sequence)
    trainer.train(str(tmp_path / "model"))
    theirs.open(str(tmp_path / "model"))
    labels, marginals, likelihood = [], [], 0
    for own, truth in sequences:
        labels += map(int, theirs.tag(own))
        marginals += [[theirs.marginal(str(state), at) for state in range(3)] for at in range(6)]
        likelihood += np.log(theirs.probability(truth))
    assert log_likelihood(ours, seen, allowed) == pytest.approx(likelihood, rel=0.005)
    assert ours.posterior(seen).marginals() == pytest.approx(np.array(marginals), abs=0.01)
    assert (ours.best_path(seen) == labels).mean() > 0.99


def test_unknown_tokens_are_not_learned_as_outside():
    seen, states = symbols([0, 1, 2] * 40, range(0, 121, 3)), States(["a"], Scheme.BILOU)
    marked = [Span(at, at + 1, "a") for at in range(1, 30, 3)]
    unknown = [Span(at, at + 1, UNKNOWN) for at in range(31, 120, 3)]
    for spans, found in (marked + unknown, 40), (marked, 0):
        chain = train_crf(seen, find_features(seen, ["word"]), states, states.allowed(spans, 120), Training())
        assert len(chain.decode(seen)) == found


def test_induction_finds_the_conjunction_that_no_single_feature_can_replace():
    words = np.random.default_rng(3).integers(2, size=900)
    seen, atoms = symbols(words, range(0, 901, 3)), ["word@-1", "word", "word@1"]
    path = np.zeros(900, int)
    path[1::3] = words[::3] ^ words[2::3]
    allowed, features = np.eye(3, dtype=bool)[path], find_features(seen, atoms)
    induced = induce_features(seen, features, atoms, FREE, allowed, Training())
    assert next(iter(induced)) == "word@-1&word@1"
    plain, better = (
        train_crf(seen, each, FREE, allowed, Training(dropout=0)) for each in (features, features | induced)
    )
    assert (plain.best_path(seen) == path).mean() < 0.95
    assert (better.best_path(seen) == path).all()


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_the_hash_table_finds_what_bisection_does(size):
    random = np.random.default_rng(size)
    values = np.concatenate([np.arange(50, dtype=np.uint64), random.integers(2**64, size=10_000, dtype=np.uint64)])
    keys = np.sort(random.choice(values, size, replace=False))
    assert np.array_equal(Finder(keys).find(values), locate(keys, values))
