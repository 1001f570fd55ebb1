"""The steps of `optimizers.sgd` with an L2 penalty, taken in one pass over the weights."""

from collections.abc import Callable, Iterator

import numpy as np

from course_lib._fast.products import aligned_empty
from course_lib._fast.raw_batch import RawBatch
from course_lib._support.arguments import check_sgd_settings
from course_lib._support.history import History
from course_lib._support.validation import Array
from course_lib.optimizers import Settings, minibatches

LARGE_BATCH = 2**13  # numbers in a minibatch from which tuned training is worth having


def has_large_batches(X: Array, batch_size: int) -> bool:
    """Is the arithmetic on a minibatch of `X` heavy enough to be worth tuning?"""
    return min(batch_size, len(X)) * X.shape[1] >= LARGE_BATCH


def raw_batches(
    X: Array, y: Array, mean: Array, std: Array, settings: Settings, part: slice = slice(None)
) -> Iterator[tuple[RawBatch, Array]]:
    """Yield this `part` of each minibatch that `sgd` would draw. Each overwrites the last."""
    size = len(range(min(settings["batch_size"], len(X)))[part])
    batch = RawBatch(size, mean, std, mean.dtype)
    for indices in minibatches(len(X), settings["batch_size"], settings["seed"]):
        batch.load(X.take(indices[part], axis=0))
        yield batch, y[indices[part]]


def descend(
    next_loss: Callable[[Array, Array], float],
    start: Array,
    biases: int,
    reg: float,
    settings: Settings,
) -> History:
    """Run SGD from the vector `start`, whose last `biases` entries bear no penalty.

    `next_loss(weights, gradient)` returns the loss on the next minibatch and fills in its
    `gradient`, both without the penalty.
    """
    check_sgd_settings(settings["step_size"], settings["momentum"], settings["decay"])
    history = History(settings.get("snapshot_every"))
    momentum, reg = float(settings["momentum"]), float(reg)
    # The rows of each are the weights, the velocity and the gradient.
    state, next_state = (aligned_empty((3, len(start)), start.dtype) for _ in range(2))
    state[0], state[1] = start, 0
    with history.watching(noisy=True):
        for t in range(settings["steps"] + 1):
            weights, gradient = state[0], state[2]
            loss, penalized = next_loss(weights, gradient), weights[:-biases]
            # These weights stay in place until a later step has been recorded.
            history._record_without_copy(weights, loss + reg * float(penalized @ penalized))

            # The new weights and velocity are both weighted sums of the three rows of `state`.
            step = settings["step_size"] * settings["decay"] ** t
            shrink = 2 * reg * step  # the penalty's gradient is 2 * reg * weights
            rule = np.array(
                [[1 - shrink, momentum, -step], [-shrink, momentum, -step]], start.dtype
            )
            gradient[-biases:] -= 2 * reg * weights[-biases:]  # cancels it for the biases
            np.matmul(rule, state, out=next_state[:2])
            state, next_state = next_state, state
    return history


def rearrange(history: History, layout: Callable[[Array], Array]) -> History:
    """Put the weights and snapshots of a `history` into another `layout`."""
    history.weights = layout(history.weights)
    history.snapshots = [layout(weights) for weights in history.snapshots]
    return history
