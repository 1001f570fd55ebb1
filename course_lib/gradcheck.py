"""Gradients measured by nudging, and a check of derived gradients against them (chapter 5)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import (
    Array,
    as_floats,
    as_loss_and_gradient,
    as_scalar,
    check_count,
    check_function,
    check_positive,
)
from course_lib.optimizers import Objective

# Too long a step meets curvature and kinks, too short a one rounding, so several are tried.
STEPS = (1e-5, 1e-4, 1e-6, 1e-3, 1e-7, 1e-8)
EPSILON = float(np.finfo(np.float64).eps)


def numerical_gradient(
    f: Callable[[Array], float], x: ArrayLike, h: float = 1e-5, centred: bool = True
) -> Array:
    """Measure the gradient of `f` at `x`, moving one entry at a time by `h` (chapter 5).

    `f(x)` returns a number, and the result has the shape of `x`. The centred difference is
    `(f(x + h) - f(x - h)) / 2h`; with `centred=False` it is the forward one,
    `(f(x + h) - f(x)) / h`. `f` is always given float64, since float32 would round `h` away.
    """
    check_function(f, "f")
    x = as_floats(x, "x")
    check_positive(h, "h")
    here = _nudged(f, x, 0, 0)
    gradient = np.zeros(x.shape, x.dtype)
    for i in range(x.size):
        ahead = _nudged(f, x, i, h)
        if centred:
            gradient.flat[i] = (ahead - _nudged(f, x, i, -h)) / (2 * h)
        else:
            gradient.flat[i] = (ahead - here) / h
    return gradient


def relative_error(a: ArrayLike, b: ArrayLike, floor: float = 0.0) -> Array:
    """Return `|a - b| / max(|a|, |b|, floor)` entry by entry, and 0 where all are 0 (chapter 5)."""
    a, b = as_floats(a, "a"), as_floats(b, "b")
    if a.shape != b.shape and a.ndim and b.ndim:  # broadcasting would pair the wrong entries
        raise ValueError(
            f"a and b must have one shape, but have {a.shape} and {b.shape}. "
            "Look for a missing transpose or an extra axis."
        )
    size = np.maximum(np.maximum(np.abs(a), np.abs(b)), floor)
    return np.abs(a - b) / np.where(size > 0, size, 1)


@dataclass(frozen=True)
class GradientCheck:
    """The verdict of `check_gradient`, true if it `passed` (chapter 5).

    `max_error` is the largest relative error among the `checked` entries. It is at index `worst`,
    where the slopes were `analytic` and `numerical`. `kinks` of the entries lay at a kink.
    """

    passed: bool
    max_error: float
    worst: tuple[int, ...]
    analytic: float
    numerical: float
    checked: int
    kinks: int

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.passed:
            return f"Gradient check passed: {self.checked} entries agree ({self.kinks} at kinks)."
        return (
            f"Gradient check FAILED: entry {self.worst} is {self.analytic:.6g} but measures "
            f"{self.numerical:.6g} (relative error {self.max_error:.1e})."
        )


def check_gradient(
    objective: Objective,
    x: ArrayLike,
    samples: int | None = None,
    tolerance: float = 1e-6,
    seed: int = 0,
) -> GradientCheck:
    """Compare the gradient that `objective(x)` returns with the slopes of its loss (chapter 5).

    `objective(x)` returns `(loss, gradient)`. Every entry is checked, or only `samples` random
    ones. None is excused: at a kink or a turning point, the entry must lie between the slopes
    on either side, and must also be right at a random point close by.
    """
    check_function(objective, "objective")
    x = as_floats(x, "x").astype(np.float64)
    check_positive(tolerance, "tolerance")
    rng = np.random.default_rng(seed)
    entries = np.arange(x.size)
    if samples is not None:
        check_count(samples, "samples")
        entries = rng.permutation(entries)[:samples]

    here = _Point(objective, x, tolerance)
    nearby = _Point(objective, x + rng.normal(0, 1e-3, x.shape) * (1 + np.abs(x)), tolerance)
    results, kinks = [], 0
    for i in map(int, entries):
        result = here.compare(i)
        if here.cannot_judge(i, agrees=result[0] <= tolerance):
            result = nearby.compare(i)
            kinks += here.has_kink(i)
        results.append((*result, i))
    error, analytic, numerical, i = max(results)
    worst = tuple(int(index) for index in np.unravel_index(i, x.shape))
    return GradientCheck(error <= tolerance, error, worst, analytic, numerical, len(entries), kinks)


class _Point:
    """An objective at one point, with the gradient it claims there."""

    def __init__(self, objective: Objective, x: Array, tolerance: float) -> None:
        self.f = lambda x: objective(x)[0]
        self.x, self.tolerance = x, tolerance
        self.loss, gradient = as_loss_and_gradient(objective(np.array(x)), x)
        self.gradient = as_floats(gradient, "The gradient").flatten()
        # Rounding in the loss hides slopes this small, but never excuses the largest entries.
        rounding = 10 * EPSILON * abs(self.loss) / STEPS[0]
        self.floor = min(rounding / tolerance, np.abs(self.gradient).max())

    def slopes(self, i: int, step: float) -> tuple[float, float]:
        """Return the slopes just behind and just ahead of entry `i`."""
        h = max(step * max(1, abs(self.x.flat[i])), 1000 * EPSILON * abs(self.loss))
        behind, ahead = _nudged(self.f, self.x, i, -h), _nudged(self.f, self.x, i, h)
        return (self.loss - behind) / h, (ahead - self.loss) / h

    def compare(self, i: int) -> tuple[float, float, float]:
        """Return entry `i`'s relative error, its claimed slope and its measured slope."""
        claimed = float(self.gradient[i])
        attempts: list[tuple[float, float, float]] = []
        for step in STEPS:
            measured = float(np.mean(self.slopes(i, step)))
            if attempts and measured == 0:
                continue  # the step may have been rounded away, which proves nothing
            error = float(relative_error(claimed, measured, self.floor))
            attempts.append((error, claimed, measured))
            if error <= self.tolerance / 100:
                break
        return min(attempts)

    def cannot_judge(self, i: int, agrees: bool) -> bool:
        """Is entry `i` at a kink or a turning point, where a comparison proves nothing?"""
        low, high = sorted(self.slopes(i, STEPS[0]))
        if agrees:  # any multiple of a zero slope agrees with it
            return bool(relative_error(low, high, self.floor) > 0.5)
        slack = (high - low) / 100  # curvature bends both slopes a little
        return bool(low - slack <= self.gradient[i] <= high + slack)

    def has_kink(self, i: int) -> bool:
        """On a smooth curve, a tenth of the step leaves a tenth of the gap between the slopes."""
        narrow, wide = (np.ptp(self.slopes(i, step)) for step in (STEPS[0], 10 * STEPS[0]))
        return bool(narrow > wide / 5)


def _nudged(f: Callable[[Array], float], x: Array, i: int, h: float) -> float:
    """Return `f` at a float64 copy of `x` whose `i`-th entry has moved by `h`."""
    moved = np.array(x, dtype=np.float64)
    moved.flat[i] += h
    return as_scalar(f(moved))
