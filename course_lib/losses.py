"""How wrong are these scores? Losses (chapter 4) and their gradients (chapter 5).

A loss is the mean over the N examples. The `_from_scores` functions start from N x K scores,
whatever model made them; `hinge_loss` and `softmax_loss` start from the weights of a linear one.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import (
    Array,
    as_floats,
    as_scores,
    as_signs,
    as_weights_and_examples,
    check_positive,
    check_range,
)


def zero_one_loss(scores: ArrayLike, y: ArrayLike) -> float:
    """Return the fraction of rows of `scores` (N x K) whose top class is not `y` (chapter 4).

    It returns no gradient: that is zero wherever it exists.
    """
    scores, y = as_scores(scores, y)
    return float(np.mean(scores.argmax(axis=1) != y))


def binary_hinge_loss(
    w: ArrayLike, X: ArrayLike, y: ArrayLike, reg: float = 0.0
) -> tuple[float, Array]:
    """Return the mean of `max(0, 1 - y * (X @ w))` plus the L2 penalty, and `dw` (chapter 4).

    `w` and `dw` hold D numbers, `X` is N x D and `y` holds -1 or +1. Use the bias trick for a bias.
    """
    w, X = as_weights_and_examples(w, X, ndim=1)
    y = as_signs(y, len(X))
    shortfalls = np.maximum(0, 1 - y * (X @ w))
    dw = -(y * (shortfalls > 0)) @ X / len(X)
    penalty, dpenalty = l2_penalty(w, reg)
    return float(shortfalls.mean()) + penalty, dw + dpenalty


def hinge_from_scores(scores: ArrayLike, y: ArrayLike, margin: float = 1.0) -> tuple[float, Array]:
    """Return the multiclass hinge loss of `scores` (N x K) and `dscores` (chapters 4 and 5).

    An example costs the sum, over the wrong classes j, of `max(0, s[j] - s[y] + margin)`.
    """
    scores, y = as_scores(scores, y)
    check_range(margin, "margin")
    N = len(y)
    correct = np.arange(N), y  # picks each row's true class
    shortfalls = np.maximum(0, scores - scores[correct][:, None] + float(margin))
    shortfalls[correct] = 0
    loss = shortfalls.sum() / N

    dscores = (shortfalls > 0).astype(scores.dtype)  # +1 for each class that comes too close
    dscores[correct] = -dscores.sum(axis=1)  # and -1 to the true class for each of them
    return float(loss), dscores / N


def log_softmax(scores: ArrayLike) -> Array:
    """Return the log probabilities for `scores` (K, or N x K), without overflow (chapter 4)."""
    scores = as_floats(scores, "scores")
    shifted = scores - scores.max(axis=-1, keepdims=True)  # at most 0, so exp is at most 1
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(scores: ArrayLike, temperature: float = 1.0) -> Array:
    """Turn `scores` (K, or N x K) into probabilities that sum to 1 in each row (chapter 4).

    A high `temperature` evens them out; a low one gives nearly everything to the top score.
    """
    scores = as_floats(scores, "scores")
    check_positive(temperature, "temperature")
    shifted = scores - scores.max(axis=-1, keepdims=True)  # at most 0, so exp is at most 1
    weights = np.exp(shifted / float(temperature))
    return weights / weights.sum(axis=-1, keepdims=True)


def softmax_from_scores(scores: ArrayLike, y: ArrayLike) -> tuple[float, Array]:
    """Return the cross-entropy loss of `scores` (N x K) and `dscores` (chapters 4 and 5).

    An example costs minus the natural logarithm of the probability of its true class.
    """
    scores, y = as_scores(scores, y)
    N = len(y)
    correct = np.arange(N), y  # picks each row's true class
    log_probabilities = log_softmax(scores)
    loss = np.mean(-log_probabilities[correct])

    dscores = np.exp(log_probabilities)  # the probabilities
    dscores[correct] -= 1  # minus the one-hot labels
    return float(loss), dscores / N


def l2_penalty(W: ArrayLike, reg: float = 1.0) -> tuple[float, Array]:
    """Return `reg * sum(W**2)` and its gradient, shaped like `W` (chapter 4)."""
    W = as_floats(W, "W")
    check_range(reg, "reg")
    return float(reg * np.sum(W**2)), 2 * float(reg) * W


def l1_penalty(W: ArrayLike, reg: float = 1.0) -> tuple[float, Array]:
    """Return `reg * sum(abs(W))` and its gradient, taken as 0 at a zero weight (chapter 4)."""
    W = as_floats(W, "W")
    check_range(reg, "reg")
    return float(reg * np.sum(np.abs(W))), float(reg) * np.sign(W)


def hinge_loss(W: ArrayLike, X: ArrayLike, y: ArrayLike, reg: float = 0.0) -> tuple[float, Array]:
    """Return the multiclass hinge loss plus `reg * sum(W**2)`, and `dW` (chapters 4 and 5).

    `W` and `dW` are K x D, `X` is N x D (or N images) and `y` holds N labels in 0..K-1.
    """
    W, X = as_weights_and_examples(W, X)
    loss, dscores = hinge_from_scores(X @ W.T, y)
    penalty, dpenalty = l2_penalty(W, reg)
    return loss + penalty, dscores.T @ X + dpenalty


def softmax_loss(W: ArrayLike, X: ArrayLike, y: ArrayLike, reg: float = 0.0) -> tuple[float, Array]:
    """Return the cross-entropy loss plus `reg * sum(W**2)`, and `dW` (chapters 4 and 5).

    `W` and `dW` are K x D, `X` is N x D (or N images) and `y` holds N labels in 0..K-1.
    """
    W, X = as_weights_and_examples(W, X)
    loss, dscores = softmax_from_scores(X @ W.T, y)
    penalty, dpenalty = l2_penalty(W, reg)
    return loss + penalty, dscores.T @ X + dpenalty
