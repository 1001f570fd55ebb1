"""Scores, a loss and an optimizer put together: a linear classifier ready for use (chapter 5)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.descent import has_large_batches
from course_lib._fast.linear_training import fast_linear_sgd
from course_lib._support.arguments import check_loss, check_training_settings
from course_lib._support.estimator import ScoringClassifier
from course_lib._support.history import History
from course_lib._support.scaling import input_scaling
from course_lib._support.training_set import read_training_set
from course_lib._support.validation import Array
from course_lib.images import add_bias_column, standardize
from course_lib.losses import hinge_loss, l2_penalty, softmax, softmax_loss
from course_lib.optimizers import Settings, decay_over, sgd


class LinearClassifier(ScoringClassifier):
    """A linear classifier trained by minibatch SGD, with `loss` "softmax" or "hinge" (chapter 5).

    It takes raw data: N x D rows or N images. `fit` centres them and scales them so that their
    widest direction has variance 1, which lets one `step_size` suit any data. Pixels (images,
    or uint8 rows) share one scale; other features are first standardized one by one.
    `step_size=None` chooses one for the loss; it decays to a fiftieth over the `steps`.
    `reg` penalizes the weights and not the biases.

    After `fit`, the scores are `preprocess(X) @ W.T + b`, with `W` K x D. `history` is the run's
    `History`, whose weights are K x (D + 1) with the biases last.
    """

    W: Array
    b: Array
    history: History
    _always_shown = ("loss", "reg", "steps")

    def __init__(
        self,
        loss: str = "softmax",
        *,
        reg: float = 1e-5,
        step_size: float | None = None,
        steps: int = 1000,
        batch_size: int = 256,
        momentum: float = 0.9,
        seed: int = 0,
        snapshot_every: int | None = None,
    ) -> None:
        self.loss, self.reg, self.step_size, self.steps = loss, reg, step_size, steps
        self.batch_size, self.momentum = batch_size, momentum
        self.seed, self.snapshot_every = seed, snapshot_every
        self._check_settings()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn `W` and `b` afresh from N examples `X` and their labels `y`."""
        self._check_settings()
        X, y, summary = read_training_set(X, y)  # X is now N x D
        y = summary.class_numbers(y)  # 0..K-1, even if the labels are names
        N, D, K = len(X), X.shape[1], len(summary.labels)
        mean, std = input_scaling(X, summary.shape)  # so that one step size suits any data
        loss_function = softmax_loss if self.loss == "softmax" else hinge_loss

        def objective(weights: Array, X_batch: Array, y_batch: Array) -> tuple[float, Array]:
            inputs = add_bias_column(standardize(X_batch, mean, std))
            loss, gradient = loss_function(weights, inputs, y_batch)
            penalty, dpenalty = l2_penalty(weights[:, :-1], self.reg)  # all but the biases
            gradient[:, :-1] += dpenalty
            return loss + penalty, gradient

        start = np.zeros((K, D + 1), mean.dtype)  # the bias trick: the last column is b
        settings = self._sgd_settings(N, K)
        if has_large_batches(X, self.batch_size):  # the same steps, taken faster
            history = fast_linear_sgd(self.loss, start, X, y, mean, std, self.reg, settings)
        else:
            history = sgd(objective, start, X, y, **settings)

        self.W, self.b = history.weights[:, :-1], history.weights[:, -1]
        self.history, self._mean, self._std, self._summary = history, mean, std, summary
        return self

    def scores(self, X: ArrayLike) -> Array:
        """Return the N x K class scores: `linear_scores(W, preprocess(X), b)`, found faster."""
        self._check_fitted()
        return self._fast_scores(X, [(self.W, self.b)])

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each example's probability of being in each of `classes_`."""
        if self.loss != "softmax":
            raise ValueError('The hinge loss gives no probabilities. Train with loss="softmax".')
        return softmax(self._scores_of_classes(X))

    @property
    def templates(self) -> Array:
        """The K rows of `W`, each in the shape of a training example: K x H x W[x C] for images."""
        shape = self._trained_on().shape
        return self.W.reshape(-1, *shape)

    def _sgd_settings(self, N: int, K: int) -> Settings:
        step_size = self._default_step_size(N, K) if self.step_size is None else self.step_size
        return {
            "step_size": step_size,
            "steps": self.steps,
            "batch_size": self.batch_size,
            "momentum": self.momentum,
            "decay": decay_over(self.steps),
            "seed": self.seed,
            "snapshot_every": self.snapshot_every,
        }

    def _default_step_size(self, N: int, K: int) -> float:
        """A step size found by trial, made smaller wherever the gradient is larger or noisier."""
        step = 4 if self.loss == "softmax" else 4 / K  # the hinge loss adds up K terms
        step *= min(1, self.batch_size / min(N, 256)) ** 0.5  # small batches are noisier
        return step / (1 + 2 * self.reg * step)  # a strong penalty makes the loss steeper

    def _check_settings(self) -> None:
        check_loss(self.loss)
        check_training_settings(self.reg, self.steps, self.batch_size, self.seed)
