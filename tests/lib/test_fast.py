"""Each tuned routine gives what the plain one does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import course_lib as cl
from course_lib import classifier, network
from course_lib._fast import clustering, descent
from course_lib._support import threads
from course_lib.features.visual_words import k_means_step

quick = settings(max_examples=60, deadline=None, derandomize=True)

MODELS = {
    "softmax": lambda **more: cl.LinearClassifier("softmax", snapshot_every=4, **more),
    "hinge": lambda **more: cl.LinearClassifier("hinge", momentum=0.5, **more),
    "network": lambda **more: cl.TwoLayerNetwork(40, **more),
}
each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


def examples(kind, N, D, K=4):
    rng = np.random.default_rng(0)
    pixels, y = rng.integers(256, size=(N, D), dtype=np.uint8), np.arange(N) % K
    if kind == "features":
        return pixels * rng.uniform(0.1, 10, D) + 1e6, y
    return (pixels if kind == "bytes" else pixels.reshape(N, 1, D) / 255), y


@each_model
@pytest.mark.parametrize("kind", ["bytes", "images", "features"])
@pytest.mark.parametrize(
    ("N", "D", "K", "batch_size"), [(3, 1, 2, 1), (70, 784, 40, 256), (300, 2100, 4, 255)]
)
def test_tuned_training_takes_the_plain_steps(make, kind, N, D, K, batch_size, monkeypatch):
    X, y = examples(kind, N, D, K)
    runs = []
    for threshold in (0, np.inf):
        monkeypatch.setattr(descent, "LARGE_BATCH", threshold)
        model = make(reg=0.05, step_size=0.1, steps=8, batch_size=batch_size, seed=3)
        runs.append(model.fit(X, y).history)
    tuned, plain = runs
    tolerance = 1e-4 if kind == "bytes" else 1e-10  # bytes train in float32
    assert tuned.weights.dtype == plain.weights.dtype
    assert_allclose(tuned.losses, plain.losses, rtol=tolerance)
    assert_allclose(tuned.weights, plain.weights, atol=tolerance)
    assert_allclose(tuned.snapshots, plain.snapshots, atol=tolerance)


@pytest.mark.parametrize(
    ("model", "module", "loss"),
    [
        (cl.LinearClassifier("softmax", steps=5), classifier, "softmax_loss"),
        (cl.LinearClassifier("hinge", steps=5), classifier, "hinge_loss"),
        (cl.TwoLayerNetwork(steps=5), network, "network_loss"),
    ],
)
def test_plain_training_calls_the_books_loss_at_every_step(model, module, loss, monkeypatch):
    calls, original = [], getattr(module, loss)
    monkeypatch.setattr(module, loss, lambda *given: calls.append(given) or original(*given))
    assert len(model.fit(*cl.toy.blobs()).history.losses) == len(calls) == 6


@each_model
@pytest.mark.parametrize(
    ("setting", "value"), [("step_size", -1), ("reg", -1), ("batch_size", 0), ("seed", 0.5)]
)
def test_tuned_training_refuses_bad_settings(make, setting, value):
    with pytest.raises(ValueError, match=f"{setting} must be"):
        make().set_params(**{setting: value}).fit(*examples("bytes", 50, 784))


@each_model
@pytest.mark.filterwarnings("error")
def test_tuned_training_reports_divergence_and_keeps_finite_weights(make):
    with pytest.warns(cl.DivergenceWarning):
        model = make(step_size=1e12, steps=30, batch_size=256).fit(*examples("bytes", 256, 2048))
    assert model.history.diverged and np.isfinite(model.history.weights).all()


@each_model
def test_our_threads_change_no_digit(make, monkeypatch):
    X, y = examples("bytes", 3200, 2048)  # enough blocks to share out
    with threadpool_limits(1):
        model = make(steps=3, batch_size=256, step_size=0.1).fit(X, y)
    with threadpool_limits(2):
        scores = model.scores(X)
        if isinstance(model, cl.LinearClassifier):  # the network trains on BLAS's own threads
            assert_array_equal(make().set_params(**model.get_params()).fit(X, y).W, model.W)
    monkeypatch.setattr(threads, "available", lambda: False)
    with threadpool_limits(1):
        assert_array_equal(model.scores(X), scores)


@pytest.mark.parametrize("kind", ["bytes", "images", "features"])
@pytest.mark.parametrize("N", [1, 33, 1100])
def test_tuned_scores_are_the_plain_ones(kind, N):
    X, y = examples(kind, 1100, 2000)
    line, net = (make(steps=3).fit(X[:50], y[:50]) for make in (MODELS["hinge"], MODELS["network"]))
    for model, plain in [
        (line, cl.linear_scores(line.W, line.preprocess(X[:N]), line.b)),
        (net, cl.network_forward(net.layers, net.preprocess(X[:N]))[1]),
    ]:
        scores = model.scores(X[:N])
        assert scores.dtype == plain.dtype
        assert_allclose(scores, plain, atol=1e-5 if kind == "bytes" else 1e-12)


@each_model
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.filterwarnings("error")
def test_tuned_scores_refuse_a_bad_number_even_where_its_weight_is_zero(make, bad):
    X, y = examples("features", 1100, 2000)
    X[:, 7] = 0
    model = make(steps=1, step_size=0.01).fit(X[:20], y[:20])
    X[1099, 7] = bad
    with pytest.raises(ValueError, match=r"NaN or infinity.*\(1099, 7\)"):
        model.predict(X)


@quick
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 30), st.integers(1, 14)),
        elements=st.sampled_from([-1.5, -0.0, 0.0, 2.0]),
    )
)
def test_distinct_rows_are_numpys(points):
    assert_array_equal(points[clustering.distinct_rows(points)], np.unique(points, axis=0))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("N", "count"), [(1, 1), (40, 7), (9000, 64)])
def test_tuned_k_means_takes_the_plain_steps(N, count, dtype):
    rng = np.random.default_rng(0)
    corners = rng.normal(size=(80, 6))
    points = (corners[rng.integers(80, size=N)] + rng.normal(0, 0.001, (N, 6))).astype(dtype)
    plain = start = (corners[:count] + 100 * (np.arange(count) == 2)[:, None]).astype(dtype)
    for _ in range(5):
        plain = k_means_step(points, plain)
    tuned = clustering.fast_k_means_steps(points, start, 5)
    assert tuned.dtype == dtype
    assert_allclose(tuned, plain, atol=1e-5 if dtype == np.float32 else 1e-12)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e4, 1), (0, 1e-22), (0, 1e19), (0, 1e60)])
@pytest.mark.filterwarnings("error")
def test_tuned_k_means_is_not_misled_where_float32_falls_short(offset, scale):
    points = offset + scale * np.random.default_rng(0).normal(size=(20_000, 3))
    plain = points[:64]
    for _ in range(4):
        plain = k_means_step(points, plain)
    tuned = clustering.fast_k_means_steps(points, points[:64], 4)
    assert_allclose(tuned / scale, plain / scale, rtol=0, atol=1e-8)
