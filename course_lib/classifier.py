"""Scores, a loss and an optimizer put together: a linear classifier ready for use (chapter 5)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.batch_objective import batch_objective
from course_lib._support.batching import by_blocks
from course_lib._support.expectations import Expectations
from course_lib._support.history import History
from course_lib._support.scaling import input_scaling
from course_lib._support.validation import (
    MAX_CLASSES,
    Array,
    as_labels,
    as_matrix,
    check_count,
    check_fitted,
    check_range,
)
from course_lib.images import standardize
from course_lib.linear import linear_scores
from course_lib.losses import hinge_from_scores, softmax_from_scores
from course_lib.metrics import accuracy
from course_lib.optimizers import sgd

LOSSES = {"softmax": softmax_from_scores, "hinge": hinge_from_scores}
FINAL_STEP = 0.02  # the last step size, as a fraction of the first


class LinearClassifier:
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
        if loss not in LOSSES:
            raise ValueError(f'loss must be "softmax" or "hinge", not {loss!r}.')
        check_range(reg, "reg")
        check_count(steps, "steps")
        check_count(batch_size, "batch_size")
        self.loss, self.reg, self.step_size, self.steps = loss, reg, step_size, steps
        self.batch_size, self.momentum = batch_size, momentum
        self.seed, self.snapshot_every = seed, snapshot_every

    def __repr__(self) -> str:
        return f"LinearClassifier(loss={self.loss!r}, reg={self.reg:g}, steps={self.steps})"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn `W` and `b` afresh from N examples `X` and their labels `y` in 0..K-1."""
        rows = np.ascontiguousarray(as_matrix(X))  # batches take whole rows, so keep each together
        y = as_labels(y, len(rows), MAX_CLASSES)
        shape, K = np.shape(X)[1:], int(y.max()) + 1
        mean, std = input_scaling(rows, shape)
        if rows.dtype == np.uint8:  # converted a batch at a time, which is quicker than all at once
            inputs = rows, mean, float(std[0])
        else:
            inputs = standardize(rows, mean, std), np.zeros_like(mean), 1.0
        with batch_objective(LOSSES[self.loss], *inputs, self.reg) as objective:
            self.history = sgd(
                objective,
                np.zeros((K, rows.shape[1] + 1), mean.dtype),
                np.arange(len(rows)),  # the objective fetches the examples itself
                y,
                step_size=self._first_step(K, len(rows)),
                steps=self.steps,
                batch_size=self.batch_size,
                momentum=self.momentum,
                decay=FINAL_STEP ** (1 / self.steps),
                seed=self.seed,
                snapshot_every=self.snapshot_every,
            )
        self.W, self.b = self.history.weights[:, :-1], self.history.weights[:, -1]
        self._expected, self._mean, self._std = Expectations(rows, shape, y), mean, std
        return self

    def preprocess(self, X: ArrayLike) -> Array:
        """Return `X` as the weights see it: N x D, centred and scaled as the training set was."""
        check_fitted(self, "W")
        return standardize(X, self._mean, self._std)

    def scores(self, X: ArrayLike) -> Array:
        """Return the N x K class scores of N examples."""
        check_fitted(self, "W")
        X = self._expected.rows(X)
        return by_blocks(lambda rows: linear_scores(self.W, self.preprocess(rows), self.b), X)

    def predict(self, X: ArrayLike) -> Array:
        """Return the highest-scoring class of each of N examples."""
        return self.scores(X).argmax(axis=1)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the accuracy, from 0 to 1, on examples `X` with labels `y`."""
        predicted = self.predict(X)
        return accuracy(self._expected.labels(y, len(predicted)), predicted)

    @property
    def templates(self) -> Array:
        """The K rows of `W`, each in the shape of a training example: K x H x W[x C] for images."""
        check_fitted(self, "W")
        return self.W.reshape(-1, *self._expected.shape)

    def _first_step(self, classes: int, count: int) -> float:
        if self.step_size is not None:
            return self.step_size
        step = 4 if self.loss == "softmax" else 4 / classes  # the hinge sums over classes
        step *= min(1, self.batch_size / min(count, 256)) ** 0.5  # small batches are noisier
        return step / (1 + 2 * self.reg * step)  # a strong penalty makes the bowl steeper
