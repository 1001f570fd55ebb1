"""Penalties that make a loss prefer small weights (chapter 4)."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_floats, check_range


def l2_penalty(W: ArrayLike, reg: float = 1.0) -> tuple[float, Array]:
    """Return `reg * sum(W**2)` and its gradient, shaped like `W` (chapter 4)."""
    W = as_floats(W, "W")
    check_range(reg, "reg")
    return float(reg * np.sum(W**2)), 2 * float(reg) * W


def l1_penalty(W: ArrayLike, reg: float = 1.0) -> tuple[float, Array]:
    """Return `reg * sum(abs(W))` and its gradient, taken as 0 at a zero weight (chapter 4)."""
    W = as_floats(W, "W")
    check_range(reg, "reg")
    return float(reg * np.sum(np.abs(W))), float(reg) * np.sign(W)
