"""Tuning without touching the test set: splits, folds and cross-validation (chapter 2).

*Stratified* means that every part holds the classes in the same proportions as the whole, so
that data stored class by class is divided as fairly as shuffled data.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.search import neighbours_in_other_folds
from course_lib._support.arguments import (
    as_examples_and_strata,
    as_held_out_count,
    as_ks,
    as_strata,
    check_folds,
)
from course_lib._support.duplicates import first_copies
from course_lib._support.labels import as_any_labels
from course_lib._support.validation import Array, as_matrix
from course_lib.knn import majority_vote


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 0) -> list[Array]:
    """Deal the examples out, like cards, into `folds` sorted arrays of indices."""
    order = _shuffled_within_classes(y, np.random.default_rng(seed))
    check_folds(folds, len(order))
    return [np.sort(order[fold::folds]) for fold in range(folds)]


def stratified_indices(y: ArrayLike, size: float, seed: int = 0) -> tuple[Array, Array]:
    """Choose `size` examples (a count, or a fraction below 1); return (chosen, rest), shuffled."""
    rng = np.random.default_rng(seed)
    order = _shuffled_within_classes(y, rng)
    count = as_held_out_count(size, len(order))
    # Cut the order into `count` equal stretches and pick the middle of each. A class that fills
    # a tenth of the order then gets a tenth of the picks.
    picks = (2 * np.arange(count, dtype=np.int64) + 1) * len(order) // (2 * count)
    return rng.permutation(order[picks]), rng.permutation(np.delete(order, picks))


def stratified_split(
    X: ArrayLike, y: ArrayLike, held_out: float = 0.2, seed: int = 0
) -> tuple[Array, Array, Array, Array]:
    """Set aside `held_out` examples (a count or a fraction): X_train, y_train, X_held, y_held.

    In a stack of images, identical ones count as one example and stay on the same side.
    """
    X, y = as_examples_and_strata(X, y)
    everyone = np.arange(len(X))
    originals = first_copies(X) if X.ndim > 2 else everyone  # i, unless image i repeats another
    distinct = everyone[originals == everyone]
    held, train = stratified_indices(y[distinct], held_out, seed)
    if len(distinct) < len(X):  # each copy goes where its original went
        shuffled = np.random.default_rng(seed).permutation(len(X))
        is_held = np.isin(originals[shuffled], distinct[held])
        held, train = shuffled[is_held], shuffled[~is_held]
    return X[train], y[train], X[held], y[held]


def cross_validate_k(
    X: ArrayLike,
    y: ArrayLike,
    ks: Iterable[int],
    folds: int = 5,
    metric: str = "l2",
    seed: int = 0,
) -> Array:
    """The accuracy of kNN on each fold when trained on the other folds: len(ks) x folds."""
    X = as_matrix(X)
    y = as_any_labels(y, len(X))
    parts = stratified_folds(y, folds, seed)
    ks = as_ks(ks, available=len(X) - max(map(len, parts)))

    # Search once, for the largest k. Neighbours come nearest first, so a smaller k takes the
    # first few of them.
    neighbours = neighbours_in_other_folds(X, parts, max(ks), metric)  # (N, max(ks))
    accuracies = np.empty((len(ks), folds))
    for row, k in enumerate(ks):
        correct = majority_vote(y[neighbours[:, :k]]) == y
        accuracies[row] = [correct[part].mean() for part in parts]
    return accuracies


def _shuffled_within_classes(y: ArrayLike, rng: np.random.Generator) -> Array:
    """Indices of class 0 in random order, then those of class 1, and so on."""
    y = as_strata(y)
    shuffled = rng.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]
