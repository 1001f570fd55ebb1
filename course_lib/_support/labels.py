"""Labels of any kind: class numbers, other whole numbers such as -1 and +1, or names."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_array, as_numbers, check_one_label_each

MOST_MISSING = 100  # a small training set can lack this many of the classes 0..K-1


def as_any_labels(y: ArrayLike, count: int | None = None, name: str = "y") -> Array:
    """Return `y` as a vector of `count` labels: all whole numbers, or all names."""
    labels = as_array(y, name)
    check_one_label_each(labels, count, name)
    if labels.dtype == object or (are_names(labels) and isinstance(y, list | tuple)):
        items = np.asarray(y, object).tolist()  # NumPy alone would turn NaN into the name "nan"
        is_name = [isinstance(item, str | bytes) for item in items]
        labels = np.array(items)
        if labels.dtype == object or (any(is_name) and not all(is_name)):
            raise ValueError(
                f"The labels in {name} must be all names or all numbers. Look for missing ones "
                "(None or NaN), and leave those examples out."
            )
    if are_names(labels) or labels.dtype == bool:
        return labels
    labels = as_numbers(labels, name)
    if labels.dtype.kind == "f" and (labels % 1).any():
        raise ValueError(
            f"Labels are whole numbers or names, but {name} is continuous: it has fractions. If "
            "they are scores or probabilities, turn them into predicted labels first."
        )
    limits = np.iinfo(np.intp)
    fits = limits.min <= int(labels.min()) and int(labels.max()) <= limits.max
    return labels.astype(np.intp, copy=False) if fits else labels


def as_true_and_predicted(y_true: ArrayLike, y_predicted: ArrayLike) -> tuple[Array, Array]:
    """Return two vectors of labels that can be compared one by one."""
    shapes = as_array(y_true, "y_true").shape, as_array(y_predicted, "y_predicted").shape
    if len(shapes[0]) != 1 or shapes[0] != shapes[1]:
        raise ValueError(
            f"Pass two vectors with one label per example, not shapes {shapes[0]} and "
            f"{shapes[1]}. Turn scores into labels with argmax(axis=1)."
        )
    true = as_any_labels(y_true, name="y_true")
    predicted = as_any_labels(y_predicted, name="y_predicted")
    check_same_kind(true, predicted)
    return true, predicted


def are_names(labels: Array) -> bool:
    """Are these labels text?"""
    return labels.dtype.kind in "UST"


def check_same_kind(labels: Array, others: Array) -> None:
    """Refuse to compare names with numbers, which would count every example as wrong."""
    if are_names(labels) != are_names(others):
        raise ValueError(
            f"Labels such as {labels.item(0)!r} cannot be compared with labels such as "
            f"{others.item(0)!r}. Use names for both, or numbers for both."
        )


def numbered_labels(classes: Array) -> Array:
    """Return the label that each row of a classifier's weights stands for.

    `classes` are the distinct labels, sorted. Class numbers keep their own rows even when some are
    missing, so that `W[3]` is always the template of class 3.
    """
    if classes.dtype == np.intp and classes[0] >= 0 and classes[-1] < len(classes) + MOST_MISSING:
        return np.arange(classes[-1] + 1)
    return classes
