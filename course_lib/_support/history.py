"""The record of an optimizer's run, and the watch kept on it for divergence (chapter 5)."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from course_lib._support.validation import Array, NotFiniteError, check_count

BLOW_UP = 1e6  # a run is stopped once its loss has grown this many times over


class DivergenceWarning(RuntimeWarning):
    """An optimizer's steps are so large that they raise the loss."""


class History:
    """What happened in one run of an optimizer (chapter 5).

    `losses[t]` is the loss after t steps, so `losses[0]` is the starting loss; all are finite.
    `weights` are the weights that go with the last of them. `diverged` says if the run blew up
    or ended worse than it began. With `snapshot_every=n`, `snapshots[i]` holds the weights after
    `snapshot_steps[i]` = i * n steps.
    """

    weights: Array

    def __init__(self, snapshot_every: int | None = None) -> None:
        if snapshot_every is not None:
            check_count(snapshot_every, "snapshot_every")
        self.snapshot_every = snapshot_every
        self.losses: list[float] = []
        self.snapshots: list[Array] = []
        self.snapshot_steps: list[int] = []
        self.diverged = False

    def __repr__(self) -> str:
        losses = f", loss {self.losses[0]:.4g} to {self.losses[-1]:.4g}" if self.losses else ""
        steps = max(len(self.losses) - 1, 0)
        return f"History({steps} steps{losses}{', diverged' if self.diverged else ''})"

    def record(self, W: Array, loss: float) -> None:
        """Note the current weights and their loss. Raise `NotFiniteError` if it has blown up."""
        self._record_without_copy(W.copy(), loss)

    def _record_without_copy(self, W: Array, loss: float) -> None:
        if not math.isfinite(loss):
            raise NotFiniteError(f"The loss is {loss}. Look for a log of 0 or a division by 0.")
        step = len(self.losses)
        self.losses.append(loss)
        self.weights = W
        if self.snapshot_every and step % self.snapshot_every == 0:
            self.snapshots.append(W.copy())
            self.snapshot_steps.append(step)
        if loss > self._ceiling(BLOW_UP):
            raise NotFiniteError("The loss is heading for infinity.")

    @contextmanager
    def watching(self, noisy: bool = False) -> Iterator[None]:
        """Turn a run that blows up, or ends worse than it began, into a `DivergenceWarning`.

        A `noisy` loss, measured on minibatches, must double to count as worse.
        """
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                yield
        except NotFiniteError:
            if not self.losses:
                raise  # no step was taken, so the arguments are at fault
            problem = f"the loss blew up, so the run was stopped at step {len(self.losses) - 1}"
        else:
            end = np.median(self.losses[-1 - len(self.losses) // 10 :])
            if end <= self._ceiling(1 if noisy else 1e-6):
                return
            problem = f"the loss rose from {self.losses[0]:.3g} to about {end:.3g}"
        self.diverged = True
        message = f"The step size is too large: {problem}. Try a step_size ten times smaller."
        warnings.warn(message, DivergenceWarning, stacklevel=4)

    def _ceiling(self, growth: float) -> float:
        """The starting loss, raised by `growth` times its own size (taken as at least 1)."""
        return self.losses[0] + growth * max(abs(self.losses[0]), 1)
