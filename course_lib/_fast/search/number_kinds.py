"""Bring queries and training examples to a kind of number in which distances come out exact."""

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array

LARGEST_FLOAT = 1e140  # squares of differences, summed, stay finite
LARGEST_INTEGER = 2**53  # float64 holds every whole number up to here


def comparable(X: Array, X_train: Array) -> tuple[Array, Array]:
    """Both in row-major order, and either both bytes or fit to subtract in float64."""
    X, X_train = np.ascontiguousarray(X), np.ascontiguousarray(X_train)
    if (X_bytes := as_bytes(X)) is not None and (train_bytes := as_bytes(X_train)) is not None:
        return X_bytes, train_bytes
    for examples in (X, X_train):
        if examples.itemsize >= 8:  # narrower types cannot be too large
            _check_size(max(-examples.min().item(), examples.max().item()))
    # The rest of the search reads uint8 queries as a promise that both sides are bytes.
    return X.astype(np.int16) if X.dtype == np.uint8 else X, X_train


def _check_size(largest: float) -> None:
    if largest > LARGEST_FLOAT:
        raise ValueError(
            f"The examples hold numbers as large as {largest:.3g}, and distances between "
            f"numbers beyond {LARGEST_FLOAT:g} can overflow. Divide them all by a constant first."
        )
    if isinstance(largest, int) and largest > LARGEST_INTEGER:
        raise ValueError(
            f"The examples hold integers as large as {largest}, and distances are measured in "
            "float64, which rounds integers beyond 2**53. Subtract a constant from them all "
            "first, or use astype(float) if the rounding does not matter."
        )


def as_bytes(X: Array) -> Array | None:
    """X as uint8 if it holds only the whole numbers 0..255, as `images.astype(float)` does."""
    if X.dtype == np.uint8:
        return X
    pixels = np.empty(X.shape, np.uint8)
    for rows in blocks(len(X), 2**16 // X.shape[1]):
        with np.errstate(invalid="ignore"):
            pixels[rows] = X[rows]
        if not np.array_equal(pixels[rows], X[rows]):
            return None
    return pixels
