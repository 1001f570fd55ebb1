"""From labelled images, however they were stored, to a checked and shuffled Dataset."""

from collections.abc import Sequence

import numpy as np

from course_lib._support.duplicates import first_copies
from course_lib._support.validation import Array
from course_lib.datasets.copies import without_copies
from course_lib.datasets.dataset import Dataset
from course_lib.datasets.errors import DataError, listing
from course_lib.model_selection import stratified_indices

TEST_SHARE = 0.2
Loaded = tuple[Dataset, list[str]]  # and warnings for the user


def assemble(
    X: Array,
    y: Array,
    class_names: list[str],
    is_test: Array,
    name: str,
    titles: Sequence[str] = (),
    originals: Array | None = None,
) -> Loaded:
    """Keep the division `is_test` if it is one, and otherwise set a test set aside.

    `titles` are the images' names in warnings. `originals` is `first_copies(X)` unless given.
    """
    if np.count_nonzero(np.bincount(y)) < 2:
        raise DataError(
            f"A classifier needs at least two classes, but {name} has only {class_names[y[0]]!r}. "
            "For pictures, give the folder that holds one subfolder for each class."
        )
    is_test = is_test & ~is_test.all()
    originals = first_copies(X) if originals is None else originals
    train, notes = without_copies(originals, y, is_test, titles)
    about_copies = "".join(f"\n{note}" for note in notes)
    if is_test.any():
        if unseen := [class_names[label] for label in np.setdiff1d(y, y[train])]:
            raise DataError(
                "These classes have test images but no training images. Check that they are "
                f"spelled alike in both:{listing(unseen)}{about_copies}"
            )
        train, test = _mixed(train, y), _mixed(np.flatnonzero(is_test), y)
    else:
        counts = np.bincount(y[train], minlength=len(class_names))
        if lonely := [class_names[label] for label in np.unique(y) if counts[label] < 2]:
            raise DataError(
                "These classes have at most one image each, too few to both train and test on. "
                f"Add images or remove the classes:{listing(lonely)}{about_copies}"
            )
        held, rest = stratified_indices(y[train], TEST_SHARE)
        train, test = train[rest], train[held]
    y = y.astype(np.int64)
    return Dataset(X[train], y[train], X[test], y[test], class_names, name), notes


def _mixed(indices: Array, y: Array) -> Array:
    """Shuffle images that come class by class, where the first hundred would all be alike."""
    runs = 1 + np.count_nonzero(np.diff(y[indices]))
    in_runs = runs <= max(len(np.unique(y[indices])), len(indices) // 10)
    return np.random.default_rng(0).permutation(indices) if in_runs else indices
