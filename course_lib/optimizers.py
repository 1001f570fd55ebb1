"""Four ways to look for weights with a low loss, from blind to practical (chapter 5).

Each returns a `History`, whose `weights` are the result and whose `losses` can be plotted.
With `snapshot_every=n` it also keeps the weights of every n-th step.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import (
    as_examples_and_targets,
    as_starting_weights,
    check_sgd_settings,
)
from course_lib._support.history import History
from course_lib._support.validation import (
    Array,
    as_loss_and_gradient,
    as_scalar,
    check_count,
    check_positive,
)

Loss = Callable[[Array], float]  # W -> loss
Objective = Callable[[Array], tuple[float, Array]]  # W -> loss, dW
BatchObjective = Callable[[Array, Array, Array], tuple[float, Array]]  # W, X, y -> loss, dW
Settings = dict[str, Any]  # keyword arguments for `sgd`


def random_search(
    loss: Loss,
    W: ArrayLike,
    scale: float = 0.01,
    steps: int = 1000,
    seed: int = 0,
    snapshot_every: int | None = None,
) -> History:
    """Draw fresh weights `steps` times and keep the best (chapter 5).

    `loss(W)` returns a number. `W` is the guess to beat, and gives the shape of the draws, which
    are normal with standard deviation `scale`. The history holds the best so far.
    """
    check_positive(scale, "scale")
    rng = np.random.default_rng(seed)

    def fresh(W: Array) -> Array:
        return rng.normal(0, scale, W.shape).astype(W.dtype)

    return _keep_the_best(loss, W, fresh, steps, snapshot_every)


def random_local_search(
    loss: Loss,
    W: ArrayLike,
    step_size: float = 0.001,
    steps: int = 1000,
    seed: int = 0,
    snapshot_every: int | None = None,
) -> History:
    """Try a random step from `W`, take it only if the loss falls, and repeat (chapter 5).

    `loss(W)` returns a number. Each weight moves by a normal draw with standard deviation
    `step_size`. The history holds the best so far.
    """
    check_positive(step_size, "step_size")
    rng = np.random.default_rng(seed)

    def nearby(W: Array) -> Array:
        return W + rng.normal(0, step_size, W.shape).astype(W.dtype)

    return _keep_the_best(loss, W, nearby, steps, snapshot_every)


def _keep_the_best(
    loss: Loss,
    W: ArrayLike,
    next_guess: Callable[[Array], Array],
    steps: int,
    snapshot_every: int | None,
) -> History:
    W = as_starting_weights(W, loss, steps)
    history = History(snapshot_every)
    best = as_scalar(loss(W))
    history.record(W, best)
    for _ in range(steps):
        guess = next_guess(W)
        guess_loss = as_scalar(loss(guess))
        if guess_loss < best:
            W, best = guess, guess_loss
        history.record(W, best)
    return history


def gradient_descent(
    objective: Objective,
    W: ArrayLike,
    step_size: float,
    steps: int = 100,
    snapshot_every: int | None = None,
) -> History:
    """Start at `W` and step against the gradient `steps` times (chapter 5).

    `objective(W)` returns the loss and its gradient. If the step is too large, the run warns
    and its history holds what happened up to then.
    """
    check_positive(step_size, "step_size")
    W = as_starting_weights(W, objective, steps)
    history = History(snapshot_every)
    with history.watching():  # stops, with a warning, if the loss blows up
        for _ in range(steps + 1):  # the extra round records where the last step landed
            loss, dW = as_loss_and_gradient(objective(W), W)
            history.record(W, loss)
            W = W - float(step_size) * dW
    return history


def minibatches(count: int, batch_size: int, seed: int = 0) -> Iterator[Array]:
    """Yield batches of indices into `count` examples for ever, reshuffling each epoch (chapter 5).

    All batches have one size, at most `count`; examples left over sit that epoch out.
    """
    check_count(count, "count")
    check_count(batch_size, "batch_size")
    rng, size = np.random.default_rng(seed), min(batch_size, count)
    while True:
        order = rng.permutation(count)
        for start in range(0, count - size + 1, size):
            yield order[start : start + size]


def sgd(
    objective: BatchObjective,
    W: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    step_size: float,
    steps: int = 1000,
    batch_size: int = 256,
    momentum: float = 0.0,
    decay: float = 1.0,
    seed: int = 0,
    snapshot_every: int | None = None,
) -> History:
    """Stochastic gradient descent: each step looks at one minibatch of `X` and `y` (chapter 5).

    `objective(W, X_batch, y_batch)` returns the loss and its gradient, as `softmax_loss` does.
    Each step keeps the fraction `momentum` of the one before, and multiplies the step size by
    `decay`. The history holds minibatch losses; a step that is too large gives a warning.
    """
    check_sgd_settings(step_size, momentum, decay)
    X, y = as_examples_and_targets(X, y)
    W = as_starting_weights(W, objective, steps)
    history = History(snapshot_every)
    velocity = np.zeros_like(W)
    batches = minibatches(len(X), batch_size, seed)
    with history.watching(noisy=True):  # stops, with a warning, if the loss blows up
        for t in range(steps + 1):  # the extra round records where the last step landed
            batch = next(batches)
            loss, dW = as_loss_and_gradient(objective(W, X[batch], y[batch]), W)
            history.record(W, loss)
            velocity = float(momentum) * velocity - float(step_size * decay**t) * dW
            W = W + velocity
    return history


def decay_over(steps: int, final: float = 0.02) -> float:
    """Return the `decay` that leaves the fraction `final` of the step size after `steps` steps."""
    return final ** (1 / steps)
