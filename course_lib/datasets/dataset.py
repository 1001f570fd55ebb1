"""Labelled images, divided into a training set and a test set."""

from dataclasses import dataclass, replace

import numpy as np

from course_lib._support.validation import check_positive
from course_lib.datasets.preparation import Preparation, Scale
from course_lib.model_selection import stratified_indices


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """uint8 images, N x H x W (grey) or N x H x W x 3 (RGB), with labels 0..K-1.

    `class_names[label]` is a label's name. `is_default` is true for the embedded sample, which
    the book's prose describes. `preparation` records how the pixels were made from the files.
    """

    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    class_names: list[str]
    name: str
    is_default: bool = False
    preparation: Preparation = Preparation()

    @property
    def scale(self) -> Scale | None:
        """The values in the files that became 0 and 255, or None if the files were 8-bit."""
        return self.preparation.scale

    def sample(self, train: int | None = None, test: int | None = None, seed: int = 0) -> "Dataset":
        """At most `train` and `test` images, with the classes in their present proportions."""
        X_train, y_train = _at_most(train, self.X_train, self.y_train, seed)
        X_test, y_test = _at_most(test, self.X_test, self.y_test, seed)
        if X_train is self.X_train and X_test is self.X_test:
            return self
        return replace(self, X_train=X_train, y_train=y_train, X_test=X_test, y_test=y_test)

    def __repr__(self) -> str:
        shape = " x ".join(map(str, self.X_train.shape[1:]))
        return (
            f"<{self.name}: {len(self.X_train):,} training and {len(self.X_test):,} test images "
            f"of {shape}, {len(self.class_names)} classes>"
        )


def _at_most(
    count: int | None, X: np.ndarray, y: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    if count is None:
        return X, y
    check_positive(count, "The size of a sample")
    if count >= len(y):
        return X, y
    chosen, _ = stratified_indices(y, count, seed)
    return X[chosen], y[chosen]
