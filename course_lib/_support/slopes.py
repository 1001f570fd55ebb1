"""Measuring a gradient carefully enough to judge it, despite rounding, curvature and kinks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from course_lib._support.validation import Array, as_floats, as_loss_and_gradient, as_scalar
from course_lib.optimizers import Objective

# Too long a step meets curvature and kinks, too short a one rounding, so several are tried.
STEPS = (1e-5, 1e-4, 1e-6, 1e-3, 1e-7, 1e-8)
EPSILON = float(np.finfo(np.float64).eps)

ErrorMeasure = Callable[[float, float, float], Array]  # two slopes and a floor -> their error


class Comparison(NamedTuple):
    """One entry of a gradient beside its measured slope. They sort by `error`."""

    error: float
    analytic: float
    numerical: float
    entry: int


class Probe:
    """An objective at one point, with the gradient it claims there."""

    def __init__(
        self, objective: Objective, x: Array, tolerance: float, error: ErrorMeasure
    ) -> None:
        self.f = lambda x: objective(x)[0]
        self.x, self.tolerance, self.error = x, tolerance, error
        self.loss, gradient = as_loss_and_gradient(objective(np.array(x)), x)
        self.gradient = as_floats(gradient, "The gradient").flatten()
        # Slopes below `floor` are lost in the rounding of the loss, so errors are taken relative
        # to it. It never exceeds the largest entry, or a wholly wrong gradient could pass.
        rounding = 10 * EPSILON * abs(self.loss) / STEPS[0]
        self.floor = min(rounding / tolerance, np.abs(self.gradient).max())

    def slopes(self, i: int, step: float) -> tuple[float, float]:
        """Return the slopes just behind and just ahead of entry `i`."""
        h = max(step * max(1, abs(self.x.flat[i])), 1000 * EPSILON * abs(self.loss))
        behind, ahead = nudged(self.f, self.x, i, -h), nudged(self.f, self.x, i, h)
        return (self.loss - behind) / h, (ahead - self.loss) / h

    def compare(self, i: int) -> Comparison:
        """Measure entry `i` with each of the `STEPS`, and return the closest agreement."""
        claimed = float(self.gradient[i])
        attempts: list[Comparison] = []
        for step in STEPS:
            measured = float(np.mean(self.slopes(i, step)))
            if attempts and measured == 0:
                continue  # the step may have been rounded away, which proves nothing
            error = float(self.error(claimed, measured, self.floor))
            attempts.append(Comparison(error, claimed, measured, i))
            if error <= self.tolerance / 100:
                break
        return min(attempts)

    def cannot_judge(self, i: int, agrees: bool) -> bool:
        """Is entry `i` at a kink or a turning point, where a comparison proves nothing?"""
        low, high = sorted(self.slopes(i, STEPS[0]))
        if agrees:  # any multiple of a zero slope agrees with it
            return bool(self.error(low, high, self.floor) > 0.5)
        slack = (high - low) / 100  # curvature bends both slopes a little
        return bool(low - slack <= self.gradient[i] <= high + slack)

    def has_kink(self, i: int) -> bool:
        """Do the slopes on either side of entry `i` stay apart as the step shrinks?"""
        # On a smooth curve, a tenth of the step leaves a tenth of the gap between them.
        narrow, wide = (np.ptp(self.slopes(i, step)) for step in (STEPS[0], 10 * STEPS[0]))
        return bool(narrow > wide / 5)


def nudged(f: Callable[[Array], float], x: Array, i: int, h: float) -> float:
    """Return `f` at a float64 copy of `x` whose `i`-th entry has moved by `h`."""
    moved = np.array(x, dtype=np.float64)
    moved.flat[i] += h
    return as_scalar(f(moved))
