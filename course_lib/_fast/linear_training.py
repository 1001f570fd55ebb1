"""The run that `LinearClassifier.fit` describes, arranged for speed.

The time goes on moving memory. So the examples stay as they are stored until a minibatch needs
them, and the two halves of a large minibatch each stay in the cache of one core.
"""

import numpy as np

from course_lib._fast.cross_entropy import fast_softmax_from_scores
from course_lib._fast.descent import descend, raw_batches, rearrange
from course_lib._fast.products import aligned_empty
from course_lib._fast.raw_batch import RawBatch
from course_lib._support import threads
from course_lib._support.history import History
from course_lib._support.validation import Array
from course_lib.losses import hinge_from_scores
from course_lib.optimizers import Settings

FROM_SCORES = {"softmax": fast_softmax_from_scores, "hinge": hinge_from_scores}
SHARED_BATCH = 2**19  # numbers in a minibatch from which a second thread pays for itself


def fast_linear_sgd(
    loss: str,
    start: Array,
    X: Array,
    y: Array,
    mean: Array,
    std: Array,
    reg: float,
    settings: Settings,
) -> History:
    """Train the K x (D + 1) weights `start`, whose last column holds the biases, on raw `X`."""
    X = np.ascontiguousarray(X)  # minibatches take whole rows, so keep each row together
    K, D, size = len(start), X.shape[1], min(settings["batch_size"], len(X))

    def split(vector: Array) -> tuple[Array, Array]:
        return vector[:-K].reshape(K, D), vector[-K:]

    @np.errstate(over="ignore", invalid="ignore")  # the history reports divergence itself
    def share_of_loss(weights: Array, gradient: Array, batch: RawBatch, labels: Array) -> float:
        share = len(labels) / size
        mean_loss, dscores = FROM_SCORES[loss](batch.forward(*split(weights)), labels)
        batch.backward(share * dscores, *split(gradient))
        return share * mean_loss

    # The split depends on sizes alone, so that the result is the same with or without threads.
    middle = size if size * D < SHARED_BATCH else (size + 1) // 2
    first_halves = raw_batches(X, y, mean, std, settings, slice(middle))
    second_halves = raw_batches(X, y, mean, std, settings, slice(middle, None))
    vector = np.concatenate([start[:, :-1].ravel(), start[:, -1]])
    second_gradient = aligned_empty((1, len(vector)), vector.dtype)[0]

    with threads.executor(most=1) as helper:
        upcoming = helper.submit(next, second_halves)

        def next_loss(weights: Array, gradient: Array) -> float:
            nonlocal upcoming
            if middle == size:
                return share_of_loss(weights, gradient, *next(first_halves))
            ready = upcoming
            second = helper.submit(lambda: share_of_loss(weights, second_gradient, *ready.result()))
            upcoming = helper.submit(next, second_halves)  # fetched while the weights are updated
            total = share_of_loss(weights, gradient, *next(first_halves)) + second.result()
            gradient += second_gradient
            return total

        history = descend(next_loss, vector, K, reg, settings)
    return rearrange(history, lambda vector: np.column_stack(split(vector)))
