"""Distances, kNN, splits and cross-validation against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import mode
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from course_lib import (
    KNearestNeighbors,
    cross_validate_k,
    distances_no_loops,
    distances_one_loop,
    distances_two_loops,
    l1_distance,
    l2_distance,
    load,
    majority_vote,
    stratified_folds,
    stratified_split,
)
from course_lib._support.validation import NotFittedError

SCIPY_NAMES = {"l1": "cityblock", "l2": "euclidean"}
X, y = np.arange(12.0).reshape(6, 2), np.array([0, 1, 0, 1, 0, 1])


def test_worked_example_does_not_wrap_around():
    a = np.uint8([[56, 32, 10, 18], [90, 23, 128, 133], [24, 26, 178, 200], [2, 0, 255, 220]])
    b = np.uint8([[10, 20, 24, 17], [8, 10, 89, 100], [12, 16, 178, 170], [4, 32, 233, 112]])
    assert l1_distance(a, b) == 456
    assert round(l2_distance(a, b), 2) == 162.11


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_distance_tables_agree_with_scipy(dtype):
    images = np.random.default_rng(0).integers(0, 256, (12, 3, 2)).astype(dtype)
    rows = images.reshape(12, -1)
    tables = [("l2", distances_no_loops(images[:5], images))]
    for metric in SCIPY_NAMES:
        tables.append((metric, distances_one_loop(images[:5], images, metric)))
        tables.append((metric, distances_two_loops(images[:5], images, metric)))
    for metric, table in tables:
        assert table.dtype == (np.float32 if dtype == np.float32 else np.float64)
        np.testing.assert_allclose(table, cdist(rows[:5], rows, SCIPY_NAMES[metric]), rtol=1e-6)


def test_no_loops_survives_a_slightly_negative_square():
    points = np.random.default_rng(0).random((50, 30))
    assert np.diag(distances_no_loops(points, points)).max() < 1e-6


def test_votes_agree_with_scipy_ties_included():
    labels = np.random.default_rng(0).choice([0, 3, 10**9], (200, 4))
    np.testing.assert_array_equal(majority_vote(labels), mode(labels, axis=1).mode)


@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_classifier_and_cross_validation_agree_with_scikit_learn(metric):
    rng = np.random.default_rng(0)
    labels = np.sort(rng.integers(0, 4, 203))
    points, queries = rng.normal(size=(203, 5)) + labels[:, None], rng.normal(size=(50, 5)) + 1
    points.flags.writeable = queries.flags.writeable = False
    ks = [8, 1, 4]
    splits = [(np.delete(np.arange(203), part), part) for part in stratified_folds(labels, 4)]
    for k, accuracies in zip(ks, cross_validate_k(points, labels, ks, 4, metric), strict=True):
        ours = KNearestNeighbors(k, metric).fit(points, labels)
        theirs = KNeighborsClassifier(k, metric=metric).fit(points, labels)
        np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
        np.testing.assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))
        np.testing.assert_allclose(accuracies, cross_val_score(theirs, points, labels, cv=splits))


def test_accuracy_on_the_sample():
    data = load("sample")
    knn = KNearestNeighbors(k=5).fit(data.X_train, data.y_train)
    assert knn.score(data.X_test, data.y_test) == 0.81


def test_float32_distances_stay_float32():
    knn = KNearestNeighbors(k=1).fit(X.astype(np.float32), y)
    assert knn.kneighbors(X.astype(np.float32))[0].dtype == np.float32


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError, match="fit"):
        KNearestNeighbors().predict(X)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: KNearestNeighbors(k=0), "k must be a whole number"),
        (lambda: KNearestNeighbors(metric="L2"), "lower-case"),
        (lambda: KNearestNeighbors(k=7).fit(X, y), "at most 6"),
        (lambda: KNearestNeighbors().fit(X, y[:5]), "6 examples but 5 labels"),
        (lambda: KNearestNeighbors().fit(X, y).predict(X[:, :1]), "2 are expected"),
        (lambda: KNearestNeighbors().fit(X, y).predict([[np.nan, 0]]), "NaN"),
        (lambda: cross_validate_k(X, y, 3), "must list the values"),
        (lambda: cross_validate_k(X, y, [4], folds=2), "at most 3"),
        (lambda: cross_validate_k(X, y, [1], folds=7), "folds must be"),
        (lambda: cross_validate_k(X, y, [1], metric="cosine"), "metric must be"),
        (lambda: stratified_split(X, y, 6), "at least one example on each side"),
        (lambda: stratified_split(X[:5], y), "5 examples but y has 6"),
        (lambda: l1_distance(X, X.T), "one shape"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


@settings(deadline=None, derandomize=True)
@given(st.lists(st.integers(5, 40), min_size=1, max_size=5), st.integers(2, 4), st.integers(0, 9))
def test_splits_of_sorted_labels_are_stratified_seeded_partitions(counts, folds, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    everyone = np.arange(len(labels))
    parts = stratified_folds(labels, folds, seed)
    train, _, held, held_labels = stratified_split(everyone, labels, 0.3, seed)
    for pieces in (parts, [train, held]):
        np.testing.assert_array_equal(np.sort(np.concatenate(pieces)), everyone)
    for part in parts:
        assert (np.abs(np.bincount(labels[part]) - np.divide(counts, folds)) < 1).all()
    fair = np.multiply(counts, len(held) / len(labels))
    assert (np.abs(np.bincount(held_labels, minlength=len(counts)) - fair) <= 1).all()
    np.testing.assert_array_equal(held_labels, labels[held])
    np.testing.assert_array_equal(held, stratified_split(everyone, labels, 0.3, seed)[2])
