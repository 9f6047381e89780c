import numpy as np
import pytest
from scipy.sparse import csr_array

from harvester.learning import (
    MissingSignalError,
    Recipe,
    fit_choices,
    fit_logistic,
    load_networks,
    logit,
    save_networks,
    sigmoid,
    train_network,
)
from harvester.learning.linear import choice_loss

SIGNALS = ["across", "up", "constant"]
QUICK = Recipe(hidden=(16,), dropout=0, batch=64, rate=0.02, decay=0)


@pytest.fixture(scope="module")
def quadrants():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    matrix = np.column_stack([points * [1000, 1] + [5000, 0], np.ones(len(points))])
    return matrix, points.prod(axis=1) > 0


@pytest.fixture(scope="module")
def network(quadrants):
    return train_network(SIGNALS, *quadrants, rows=np.arange(2000), recipe=QUICK)


def test_a_network_learns_what_no_line_separates(network, quadrants):
    matrix, labels = quadrants
    assert ((network.forward(matrix) > 0) == labels)[2000:].mean() > 0.95


def test_the_same_seed_gives_the_same_network(network, quadrants):
    again = train_network(SIGNALS, *quadrants, rows=np.arange(2000), recipe=QUICK)
    assert np.array_equal(again.forward(quadrants[0]), network.forward(quadrants[0]))


def test_a_saved_network_finds_its_signals_by_name(network, quadrants, tmp_path):
    matrix, _ = quadrants
    save_networks({"first": network}, tmp_path / "model.npz")
    columns = {"other": matrix[:, 0], "constant": matrix[:, 2] + 9, "up": matrix[:, 1], "across": matrix[:, 0]}
    loaded = load_networks(tmp_path / "model.npz")["first"]
    assert loaded.logits(columns) == pytest.approx(network.forward(matrix), abs=0.05)


def test_a_missing_signal_is_an_error(network):
    with pytest.raises(MissingSignalError, match="up"):
        network.logits({"across": np.zeros(1), "constant": np.zeros(1)})


def test_training_goes_on_from_a_copy(network, quadrants):
    matrix, labels = quadrants
    before = network.forward(matrix)
    gentle = Recipe(rate=1e-5, dropout=0)
    tuned = train_network(SIGNALS, matrix, labels, rows=np.arange(20), recipe=gentle, start=network).forward(matrix)
    assert np.array_equal(network.forward(matrix), before)
    assert not np.array_equal(tuned, before)
    assert ((tuned > 0) == labels).mean() > 0.95


def test_weights_set_the_odds():
    labels = np.arange(4000) % 2
    trained = train_network(["x"], np.zeros((4000, 1)), labels, weights=1 + 3 * labels, recipe=QUICK)
    assert sigmoid(trained.forward(np.zeros((1, 1))))[0] == pytest.approx(0.8, abs=0.03)


def test_training_refuses_a_signal_that_is_not_a_number():
    with pytest.raises(ValueError, match="finite"):
        train_network(["x"], np.array([[0.0], [np.nan]]), np.array([0, 1]), recipe=QUICK)


@pytest.mark.parametrize("as_matrix", [np.asarray, csr_array])
def test_logistic_regression_recovers_weights_and_intercepts(as_matrix):
    matrix, groups = np.random.default_rng(0).normal(size=(500, 2)), np.arange(500) % 2
    labels = sigmoid(matrix @ [2, -1] + 3 * groups - 1)
    fitted = fit_logistic(as_matrix(matrix), labels, groups=groups, penalty=0)
    assert [*fitted.weights, *fitted.intercepts] == pytest.approx([2, -1, -1, 2], abs=0.01)


def test_choices_are_fitted_to_their_frequency():
    right = np.array([1, 0] * 3 + [0, 1], bool)
    weights = fit_choices(np.array([[1.0], [0.0]] * 4), np.arange(8) // 2, right, penalty=0)
    assert weights[0] == pytest.approx(logit(0.75), abs=0.01)


@pytest.mark.parametrize("may_abstain", [False, True])
def test_the_slope_of_the_choice_loss_is_its_derivative(may_abstain):
    scores, owners = np.random.default_rng(0).normal(size=9), np.arange(9) // 3
    right = np.array([1, 1, 0, 0, 0, 0, 0, 0, 1], bool)
    value, slope = choice_loss(scores, owners, right, may_abstain)
    nudged = [choice_loss(scores + 1e-6 * step, owners, right, may_abstain)[0] for step in np.eye(9)]
    assert slope == pytest.approx((np.array(nudged) - value) / 1e-6, abs=1e-4)


def test_side_tasks_are_learned_from_and_then_dropped(quadrants):
    matrix, labels = quadrants
    tasks = np.column_stack([labels, 1 - labels])
    network = train_network(SIGNALS, matrix, tasks, rows=np.arange(2000), recipe=QUICK)
    assert network.layers[-1].weights.shape[-1] == 1
    assert np.mean((network.forward(matrix[2000:]) > 0) == labels[2000:]) > 0.9
