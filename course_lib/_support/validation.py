"""Checks on arguments, with messages that say what to change."""

import math
import reprlib
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib._support.batching import is_small, row_blocks

Array = NDArray[Any]

MAX_CLASSES = 50_000  # where each class needs weights of its own


class NotFittedError(RuntimeError, AttributeError):
    """A classifier was asked for something before it had seen any training data.

    It is an `AttributeError` so that `hasattr(classifier, "classes_")` is simply false.
    """


class NotFiniteError(ValueError):
    """An argument holds NaN or infinity."""


def as_array(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array, of any dtype."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(
            f"The items of {name} have different sizes. Resize them all to one shape first."
        ) from None
    if array.ndim == 0 and array.dtype == object:
        if hasattr(values, "toarray"):
            raise TypeError(f"{name} is sparse, but a dense array is needed. Use {name}.toarray().")
        raise TypeError(
            f"{name} must be an array or a list, but it is {reprlib.repr(values)}. "
            "Check which value you passed, and the order of the arguments."
        )
    return array


def as_numbers(values: ArrayLike, name: str, finite: bool = True) -> Array:
    """Return `values` as an array of real numbers, keeping its dtype.

    With `finite=False` the search for NaN and infinity is left to the caller.
    """
    array = as_array(values, name)
    if array.dtype == object and all(isinstance(item, Real | np.bool) for item in array.flat):
        array = array.astype(np.float64)  # as from a data frame with columns of several types
    if array.dtype.kind not in "buif":
        raise TypeError(
            f"{name} must hold real numbers, but its dtype is {array.dtype}. "
            "Convert it to an array of numbers first."
        )
    if finite and array.dtype.kind == "f" and not _all_finite(array):
        bad = ~np.isfinite(array)
        first = tuple(int(i) for i in np.unravel_index(bad.argmax(), array.shape))
        where = f" ({bad.sum()} of its entries, the first at index {first})" if first else ""
        raise NotFiniteError(
            f"{name} contains NaN or infinity{where}. Remove or replace them; common causes are "
            "dividing by zero, the log of zero and the exp of a large number."
        )
    return array


def _all_finite(array: Array) -> bool:
    if is_small(array):
        return bool(np.isfinite(array).all())
    in_memory_order = array.T if array.flags.f_contiguous else array
    return all(np.isfinite(block).all() for block in row_blocks(in_memory_order))


def as_floats(values: ArrayLike, name: str) -> Array:
    """Return finite floats: float32 stays float32, and anything else becomes float64."""
    array = as_numbers(values, name)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def float_type(array: Array) -> np.dtype[Any]:
    """Return the float dtype to compute in: float32 if it can hold `array`, as it can pixels."""
    return np.result_type(array, np.float32)


def as_scalar(value: Any) -> float:
    """Return the result of a function that should give one number, such as a loss."""
    if isinstance(value, tuple) or np.size(value) != 1 or value is None:
        raise TypeError(
            "The function must return a single number. "
            "If it returns (loss, gradient), pass lambda W: f(W)[0]; if an array, take its mean."
        )
    return float(np.asarray(value).item())


def as_loss_and_gradient(result: Any, W: Array) -> tuple[float, Array]:
    """Return the result of an objective, which should be a loss and a gradient shaped like `W`."""
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError("The objective must return a pair, (loss, gradient).")
    loss, gradient = result
    if np.shape(gradient) != W.shape:
        raise ValueError(
            f"The gradient has shape {np.shape(gradient)} but the weights have shape {W.shape}. "
            "It needs one entry per weight: look for a missing transpose or sum."
        )
    loss = as_scalar(loss)
    # A finite loss with a NaN gradient is a fault in the formula, whatever the step size.
    return loss, (as_numbers if math.isfinite(loss) else as_array)(gradient, "The gradient")


