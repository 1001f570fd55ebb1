"""The checks that belong to one function or two, kept here so that those show only their idea."""

from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import (
    Array,
    as_array,
    as_floats,
    as_labels,
    as_matrix,
    as_numbers,
    check_count,
    check_function,
    check_positive,
    check_range,
    check_same_columns,
    column_names,
)

MAX_TABLE_CLASSES = 25_000  # a confusion matrix this large takes 5 GB

# Images and scores


def as_colour_images(images: ArrayLike) -> Array:
    """Return one colour image or several, keeping the dtype."""
    images = as_numbers(images, "images")
    if images.shape[-1:] != (3,):
        raise ValueError(
            f"The last axis must hold red, green and blue, but the shape is {images.shape}. "
            "Grey images need no conversion; drop a fourth channel with images[..., :3]."
        )
    return images


def as_examples_and_statistics(
    X: ArrayLike, mean: ArrayLike, std: ArrayLike
) -> tuple[Array, Array, Array]:
    """Return N x D examples, and a mean and a positive deviation of D numbers or of one."""
    mean, std = as_numbers(mean, "mean").ravel(), as_numbers(std, "std").ravel()
    features = max(mean.size, std.size)
    if {mean.size, std.size} - {1, features}:
        raise ValueError(
            f"mean has {mean.size} numbers but std has {std.size}. "
            "Take both from feature_statistics(X_train)."
        )
    X = as_matrix(X, features=features if features != 1 else None)
    if not np.all(std > 0):
        raise ValueError("std must be above 0. Take it from feature_statistics(X_train).")
    return X, mean, std


def as_bias(b: ArrayLike, W: Array) -> Array:
    """Return one bias for each row of `W`, or one for them all, in the dtype of `W`."""
    b = as_numbers(b, "b")
    if b.shape not in {(), W.shape[:-1]}:
        raise ValueError(
            f"Weights of shape {W.shape} need one bias per row, shape {W.shape[:-1]}, "
            f"but b has shape {b.shape}. Use b.ravel() for a column."
        )
    return b.astype(W.dtype)


def as_table_indices(
    y_true: Array, y_predicted: Array, classes: int | None
) -> tuple[Array, Array, int]:
    """Return the row and the column of each example in a confusion matrix, and its size."""
    if classes is not None:
        check_count(classes, "classes (how many there are)")
    if y_true.dtype.kind not in "buif":
        _, numbers = np.unique(np.concatenate([y_true, y_predicted]), return_inverse=True)
        y_true, y_predicted = np.split(numbers, 2)
    y_true = as_labels(y_true, classes=classes, name="y_true")
    y_predicted = as_labels(y_predicted, classes=classes, name="y_predicted")
    K = int(classes or max(y_true.max(), y_predicted.max()) + 1)
    if K > MAX_TABLE_CLASSES:
        raise ValueError(
            f"Labels up to {K - 1:,} need a table too large to hold. Number the classes 0..K-1, "
            f"with K at most {MAX_TABLE_CLASSES:,}."
        )
    return y_true, y_predicted, K


# Distances and neighbours


def check_metric(metric: str) -> None:
    """Refuse anything but "l1" and "l2"."""
    if metric not in ("l1", "l2"):
        raise ValueError(f'metric must be "l1" or "l2" (with a lower-case L), not {metric!r}.')


