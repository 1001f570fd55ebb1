"""Measure a gradient with the step that suits the function, and say how far to trust it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from course_lib._support.slopes import EPSILON
from course_lib.gradcheck import numerical_gradient

_MARGIN = 4  # errors are estimated, not bounded


@np.errstate(all="ignore")
def measure_gradient(f: Callable[[np.ndarray], float], x: np.ndarray) -> tuple[np.ndarray, float]:
    """The centred gradient of `f` at `x`, and the error that any of its entries may have."""
    x = np.asarray(x, dtype=float)
    size = float(np.abs(x).max()) or 1.0
    attempts = []
    for step in sorted({1e-5, 1e-5 * size, 1e-3 * size}):
        if step > 1000 * EPSILON * size:  # a shorter one is lost when it is added to x
            with suppress(ValueError):  # a long one may leave the region where f is defined
                attempts.append(_with_step(f, x, step))
    usable = [attempt for attempt in attempts if np.isfinite(attempt[1])]
    if not usable:
        raise ValueError("f is not finite around x, so its gradient cannot be measured there.")
    return min(usable, key=lambda attempt: attempt[1])


def _with_step(
    f: Callable[[np.ndarray], float], x: np.ndarray, step: float
) -> tuple[np.ndarray, float]:
    gradient = numerical_gradient(f, x, step)
    # With a whole multiple of the step, both measurements could be rounded in the same way.
    disagreement = np.abs(gradient - numerical_gradient(f, x, np.sqrt(3) * step)).max()
    rounding_error = EPSILON * (np.abs(f(x)).max() + np.abs(x * gradient).max()) / step
    return gradient, _MARGIN * float(disagreement + rounding_error)
