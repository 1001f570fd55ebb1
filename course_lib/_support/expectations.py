"""Noticing new examples or labels that are unlike those a classifier was trained on."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_labels, as_matrix

GLANCE = 8  # examples enough to tell what scale pixels are on


class Expectations:
    """The form of a training set: N x D `rows`, each once of `shape`, and their labels `y`."""

    def __init__(self, rows: Array, shape: tuple[int, ...], y: Array) -> None:
        self.shape, self._y, self._glance = shape, y, rows[:GLANCE].copy()

    def rows(self, X: ArrayLike) -> Array:
        """Return new examples as an N x D matrix."""
        rows, shape = as_matrix(X, features=math.prod(self.shape)), np.shape(X)[1:]
        if shape != self.shape and _differ(shape, self.shape):
            raise ValueError(
                f"Each image in X has shape {shape}, but the training images had {self.shape}. "
                "Put the axes in the same order, with np.moveaxis or transpose."
            )
        if rows.dtype != self._glance.dtype:
            trained, given = _white(self._glance), _white(rows[:GLANCE])
            if {trained, given} == {1, 255}:
                warnings.warn(
                    f"The training pixels ran from 0 to {trained}, but these seem to run from 0 to "
                    f"{given}, so the results will mean little. Put both on one scale.",
                    stacklevel=3,
                )
        return rows

    def labels(self, y: ArrayLike, count: int) -> Array:
        """Return the true labels of `count` new examples."""
        y = as_labels(y, count)
        if y.max() > self._y.max():  # no error, since a small training set can miss a rare class
            warnings.warn(
                f"y has labels up to {y.max()}, but the training labels stopped at "
                f"{self._y.max()}, so those examples count as wrong. Number both sets alike, "
                "and shuffle data before you split it.",
                stacklevel=3,
            )
        return y


def _differ(*shapes: tuple[int, ...]) -> bool:
    """Are these two different shapes of image? A flattened one could be either."""
    a, b = ([size for size in shape if size > 1] for shape in shapes)
    return len(a) > 1 and len(b) > 1 and a != b


def _white(pixels: Array) -> int | None:
    """255 for bytes, 1 for floats from 0 to 1, and None if the scale is not plain to see."""
    if pixels.dtype == np.uint8:
        return 255 if pixels.max() > 1 else None
    return 1 if pixels.dtype.kind == "f" and 0 < pixels.max() <= 1 and pixels.min() >= 0 else None