def as_two_images(a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    """Return two float arrays of one shape."""
    a, b = as_floats(a, "a"), as_floats(b, "b")
    if a.shape != b.shape:
        raise ValueError(
            f"The two images must have one shape, but a is {a.shape} and b is {b.shape}. "
            "To compare many images at once, use distances_one_loop."
        )
    return a, b


def as_float_rows(X: ArrayLike, X_train: ArrayLike) -> tuple[Array, Array]:
    """Return M x D queries and N x D training examples, in one float dtype."""
    check_same_columns(column_names(X), column_names(X_train))
    X_train = as_floats(as_matrix(X_train, "X_train"), "X_train")
    X = as_floats(as_matrix(X, features=X_train.shape[1]), "X")
    dtype = np.result_type(X, X_train)
    # Row-major order fixes the order of additions, and with it the last digit of each sum.
    return np.ascontiguousarray(X, dtype), np.ascontiguousarray(X_train, dtype)


def check_k(k: int, available: int) -> None:
    """Refuse a number of neighbours that `available` training examples cannot supply."""
    check_count(k, "k")
    if k > available:
        raise ValueError(
            f"k = {k} asks for more neighbours than the {available} training examples. "
            f"Choose k of at most {available}, or train on more examples."
        )


def as_ks(ks: Iterable[int], available: int) -> list[int]:
    """Return the values of k to try, as a list."""
    values = list(ks) if isinstance(ks, Iterable) else []
    if not values:
        raise ValueError(f"ks must list the values of k to try, such as [1, 3, 5], not {ks!r}.")
    for k in values:
        check_k(k, available)
    return values


def as_votes(labels: ArrayLike) -> Array:
    """Return an M x k array of labels."""
    labels = as_array(labels, "labels")
    if labels.ndim != 2 or labels.size == 0:
        raise ValueError(
            f"labels must be M x k, one row of votes for each query, not {labels.shape}. "
            "Use [labels] for one query."
        )
    return labels


# Splits


def as_strata(y: ArrayLike) -> Array:
    """Return a vector that says which group each example is in. Any values that sort will do."""
    y = as_array(y, "y")
    if y.dtype.kind == "f":
        as_numbers(y, "y")  # NaN does not sort
    if y.ndim != 1:
        raise ValueError(f"y must hold one label for each example, but its shape is {y.shape}.")
    return y


def as_examples_and_strata(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return N examples of any kind, and the group of each."""
    X, y = np.atleast_1d(as_array(X, "X")), as_strata(y)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} examples but y has {len(y)} labels: give one for each.")
    return X, y


def check_folds(folds: int, examples: int) -> None:
    """Refuse a number of folds that would leave a fold, or its training set, empty."""
    if not isinstance(folds, Integral) or not 2 <= folds <= examples:
        raise ValueError(
            f"folds must be a whole number from 2 to the number of examples, {examples}, "
            f"but it is {folds!r}."
        )


def as_held_out_count(size: float, examples: int) -> int:
    """Return how many of the `examples` to set aside, given a count or a fraction below 1."""
    count = round(size * examples) if isinstance(size, Real) and 0 < size < 1 else size
    if not isinstance(count, int | np.integer) or not 0 < count < examples:
        raise ValueError(
            f"Cannot set aside {size!r} of {examples} examples. Give a fraction between 0 and 1 "
            "or a whole number that leaves at least one example on each side."
        )
    return int(count)


# Optimizers and gradients


def as_starting_weights(W: ArrayLike, function: object, steps: int) -> Array:
    """Check the arguments that every optimizer has, and return a float copy of `W`."""
    check_function(function, "The first argument")
    check_count(steps, "steps", minimum=0)
    return as_floats(W, "W").copy()


def check_sgd_settings(step_size: float, momentum: float, decay: float) -> None:
    """Refuse settings with which SGD cannot run."""
    check_positive(step_size, "step_size")
    check_range(momentum, "momentum", 0, 1)
    check_positive(decay, "decay (1 means none)")
    check_range(decay, "decay (1 means none)", 0, 1)


def as_examples_and_targets(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return two arrays of numbers, each with one row for each example."""
    X, y = as_numbers(X, "X"), as_numbers(y, "y")
    if X.size == 0 or X.ndim == 0 or X.shape[:1] != y.shape[:1]:
        raise ValueError(
            f"X and y need one row per example, but have shapes {X.shape} and {y.shape}. "
            "Select the same rows from both."
        )
    return X, y


def check_training_settings(reg: float, steps: int, batch_size: int, seed: int | None) -> None:
    """Refuse bad values of the settings that the linear classifier and the network share."""
    check_range(reg, "reg")
    check_count(steps, "steps")
    check_count(batch_size, "batch_size")
    if seed is not None:
        check_count(seed, "seed", minimum=0)


def check_loss(loss: str) -> None:
    """Refuse anything but "softmax" and "hinge"."""
    if loss not in ("softmax", "hinge"):
        raise ValueError(f'loss must be "softmax" or "hinge", not {loss!r}.')


def as_two_gradients(a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    """Return two float arrays of one shape. Either may also be a single number."""
    a, b = as_floats(a, "a"), as_floats(b, "b")
    if a.shape != b.shape and a.ndim and b.ndim:  # broadcasting would pair the wrong entries
        raise ValueError(
            f"a and b must have one shape, but have {a.shape} and {b.shape}. "
            "Look for a missing transpose or an extra axis."
        )
    return a, b


def check_product(a: tuple[int, ...], b: tuple[int, ...]) -> None:
    """Refuse shapes that the gate `@` cannot multiply."""
    if not ({len(a), len(b)} <= {1, 2} and a[-1] == b[0]):
        raise ValueError(
            f"Cannot multiply {a} @ {b}: it takes vectors or matrices whose inner "
            "sizes match. Is a .T missing?"
        )
