"""What a classifier remembers of its training set, so as to notice new data that is unlike it."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.labels import are_names, as_any_labels, check_same_kind, numbered_labels
from course_lib._support.validation import (
    MAX_CLASSES,
    Array,
    as_array,
    as_examples,
    as_matrix,
    check_same_columns,
    column_names,
)

SCALE_SAMPLE = 8  # examples enough to tell whether pixels run to 1 or to 255


class TrainingSummary:
    """The shape of a training example, the names of its columns, its scale, and the classes."""

    def __init__(self, examples: Array, y: Array, columns: list[Any] | None) -> None:
        self.shape, self.columns = examples.shape[1:], columns
        self.classes = np.unique(y)
        self.labels = numbered_labels(self.classes)  # one for each column of the scores
        self._dtype, self._white = examples.dtype, _value_of_white(examples)

    def class_numbers(self, y: Array) -> Array:
        """Return training labels as the numbers 0..K-1 that a loss needs."""
        if len(self.labels) > MAX_CLASSES:
            raise ValueError(
                f"y has {len(self.labels):,} different labels, but K can be up to {MAX_CLASSES:,}. "
                "Check that y holds classes, and not the examples' own names or numbers."
            )
        return np.searchsorted(self.labels, y)

    def as_rows(self, X: ArrayLike, finite: bool = True) -> Array:
        """Return new examples as an N x D matrix."""
        check_same_columns(column_names(X), self.columns)
        examples = as_array(X, "X")
        rows, shape = (
            as_matrix(examples, features=math.prod(self.shape), finite=finite),
            examples.shape[1:],
        )
        if _are_different_images(shape, self.shape):
            raise ValueError(
                f"Each image in X has shape {shape}, but the training images had {self.shape}. "
                "Put the axes in the same order, with np.moveaxis or transpose."
            )
        if rows.dtype != self._dtype and {self._white, white := _value_of_white(rows)} == {1, 255}:
            warnings.warn(
                f"The training pixels ran from 0 to {self._white}, but these seem to run from 0 to "
                f"{white}, so the results will mean little. Put both on one scale.",
                stacklevel=3,
            )
        return rows

    def as_labels(self, y: ArrayLike, count: int) -> Array:
        """Return the true labels of `count` new examples."""
        y = as_any_labels(y, count)
        check_same_kind(y, self.classes)
        unknown = y[~np.isin(y, self.labels)]
        if len(unknown):  # no error, since a small training set can miss a rare class
            problem = f"y has labels such as {unknown.item(0)!r} that no training example had"
            if not are_names(y) and y.max() > self.labels[-1]:
                problem = (
                    f"y has labels up to {y.max()}, but the training labels stopped at "
                    f"{self.labels[-1]}"
                )
            warnings.warn(
                f"{problem}, so those examples count as wrong. Label both sets alike, and shuffle "
                "data before you split it.",
                stacklevel=3,
            )
        return y


def read_training_set(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array, TrainingSummary]:
    """Check the arguments of `fit`. Return N x D rows, their N labels, and a summary of both."""
    examples = as_examples(X)
    labels = as_any_labels(y, len(examples))
    summary = TrainingSummary(examples, labels, column_names(X))
    return examples.reshape(len(examples), -1), labels, summary


def _are_different_images(*shapes: tuple[int, ...]) -> bool:
    """Are these two different shapes of image? A flattened image could have been either."""
    a, b = ([size for size in shape if size > 1] for shape in shapes)
    return len(a) > 1 and len(b) > 1 and a != b


def _value_of_white(examples: Array) -> int | None:
    """255 for bytes, 1 for floats from 0 to 1, and None if the scale is not plain to see."""
    pixels = examples[:SCALE_SAMPLE]
    if pixels.dtype == np.uint8:
        return 255 if pixels.max() > 1 else None
    return 1 if pixels.dtype.kind == "f" and 0 < pixels.max() <= 1 and pixels.min() >= 0 else None
