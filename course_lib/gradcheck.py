"""Gradients measured by nudging, and a check of derived gradients against them (chapter 5)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import as_two_gradients
from course_lib._support.slopes import Probe, nudged
from course_lib._support.validation import (
    Array,
    as_floats,
    check_count,
    check_function,
    check_positive,
)
from course_lib.optimizers import Objective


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
    here = nudged(f, x, 0, 0)  # f(x) itself
    gradient = np.zeros(x.shape, x.dtype)
    for i in range(x.size):
        ahead = nudged(f, x, i, h)  # f(x), with h added to entry i
        if centred:
            gradient.flat[i] = (ahead - nudged(f, x, i, -h)) / (2 * h)
        else:
            gradient.flat[i] = (ahead - here) / h
    return gradient


def relative_error(a: ArrayLike, b: ArrayLike, floor: float = 0.0) -> Array:
    """Return `|a - b| / max(|a|, |b|, floor)` entry by entry, and 0 where all are 0 (chapter 5)."""
    a, b = as_two_gradients(a, b)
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

    close_by = x + rng.normal(0, 1e-3, x.shape) * (1 + np.abs(x))
    here = Probe(objective, x, tolerance, relative_error)
    nearby = Probe(objective, close_by, tolerance, relative_error)
    comparisons, kinks = [], 0
    for i in entries.tolist():
        comparison = here.compare(i)  # entry i of the gradient, against a centred difference
        if here.cannot_judge(i, agrees=comparison.error <= tolerance):
            comparison = nearby.compare(i)
            kinks += here.has_kink(i)
        comparisons.append(comparison)

    worst = max(comparisons)  # the one with the largest error
    return GradientCheck(
        passed=worst.error <= tolerance,
        max_error=worst.error,
        worst=tuple(int(index) for index in np.unravel_index(worst.entry, x.shape)),
        analytic=worst.analytic,
        numerical=worst.numerical,
        checked=len(entries),
        kinks=kinks,
    )
