"""The fast search against brute force by direct differences, on inputs built to trip it."""

import os
import tracemalloc
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from course_lib import KNearestNeighbors, load, photograph, plain_neighbours, stratified_folds
from course_lib._fast.search import (
    blocks,
    cells,
    find_neighbours,
    folds,
    neighbours_in_other_folds,
    pruning,
)
from course_lib._fast.search.bounds import Frame, GroupSumBound, ProjectionBound, all_bounds
from course_lib._fast.search.brute_force import brute_force
from course_lib._fast.search.directions import correlated_groups, principal_directions
from course_lib._fast.search.measuring import measure_table, squared_byte_table
from course_lib._fast.search.strategy import learned_bound
from course_lib._support import progress, threads

METRICS = ["l1", "l2"]
PATTERNS = ["noise", "smooth", "duplicates", "near copies", "extremes", "constant", "two clouds"]
NUMBERS = {
    "bytes": lambda X: np.rint(X * 255).astype(np.uint8),
    "whole floats": lambda X: np.rint(X * 255),
    "bits": lambda X: X > 0.5,
    "signed bytes": lambda X: np.rint(X * 255 - 128).astype(np.int8),
    "16-bit": lambda X: np.rint(X * 65535).astype(np.uint16),
    "offset integers": lambda X: np.rint(X * 3).astype(np.int64) + 10**12,
    "float32": lambda X: X.astype(np.float32) - 0.3,
    "huge float32": lambda X: (X * 1e35 - 3e34).astype(np.float32),
    "tiny float32": lambda X: (X * 1e-41).astype(np.float32),
    "offset float32": lambda X: (X + 1e5).astype(np.float32),
    "tenths": lambda X: np.rint(X * 3) / 10,
    "huge offset": lambda X: X + 1e13,
    "huge": lambda X: X * 1e130 - 1,
    "tiny": lambda X: X * 1e-30,
    "underflowing": lambda X: X * 1e-162,
    "mixed scales": lambda X: X * np.logspace(-30, 10, X.shape[1]),
}


def unit_examples(pattern, count, features, rng):
    noise = rng.random((count, features))
    smooth = rng.random((count, 2)) @ rng.random((2, features)) / 2
    copies = smooth[rng.integers(0, 4, count)]
    return {
        "noise": noise,
        "smooth": smooth,
        "duplicates": copies,
        "near copies": copies + 1e-7 * noise,
        "extremes": np.repeat(rng.integers(0, 2, (count, 1)), features, axis=1) ^ (noise < 0.02),
        "constant": np.full((count, features), 0.5),
        "two clouds": rng.integers(0, 2, (count, 1)) * 0.99 + 0.01 * smooth,
    }[pattern].astype(float)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    features = draw(st.sampled_from([1, 2, 3, 7, 8, 9, 64, 257, 1100]))
    queries, examples = draw(st.integers(1, 20)), draw(st.integers(70, 300))
    unit = unit_examples(draw(st.sampled_from(PATTERNS)), queries + examples, features, rng)
    both = NUMBERS[draw(st.sampled_from(sorted(NUMBERS)))](unit)
    return both[:queries], both[queries:]


def oracle(X, X_train, k, metric):
    return plain_neighbours(X.astype(float), X_train.astype(float), k, metric)


def assert_same(found, expected):
    np.testing.assert_array_equal(found[1], expected[1])
    np.testing.assert_array_equal(found[0], expected[0].astype(found[0].dtype))


def every_bound(X, X_train):
    frame = Frame(X, X_train, X_train[:30])
    sample, size = frame.place(X_train[:30]), min(X.shape[1], 7)
    return [
        ProjectionBound(frame),
        ProjectionBound(frame, principal_directions(sample, size)),
        GroupSumBound(frame, correlated_groups(sample, size)),
    ]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(problems(), st.sampled_from([1, 2, 9, 70]), st.sampled_from(METRICS))
def test_search_equals_the_plain_version(problem, k, metric):
    assert_same(find_neighbours(*problem, k, metric), oracle(*problem, k, metric))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(problems())
def test_no_bound_rules_out_a_pair_at_its_own_distance(problem):
    X, X_train = problem
    for bound in every_bound(X, X_train):
        table = all_bounds(bound, bound.summarize(X), bound.summarize(X_train))
        assert (table <= bound.limit(measure_table(X, X_train, bound.metric))).all()


def test_without_their_margins_the_bounds_would_be_wrong():
    X = unit_examples("near copies", 100, 257, np.random.default_rng(0))
    X += np.linspace(0, 1e-3, 100)[:, None]
    for bound in every_bound(X, X):
        bound.margin = 0
        table = all_bounds(bound, bound.summarize(X), bound.summarize(X))
        assert (table > bound.limit(measure_table(X, X, bound.metric)) + 1e-12).any()


