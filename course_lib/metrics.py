"""How good are these predictions?"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_labels, as_numbers, check_count

MAX_TABLE_CLASSES = 25_000  # a confusion matrix this large takes 5 GB


def accuracy(y_true: ArrayLike, y_predicted: ArrayLike) -> float:
    """Return the fraction of N predicted labels that equal the true ones (chapter 1)."""
    y_true, y_predicted = as_numbers(y_true, "y_true"), as_numbers(y_predicted, "y_predicted")
    if y_true.ndim != 1 or y_true.shape != y_predicted.shape or y_true.size == 0:
        raise ValueError(
            "Pass two vectors with one label per example, not shapes "
            f"{y_true.shape} and {y_predicted.shape}. Turn scores into labels with argmax(axis=1)."
        )
    if any(y.dtype.kind == "f" and (y % 1).any() for y in (y_true, y_predicted)):
        raise ValueError(
            "Labels are whole numbers, but these have fractions. If they are scores or "
            "probabilities, turn them into predicted labels first."
        )
    return float(np.mean(y_true == y_predicted))


def confusion_matrix(
    y_true: ArrayLike, y_predicted: ArrayLike, classes: int | None = None
) -> Array:
    """Return K x K counts: row i, column j counts examples of class i called j (chapter 5).

    K is `classes`, or else one more than the largest label in either vector.
    """
    if classes is not None:
        check_count(classes, "classes (how many there are)")
    y_true = as_labels(y_true, classes=classes, name="y_true")
    y_predicted = as_labels(y_predicted, len(y_true), classes, name="y_predicted")
    K = int(classes or max(y_true.max(), y_predicted.max()) + 1)
    if K > MAX_TABLE_CLASSES:
        raise ValueError(
            f"Labels up to {K - 1:,} need a table too large to hold. Number the classes 0..K-1, "
            f"with K at most {MAX_TABLE_CLASSES:,}."
        )
    return np.bincount(y_true * K + y_predicted, minlength=K * K).reshape(K, K)
