"""How good are these predictions?"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.arguments import as_table_indices
from course_lib._support.labels import as_true_and_predicted
from course_lib._support.validation import Array


def accuracy(y_true: ArrayLike, y_predicted: ArrayLike) -> float:
    """Return the fraction of N predicted labels that equal the true ones (chapter 1)."""
    y_true, y_predicted = as_true_and_predicted(y_true, y_predicted)
    return float(np.mean(y_true == y_predicted))


def confusion_matrix(
    y_true: ArrayLike, y_predicted: ArrayLike, classes: int | None = None
) -> Array:
    """Return K x K counts: row i, column j counts examples of class i called j (chapter 5).

    K is `classes`, or else one more than the largest label in either vector. Labels that are
    names take their rows and columns in sorted order.
    """
    y_true, y_predicted = as_true_and_predicted(y_true, y_predicted)
    rows, columns, K = as_table_indices(y_true, y_predicted, classes)
    cells = rows * K + columns  # each example's cell, counting along the rows
    return np.bincount(cells, minlength=K * K).reshape(K, K)
