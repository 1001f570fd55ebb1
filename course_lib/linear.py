"""Linear score functions: one hyperplane for two classes, K of them for K (chapter 3)."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import as_bias
from course_lib._support.validation import Array, as_weights_and_examples


def binary_scores(w: ArrayLike, X: ArrayLike, b: ArrayLike = 0.0) -> Array:
    """Return the N scores `X @ w + b`, whose sign picks a side of the hyperplane (chapter 3).

    `w` holds D weights, `X` is N x D (or N images) and `b` is one number.
    """
    w, X = as_weights_and_examples(w, X, ndim=1)
    b = as_bias(b, w)
    return X @ w + b


def binary_predict(w: ArrayLike, X: ArrayLike, b: ArrayLike = 0.0) -> Array:
    """Return +1 for each of the N examples with a positive score, and -1 otherwise (chapter 3)."""
    return np.where(binary_scores(w, X, b) > 0, 1, -1)


def linear_scores(W: ArrayLike, X: ArrayLike, b: ArrayLike = 0.0) -> Array:
    """Return the N x K scores `X @ W.T + b` (chapter 3).

    `W` is K x D, one class template a row; `X` is N x D (or N images); `b` holds K biases.
    """
    W, X = as_weights_and_examples(W, X)
    b = as_bias(b, W)
    return X @ W.T + b


def linear_predict(W: ArrayLike, X: ArrayLike, b: ArrayLike = 0.0) -> Array:
    """Return each example's highest-scoring class; a tie goes to the smaller label (chapter 3)."""
    return linear_scores(W, X, b).argmax(axis=1)
