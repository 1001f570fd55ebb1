"""The two-layer network against finite differences, the autodiff engine and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from course_lib import (
    DivergenceWarning,
    Layers,
    LinearClassifier,
    Node,
    TwoLayerNetwork,
    check_gradient,
    load,
    network_forward,
    network_loss,
    random_layers,
    toy,
)
from course_lib._support.validation import NotFittedError

quick = settings(max_examples=25, deadline=None, derandomize=True)


@st.composite
def problems(draw):
    N, D, M, K = (draw(st.integers(low, 6)) for low in (1, 1, 1, 2))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    layers = Layers(*(rng.normal(0, 0.7, shape) for shape in [(M, D), M, (K, M), K]))
    return layers, rng.normal(size=(N, D)), rng.integers(K, size=N), draw(st.sampled_from([0, 0.3]))


@quick
@given(problems())
def test_gradient_agrees_with_finite_differences(problem):
    layers, *rest = problem

    def objective(vector):
        loss, gradients = network_loss(layers.with_vector(vector), *rest)
        return loss, gradients.to_vector()

    check = check_gradient(objective, layers.to_vector())
    assert check.passed, check


@quick
@given(problems())
def test_loss_and_gradient_agree_with_the_autodiff_engine(problem):
    layers, X, y, reg = problem
    W1, b1, W2, b2 = nodes = [Node(part) for part in layers]
    scores = (X @ W1.T + b1).relu() @ W2.T + b2
    losses = scores.exp().sum(axis=1).log() - scores[np.arange(len(y)), y]
    expected = losses.mean() + reg * ((W1**2).sum() + (W2**2).sum())
    expected.backward()

    loss, gradients = network_loss(layers, X, y, reg)
    assert loss == pytest.approx(expected.value, rel=1e-10)
    for gradient, node in zip(gradients, nodes, strict=True):
        np.testing.assert_allclose(gradient, node.grad, rtol=1e-9, atol=1e-12)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_weights_give_scikit_learns_loss():
    X, y = toy.spiral()
    oracle = MLPClassifier((7,), max_iter=30, random_state=0).fit(X, y)
    (W1, W2), (b1, b2) = oracle.coefs_, oracle.intercepts_
    loss, _ = network_loss(Layers(W1.T, b1, W2.T, b2), X, y)
    assert loss == pytest.approx(log_loss(y, oracle.predict_proba(X)), rel=1e-10)


def test_float32_stays_float32_and_huge_scores_do_not_overflow():
    layers, X = random_layers(4, 5, 3), np.full((2, 4), 1e4, np.float32)
    loss, gradients = network_loss(layers, X, [0, 1], reg=0.1)
    assert np.isfinite(loss)
    assert {a.dtype.name for a in (*gradients, *network_forward(layers, X))} == {"float32"}


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_defaults_split_a_spiral_that_no_line_can(scale):
    (X, y), (X_new, y_new) = toy.spiral(), toy.spiral(seed=1)
    assert LinearClassifier().fit(scale * X, y).score(scale * X_new, y_new) < 0.6
    assert TwoLayerNetwork().fit(scale * X, y).score(scale * X_new, y_new) > 0.97


def test_defaults_work_on_raw_pixels():
    data = load("sample")
    network = TwoLayerNetwork().fit(data.X_train, data.y_train)
    assert network.score(data.X_test, data.y_test) > 0.83
    assert network.templates.shape == (100, 28, 28)
    assert network.layers.W1.dtype == np.float32


def test_a_run_depends_on_the_seed_alone_and_changes_no_argument():
    X, y = toy.moons()
    X.flags.writeable = y.flags.writeable = False
    first, again, other = (TwoLayerNetwork(steps=20, seed=s).fit(X, y).scores(X) for s in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_step_that_is_too_large_is_named():
    with pytest.warns(DivergenceWarning, match="step size is too large"):
        network = TwoLayerNetwork(step_size=1e4).fit(*toy.spiral())
    assert network.history.diverged


def test_bad_input_gets_a_remedy():
    X, y = toy.xor()
    with pytest.raises(NotFittedError):
        TwoLayerNetwork().predict(X)
    with pytest.raises(ValueError, match="hidden must be a whole number"):
        TwoLayerNetwork(hidden=0)
    with pytest.raises(ValueError, match="200 examples but 199 labels"):
        TwoLayerNetwork().fit(X, y[1:])
    with pytest.raises(ValueError, match="2 are expected"):
        TwoLayerNetwork(steps=1).fit(X, y).predict(np.ones((4, 3)))


def test_images_unlike_the_training_set_are_noticed():
    images = np.random.default_rng(0).integers(0, 256, (8, 6, 6, 3), dtype=np.uint8)
    network = TwoLayerNetwork(steps=1).fit(images, [0, 1] * 4)
    with pytest.raises(ValueError, match="axes in the same order"):
        network.predict(np.moveaxis(images, 3, 1))
    with pytest.warns(UserWarning, match="one scale"):
        network.predict(images / 255)
