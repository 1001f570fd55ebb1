"""Bring queries and training examples to a kind of number in which distances come out exact."""

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array

LARGEST_FLOAT = 1e140  # squares of differences, summed, stay finite
FLOAT64_WHOLE = 2**50  # whole numbers up to here are exact in float64 and have distinct roots


def comparable(X: Array, X_train: Array, metric: str) -> tuple[Array, Array]:
    """Both in row-major order, as bytes, as Python integers, or fit to subtract in float64."""
    X, X_train = np.ascontiguousarray(X), np.ascontiguousarray(X_train)
    if (X_bytes := as_bytes(X)) is not None and (train_bytes := as_bytes(X_train)) is not None:
        return X_bytes, train_bytes
    low = min(X.min().item(), X_train.min().item())
    high = max(X.max().item(), X_train.max().item())
    if max(-low, high) > LARGEST_FLOAT:
        raise ValueError(
            f"The examples hold numbers as large as {max(-low, high):.3g}, and distances between "
            f"numbers beyond {LARGEST_FLOAT:g} can overflow. Divide them all by a constant first."
        )
    if X.dtype.kind != "f" and X_train.dtype.kind != "f":
        largest_total = X.shape[1] * (high - low) ** (1 if metric == "l1" else 2)
        if max(-low, high, largest_total) > FLOAT64_WHOLE:
            return X.astype(object), X_train.astype(object)
    # The rest of the search reads uint8 queries as a promise that both sides are bytes.
    return X.astype(np.int16) if X.dtype == np.uint8 else X, X_train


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
