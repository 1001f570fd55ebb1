"""Seeded, stratified ways to divide a data set (chapter 2).

*Stratified* means that every part holds the classes in the same proportions as the whole, so
that data stored class by class is divided as fairly as shuffled data.
"""

from collections import Counter
from hashlib import sha256
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.validation import Array, as_array, as_numbers


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 0) -> list[Array]:
    """Deal the examples out, like cards, into `folds` sorted arrays of indices."""
    order = _shuffled_within_classes(y, np.random.default_rng(seed))
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= len(order):
        raise ValueError(
            f"folds must be a whole number from 2 to the number of examples, {len(order)}, "
            f"but it is {folds!r}."
        )
    return [np.sort(order[fold::folds]) for fold in range(folds)]


def stratified_indices(y: ArrayLike, size: float, seed: int = 0) -> tuple[Array, Array]:
    """Choose `size` examples (a count, or a fraction below 1); return (chosen, rest), shuffled."""
    rng = np.random.default_rng(seed)
    order = _shuffled_within_classes(y, rng)
    count = round(size * len(order)) if isinstance(size, Real) and 0 < size < 1 else size
    if not isinstance(count, int | np.integer) or not 0 < count < len(order):
        raise ValueError(
            f"Cannot set aside {size!r} of {len(order)} examples. Give a fraction between 0 and 1 "
            "or a whole number that leaves at least one example on each side."
        )
    # Evenly spaced picks along the class-by-class order give each class its share.
    picks = (2 * np.arange(count) + 1) * len(order) // (2 * count)
    return rng.permutation(order[picks]), rng.permutation(np.delete(order, picks))


def stratified_split(
    X: ArrayLike, y: ArrayLike, held_out: float = 0.2, seed: int = 0
) -> tuple[Array, Array, Array, Array]:
    """Set aside `held_out` examples (a count or a fraction): X_train, y_train, X_held, y_held.

    In a stack of images, identical ones count as one example and stay on the same side.
    """
    X, y = np.atleast_1d(as_array(X, "X")), as_array(y, "y")
    held, train = stratified_indices(y, held_out, seed)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} examples but y has {len(y)} labels: give one for each.")
    if X.ndim > 2:
        originals = first_copies(X)
        distinct = np.flatnonzero(originals == np.arange(len(X)))
        if len(distinct) < len(X):
            chosen, _ = stratified_indices(y[distinct], held_out, seed)
            shuffled = np.random.default_rng(seed).permutation(len(X))
            is_held = np.isin(originals[shuffled], distinct[chosen])
            held, train = shuffled[is_held], shuffled[~is_held]
    return X[train], y[train], X[held], y[held]


def first_copies(images: Array) -> Array:
    """For each image, the index of the first one that is identical to it: usually its own."""
    originals = np.arange(len(images))
    if images.size == 0 or images.dtype == object:
        return originals
    # The middle rows tell most images apart, so few need comparing in full.
    rows = np.ascontiguousarray(images[:, images.shape[1] // 2]).reshape(len(images), -1)
    middles = rows.view(f"V{rows[0].nbytes}").ravel().tolist()  # one bytes object for each image
    counts = Counter(middles)
    if len(counts) < len(images):
        seen: dict[bytes, int] = {}
        for index, middle in enumerate(middles):
            if counts[middle] > 1:
                originals[index] = seen.setdefault(sha256(images[index].tobytes()).digest(), index)
    return originals


def _shuffled_within_classes(y: ArrayLike, rng: np.random.Generator) -> Array:
    """Indices of class 0 in random order, then those of class 1, and so on."""
    y = as_array(y, "y")
    if y.dtype.kind == "f":  # names will do as labels, but NaN will not
        as_numbers(y, "y")
    if y.ndim != 1:
        raise ValueError(f"y must hold one label for each example, but its shape is {y.shape}.")
    shuffled = rng.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]
