"""Choosing k without touching the test set (chapter 2)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.search import neighbours_in_other_folds
from course_lib._support.validation import Array, as_labels, as_matrix
from course_lib.knn import check_k, majority_vote
from course_lib.splits import stratified_folds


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
    y = as_labels(y, len(X))
    parts = stratified_folds(y, folds, seed)
    ks = _as_ks(ks, available=len(X) - max(map(len, parts)))

    # One search serves every k: the k nearest are the first k of the max(ks) nearest.
    neighbours = neighbours_in_other_folds(X, parts, max(ks), metric)  # (N, max(ks))
    accuracies = np.empty((len(ks), folds))
    for row, k in enumerate(ks):
        correct = majority_vote(y[neighbours[:, :k]]) == y
        accuracies[row] = [correct[part].mean() for part in parts]
    return accuracies


def _as_ks(ks: Iterable[int], available: int) -> list[int]:
    values = list(ks) if isinstance(ks, Iterable) else []
    if not values:
        raise ValueError(f"ks must list the values of k to try, such as [1, 3, 5], not {ks!r}.")
    for k in values:
        check_k(k, available)
    return values
