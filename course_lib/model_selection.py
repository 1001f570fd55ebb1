"""Seeded, stratified ways to divide a data set (chapter 2).

*Stratified* means that every part holds the classes in the same proportions as the whole, so
that data stored class by class is divided as fairly as shuffled data.
"""

from collections.abc import Iterable
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.search import neighbours_in_other_folds
from course_lib._support.duplicates import first_copies
from course_lib._support.validation import Array, as_array, as_labels, as_matrix, as_numbers
from course_lib.knn import check_k, majority_vote


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 0) -> list[Array]:
    """Deal the examples out, like cards, into `folds` sorted arrays of indices."""
    order = _shuffled_within_classes(y, np.random.default_rng(seed))
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= len(order):
        raise ValueError(
            f"folds must be a whole number from 2 to the number of examples, {len(order)}, "
            f"but it is {folds!r}."
        )
    return [np.sort(order[fold::folds]) for fold in range(folds)]


def stratified_indices(y: ArrayLike, size: float, seed: int = 0) -> tuple[Array, Array]:
    """Choose `size` examples (a count, or a fraction below 1); return (chosen, rest), shuffled."""
    rng = np.random.default_rng(seed)
    order = _shuffled_within_classes(y, rng)
    count = round(size * len(order)) if isinstance(size, Real) and 0 < size < 1 else size
    if not isinstance(count, int | np.integer) or not 0 < count < len(order):
        raise ValueError(
            f"Cannot set aside {size!r} of {len(order)} examples. Give a fraction between 0 and 1 "
            "or a whole number that leaves at least one example on each side."
        )
    # Evenly spaced picks along the class-by-class order give each class its share.
    picks = (2 * np.arange(count) + 1) * len(order) // (2 * count)
    return rng.permutation(order[picks]), rng.permutation(np.delete(order, picks))


def stratified_split(
    X: ArrayLike, y: ArrayLike, held_out: float = 0.2, seed: int = 0
) -> tuple[Array, Array, Array, Array]:
    """Set aside `held_out` examples (a count or a fraction): X_train, y_train, X_held, y_held.

    In a stack of images, identical ones count as one example and stay on the same side.
    """
    X, y = np.atleast_1d(as_array(X, "X")), as_array(y, "y")
    held, train = stratified_indices(y, held_out, seed)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} examples but y has {len(y)} labels: give one for each.")
    if X.ndim > 2:
        originals = first_copies(X)
        distinct = np.flatnonzero(originals == np.arange(len(X)))
        if len(distinct) < len(X):
            chosen, _ = stratified_indices(y[distinct], held_out, seed)
            shuffled = np.random.default_rng(seed).permutation(len(X))
            is_held = np.isin(originals[shuffled], distinct[chosen])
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


def _shuffled_within_classes(y: ArrayLike, rng: np.random.Generator) -> Array:
    """Indices of class 0 in random order, then those of class 1, and so on."""
    y = as_array(y, "y")
    if y.dtype.kind == "f":  # names will do as labels, but NaN will not
        as_numbers(y, "y")
    if y.ndim != 1:
        raise ValueError(f"y must hold one label for each example, but its shape is {y.shape}.")
    shuffled = rng.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]