def as_scores(scores: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return an N x K matrix of float scores and its N labels."""
    scores = as_floats(scores, "scores")
    if scores.ndim != 2:
        raise ValueError(
            f"scores must be N x K, one example a row, but its shape is {scores.shape}. "
            "Use scores[None] for one example."
        )
    return scores, as_labels(y, *scores.shape)


def as_weights_and_examples(W: ArrayLike, X: ArrayLike, ndim: int = 2) -> tuple[Array, Array]:
    """Return weights (K x D, or D if `ndim` is 1) and N x D examples, in one float dtype."""
    W, X = as_floats(W, "W"), as_matrix(X)
    features = X.shape[1]
    if W.ndim != ndim or W.shape[-1] != features:
        remedy = "Make them for the same features as X."
        if W.ndim == ndim == 2 and len(W) == features:
            remedy = "It looks transposed: pass W.T."
        elif W.ndim == ndim and W.shape[-1] == features + 1:
            remedy = "If the last column is the bias, pass add_bias_column(X)."
        expected = f"(K, {features}), one class a row" if ndim == 2 else f"({features},)"
        raise ValueError(
            f"X has {features} numbers per example, so the weights must have shape {expected}, "
            f"not {W.shape}. {remedy}"
        )
    dtype = np.result_type(W, X)
    return W.astype(dtype, copy=False), X.astype(dtype, copy=False)


def as_examples(X: ArrayLike, name: str = "X", finite: bool = True) -> Array:
    """Return N examples, rows or images, keeping their shape and dtype."""
    array = as_numbers(X, name, finite)
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}). Pass at least one example.")
    if array.ndim < 2:
        raise ValueError(
            f"{name} must hold one example a row, but its shape is {array.shape}. Use "
            f"{name}[None] for one example, or {name}[:, None] for examples of one feature."
        )
    return array


def as_matrix(
    X: ArrayLike, name: str = "X", features: int | None = None, finite: bool = True
) -> Array:
    """Return N examples (rows or images) as an N x D matrix, keeping the dtype.

    If `features` is given, D must equal it.
    """
    array = as_examples(X, name, finite)
    matrix = array.reshape(len(array), -1)
    if features is not None and matrix.shape[1] != features:
        remedy = (
            f"If {name} is one example, pass {name}[None]."
            if array.size == features
            else "Give it the same image size and preprocessing as the training data."
        )
        raise ValueError(
            f"{name} (shape {array.shape}) has {matrix.shape[1]} numbers per example, "
            f"but {features} are expected. {remedy}"
        )
    return matrix


def column_names(X: object) -> list[Any] | None:
    """Return the names of a data frame's columns, or None for anything else."""
    columns = getattr(X, "columns", None)
    return None if columns is None else list(columns)


def check_same_columns(given: list[Any] | None, trained: list[Any] | None) -> None:
    """Refuse a data frame whose columns are not the training set's, in the same order."""
    if given is None or trained is None or given == trained:
        return
    missing, extra = set(trained) - set(given), set(given) - set(trained)
    problem = "are in another order"
    if missing or extra:
        problem = f"lack {reprlib.repr(missing)}" if missing else f"include {reprlib.repr(extra)}"
    raise ValueError(
        f"The columns of X must be those of the training set, but they {problem}. "
        "Select them by name, as in X[X_train.columns]."
    )


def as_labels(
    y: ArrayLike, count: int | None = None, classes: int | None = None, name: str = "y"
) -> Array:
    """Return `y` as a vector of integer labels: `count` of them, in 0..`classes` - 1."""
    if as_array(y, name).dtype.kind in "USO":
        raise TypeError(
            f"{name} must hold the integers 0..K-1, not names or other objects. "
            f"Number them with: names, {name} = np.unique({name}, return_inverse=True)"
        )
    labels = _as_label_vector(y, count, name)
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise ValueError(f"{name} must hold whole numbers, the labels 0..K-1, but has fractions.")
    low, high = int(labels.min()), int(labels.max())
    if low < 0 or (classes is not None and high >= classes):
        allowed = "0..K-1" if classes is None else f"0..{classes - 1} for {classes} classes"
        raise ValueError(
            f"Labels must lie in {allowed}, but {name} runs from {low} to {high}. "
            f"Renumber them with: _, {name} = np.unique({name}, return_inverse=True)"
        )
    return labels.astype(np.intp, copy=False)


def as_signs(y: ArrayLike, count: int) -> Array:
    """Return `y` as a vector of `count` binary labels, each -1 or +1."""
    signs = _as_label_vector(y, count, "y")
    if not np.isin(signs, (-1, 1)).all():
        raise ValueError(
            "Binary labels must be -1 or +1. If yours are 0 and 1, pass np.where(y == 1, 1, -1)."
        )
    return signs.astype(np.int8)


def _as_label_vector(y: ArrayLike, count: int | None, name: str) -> Array:
    labels = as_numbers(y, name)
    check_one_label_each(labels, count, name)
    return labels


def check_one_label_each(labels: Array, count: int | None, name: str) -> None:
    """Refuse anything but a vector of `count` labels."""
    if labels.ndim != 1 or labels.size == 0:
        remedy = f"Use {name}.ravel() for a column, or {name}.argmax(axis=1) for one-hot rows."
        raise ValueError(
            f"{name} must be a vector with one label per example, but its shape is {labels.shape}. "
            + (remedy if labels.ndim else f"Use [{name}] for one label.")
        )
    if count is not None and len(labels) != count:
        raise ValueError(
            f"There are {count} examples but {len(labels)} labels in {name}. "
            "Select the same rows from both."
        )


def check_fitted(estimator: object, attribute: str) -> None:
    """Refuse an estimator that lacks the `attribute` which its `fit` sets."""
    if getattr(estimator, attribute, None) is None:
        raise NotFittedError(
            f"This {type(estimator).__name__} has not been trained yet. Call .fit(X, y) first."
        )


def check_function(function: object, name: str) -> None:
    """Refuse the result of a call where the function itself is needed."""
    if not callable(function):
        raise TypeError(
            f"{name} must be a function, but it is {reprlib.repr(function)}. Pass the function "
            "without calling it, as in lambda W: softmax_loss(W, X, y)."
        )


def check_count(value: object, name: str, minimum: int = 1) -> None:
    """Refuse anything but a whole number of at least `minimum`."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number, {minimum} or more, not {value!r}.")


def check_positive(value: object, name: str) -> None:
    """Refuse anything but a finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a number above 0, not {value!r}.")


def check_range(value: object, name: str, low: float = 0, high: float = math.inf) -> None:
    """Refuse anything but a finite number from `low` to `high`, both included."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        allowed = f", {low} or more" if high == math.inf else f" from {low} to {high}"
        allowed = "" if low == -math.inf else allowed
        raise ValueError(f"{name} must be a number{allowed}, not {value!r}.")
