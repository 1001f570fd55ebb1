"""Statistics of a large matrix, found without making a float64 copy of it."""

import numpy as np

from course_lib._support.batching import row_blocks
from course_lib._support.validation import Array


def statistics_by_blocks(X: Array) -> tuple[Array, Array]:
    """Return `X.mean(axis=0)` and `X.std(axis=0)` in float64, working on a few rows at a time."""
    mean = X.mean(axis=0, dtype=np.float64)
    squares = sum(((block - mean) ** 2).sum(axis=0) for block in row_blocks(X))
    return mean, np.sqrt(squares / len(X))