def cells_of(bound, X_train, count):
    """As many cells as asked for, whether or not they would save time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "WORTH_CELLS", -1)
        return cells.Cells(bound, X_train, count, threads=1)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(problems(), st.sampled_from([2, 7, 300]))
def test_no_cell_is_ruled_out_at_the_distance_of_its_nearest_member(problem, count):
    X, X_train = problem
    distances = measure_table(X, X_train, "l2")
    for bound in every_bound(X, X_train)[:2]:
        divided = cells_of(bound, X_train, count)
        assert sorted(divided.indices) == list(range(len(X_train)))
        nearest = np.transpose([distances[:, cell].min(axis=1) for cell in divided.members])
        assert (divided.survey(bound.summarize(X))[0] <= bound.limit(nearest)).all()


@settings(max_examples=150, deadline=None, derandomize=True)
@given(problems(), st.integers(1, 10), st.integers(1, 14), st.sampled_from([0, 1]))
def test_pruning_with_each_bound_equals_the_plain_version(problem, k, count, share):
    X, X_train = problem
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pruning, "FALLBACK_COST", 0)
        for bound in every_bound(X, X_train):
            most = len(X_train) // (k + bound.spare_seeds)  # a cell must hold a query's seeds
            divided = cells_of(bound, X_train, min(count, most))
            fallback = partial(brute_force, metric=bound.metric)
            found = pruning.pruned_search(X, X_train, k, divided, fallback, share)
            assert_same(found, oracle(X, X_train, k, bound.metric))


def crops(count, side, rng):
    """Crops of a photograph whose sky is washed out, so that many are equal or nearly so."""
    picture = np.minimum(photograph("coffee")[:, :, 1], 150)
    windows = np.lib.stride_tricks.sliding_window_view(picture, (side, side))
    rows, columns = (rng.integers(0, size, count) for size in windows.shape[:2])
    return windows[rows, columns].reshape(count, -1)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.integers(0, 2**32),
    st.sampled_from([2, 5, 9]),
    st.sampled_from(["bytes", "16-bit", "float32", "huge offset", "tiny"]),
    st.sampled_from([1, 10, 25]),
    st.booleans(),
)
def test_crops_of_a_photograph_equal_the_plain_version(seed, side, numbers, k, threaded):
    both = NUMBERS[numbers](crops(10_000, side, np.random.default_rng(seed)) / 255)
    X, X_train = both[:1000], both[1000:]
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2):
        patch.setattr(threads, "available", lambda: threaded)
        distances, indices = find_neighbours(X, X_train, k, "l2")
    assert_same((distances[::12], indices[::12]), oracle(X[::12], X_train, k, "l2"))


def test_most_crops_are_never_looked_at(monkeypatch):
    both = crops(22_000, 8, np.random.default_rng(0))
    table, pairs = ProjectionBound.table, []

    def counting(self, queries, examples, out):
        pairs.append(out.size)
        return table(self, queries, examples, out)

    monkeypatch.setattr(ProjectionBound, "table", counting)
    find_neighbours(both[:2000], both[2000:], 10, "l2")
    assert 2000 * 10 < sum(pairs) < 2000 * 20_000 / 4


@pytest.mark.parametrize("features", [1024, 1025, 3072, 40_000, 70_000])
def test_bytes_stay_exact_where_float32_and_int32_run_out(features):
    rng = np.random.default_rng(0)
    X = np.repeat(np.array([[0], [255], [0], [255]], np.uint8), features, axis=1)
    X ^= rng.random(X.shape) < 0.01
    gaps = np.abs(X[:, None].astype(np.int64) - X)
    np.testing.assert_array_equal(squared_byte_table(X, X), (gaps**2).sum(axis=2))
    np.testing.assert_array_equal(measure_table(X, X, "l2"), np.sqrt((gaps**2).sum(axis=2)))
    np.testing.assert_array_equal(measure_table(X, X, "l1"), gaps.sum(axis=2))


@pytest.mark.parametrize("metric", METRICS)
def test_the_largest_integers_that_float64_holds_are_told_apart(metric):
    X_train = 2**53 - np.array([[2], [1], [0], [1], [2**54]], np.int64)
    distances, indices = find_neighbours(X_train[[2]], X_train, 5, metric)
    assert indices.tolist() == [[2, 1, 3, 0, 4]]
    assert distances.tolist() == [[0, 1, 1, 2, 2**54]]


@pytest.mark.parametrize("large", [np.int64(2**53 + 1), np.int64(-(2**63)), np.uint64(2**64 - 1)])
@pytest.mark.parametrize("other", [1, 0.5])
def test_integers_that_float64_would_round_are_refused(large, other):
    for X, X_train in [(large, other), (other, large)]:
        with pytest.raises(ValueError, match="Subtract a constant"):
            KNearestNeighbors(k=1).fit(np.array([[X_train]]), [0]).predict(np.array([[X]]))


def test_floats_whose_squares_overflow_are_refused():
    with pytest.raises(ValueError, match="Divide them all"):
        find_neighbours(np.array([[1e200]]), np.array([[0.5]]), 1, "l2")


@pytest.mark.parametrize("metric", METRICS)
def test_mixed_dtypes_and_memory_orders(metric):
    unit = unit_examples("smooth", 330, 200, np.random.default_rng(0))
    forms = [NUMBERS["bytes"](unit), np.asfortranarray(unit * 255), (unit * 300).astype("f2")]
    for queries, examples in product(forms, forms):
        X, X_train = queries[:30], examples[30:]
        assert_same(find_neighbours(X, X_train, 3, metric), oracle(X, X_train, 3, metric))


@pytest.fixture(scope="module")
def garments():
    """Enough images for the bounds to be chosen, with exact duplicates among them."""
    data = load("sample")
    X = data.X_train
    X_train = np.concatenate([X, X[:, :, ::-1], X[:4000]]).reshape(-1, 784)
    return data.X_test.reshape(-1, 784), X_train


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(("metric", "queries"), [("l1", 100), ("l2", 1000)])
def test_real_images_on_two_threads(garments, metric, queries, scaled):
    X, X_train = garments[0][:queries], garments[1]
    if scaled:
        X, X_train = X / np.float32(255), X_train / np.float32(255)
    assert learned_bound(X, X_train, 5, metric) is not None
    with threadpool_limits(2):
        before = threadpool_info()
        distances, indices = find_neighbours(X, X_train, 5, metric)
        assert threadpool_info() == before
    some = slice(None, None, queries // 10)
    assert_same((distances[some], indices[some]), oracle(X[some], X_train, 5, metric))


@pytest.mark.parametrize("metric", METRICS)
def test_noise_is_left_to_brute_force(metric):
    X = np.random.default_rng(0).integers(0, 256, (17_000, 256), dtype=np.uint8)
    assert learned_bound(X[:1000], X[1000:], 5, metric) is None


@settings(max_examples=40, deadline=None, derandomize=True)
@given(problems(), st.sampled_from([2, 5, 70]), st.sampled_from(METRICS))
def test_folds_equal_separate_searches(problem, count, metric):
    X = problem[1]
    parts = stratified_folds(np.arange(len(X)) % 3, count)
    found = neighbours_in_other_folds(X, parts, 7, metric)
    for part in parts:
        others = np.delete(np.arange(len(X)), part)
        np.testing.assert_array_equal(found[part], others[oracle(X[part], X[others], 7, metric)[1]])


@pytest.mark.parametrize("count", [2, 3, 40])
def test_one_table_of_several_blocks_equals_separate_searches(monkeypatch, count):
    X = np.random.default_rng(0).integers(0, 3, (1700, 6), dtype=np.uint8)
    parts = stratified_folds(np.arange(len(X)) % 3, count)
    together = neighbours_in_other_folds(X, parts, 20, "l2")
    monkeypatch.setattr(folds, "MAX_TABLE_SIDE", 0)
    np.testing.assert_array_equal(together, neighbours_in_other_folds(X, parts, 20, "l2"))


def test_only_long_searches_show_progress(monkeypatch, capsys):
    monkeypatch.setattr(blocks, "TABLE_ENTRIES", 1000)
    X = np.random.default_rng(0).random((100, 3))
    find_neighbours(X, X, 1, "l1")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "NOTEBOOK_DELAY", 0)
    find_neighbours(X, X, 1, "l1")
    assert "Finding neighbours" in capsys.readouterr().err


@pytest.mark.skipif("COURSE_TEST_CIFAR10" not in os.environ, reason="needs a copy of CIFAR-10")
def test_full_cifar10_gives_the_known_accuracy_in_under_a_gigabyte():
    data = load(os.environ["COURSE_TEST_CIFAR10"])
    tracemalloc.start()
    try:
        knn = KNearestNeighbors(k=1).fit(data.X_train, data.y_train)
        accuracy = knn.score(data.X_test, data.y_test)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert accuracy == pytest.approx(0.353, abs=0.0005)  # JPEG decoders differ slightly
    assert peak < 10**9
