"""How far apart two images are (chapter 2).

Every function here subtracts floats, because uint8 pixels wrap around: 10 - 20 would be 246.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import as_float_rows, as_two_images, check_metric
from course_lib._support.validation import Array


def l1_distance(a: ArrayLike, b: ArrayLike) -> float:
    """The sum of the absolute differences between two images of one shape."""
    a, b = as_two_images(a, b)
    return float(np.sum(np.abs(a - b)))


def l2_distance(a: ArrayLike, b: ArrayLike) -> float:
    """The straight-line distance between two images of one shape."""
    a, b = as_two_images(a, b)
    return float(np.sqrt(np.sum((a - b) ** 2)))


def distances_two_loops(X: ArrayLike, X_train: ArrayLike, metric: str = "l2") -> Array:
    """The M x N distances from M queries to N training examples, one pair at a time."""
    X, X_train = as_float_rows(X, X_train)
    length = length_function(metric)
    distances = np.empty((len(X), len(X_train)), X.dtype)
    for i in range(len(X)):
        for j in range(len(X_train)):
            distances[i, j] = length(X[i] - X_train[j])
    return distances


def distances_one_loop(X: ArrayLike, X_train: ArrayLike, metric: str = "l2") -> Array:
    """The same M x N distances, one query at a time."""
    X, X_train = as_float_rows(X, X_train)
    length = length_function(metric)
    distances = np.empty((len(X), len(X_train)), X.dtype)
    for i in range(len(X)):
        distances[i] = length(X[i] - X_train)  # (D,) - (N, D) broadcasts to (N, D)
    return distances


def distances_no_loops(X: ArrayLike, X_train: ArrayLike) -> Array:
    """The M x N distances, for L2 only, from `|a - b|^2 = |a|^2 - 2 a.b + |b|^2`."""
    X, X_train = as_float_rows(X, X_train)
    squares = (
        np.sum(X**2, axis=1)[:, None]  # (M, 1)
        - 2 * (X @ X_train.T)  # (M, N)
        + np.sum(X_train**2, axis=1)  # (N,)
    )
    return np.sqrt(np.maximum(squares, 0))  # rounding can leave a square just below zero


def l1_length(differences: Array) -> Array:
    """The L1 length of each row."""
    return np.sum(np.abs(differences), axis=-1)


def l2_length(differences: Array) -> Array:
    """The L2 length of each row."""
    return np.sqrt(np.sum(differences**2, axis=-1))


def length_function(metric: str) -> Callable[[Array], Array]:
    """`l1_length` for "l1" and `l2_length` for "l2"."""
    check_metric(metric)
    return l1_length if metric == "l1" else l2_length
