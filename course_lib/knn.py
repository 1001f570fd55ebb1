"""The k-nearest-neighbour classifier (chapter 2).

Equal distances go to the earlier training example, and tied votes to the smaller label.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.search import find_neighbours
from course_lib._support.expectations import Expectations
from course_lib._support.validation import (
    Array,
    as_array,
    as_labels,
    as_matrix,
    check_count,
    check_fitted,
)
from course_lib.distances import check_metric, distances_one_loop
from course_lib.metrics import accuracy


def plain_neighbours(
    X: ArrayLike, X_train: ArrayLike, k: int, metric: str = "l2"
) -> tuple[Array, Array]:
    """Measure every distance, sort, and keep the first k: (distances, indices), each M x k."""
    distances = distances_one_loop(X, X_train, metric)  # (M, N)
    check_k(k, distances.shape[1])
    indices = np.argsort(distances, axis=1, kind="stable")[:, :k]  # stable: ties keep their order
    return np.take_along_axis(distances, indices, axis=1), indices


def majority_vote(labels: ArrayLike) -> Array:
    """The commonest label in each row of an M x k array."""
    labels = as_array(labels, "labels")
    if labels.ndim != 2 or labels.size == 0:
        raise ValueError(
            f"labels must be M x k, one row of votes for each query, not {labels.shape}. "
            "Use [labels] for one query."
        )
    classes = np.unique(labels)  # sorted
    votes = np.array([np.sum(labels == c, axis=1) for c in classes])  # (classes, M)
    return classes[np.argmax(votes, axis=0)]  # argmax takes the first of equal counts


class KNearestNeighbors:
    """Label each example as most of its k nearest training examples are labelled."""

    def __init__(self, k: int = 5, metric: str = "l2") -> None:
        check_count(k, "k")
        check_metric(metric)
        self.k = k
        self.metric = metric

    def __repr__(self) -> str:
        return f"KNearestNeighbors(k={self.k}, metric={self.metric!r})"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the training examples. There is nothing to learn."""
        rows = as_matrix(X)
        check_k(self.k, len(rows))
        self.X_train, self.y_train = rows, as_labels(y, len(rows))
        self._expected = Expectations(rows, np.shape(X)[1:], self.y_train)
        return self

    def kneighbors(self, X: ArrayLike) -> tuple[Array, Array]:
        """What `plain_neighbours` finds, found faster: (distances, indices), nearest first."""
        check_fitted(self, "X_train")
        check_k(self.k, len(self.X_train))
        return find_neighbours(self._expected.rows(X), self.X_train, self.k, self.metric)

    def predict(self, X: ArrayLike) -> Array:
        """One label for each example."""
        _, indices = self.kneighbors(X)  # (M, k)
        return majority_vote(self.y_train[indices])

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The fraction of the examples that are labelled correctly."""
        check_fitted(self, "X_train")
        y = self._expected.labels(y, len(as_matrix(X)))  # before the search, which can be long
        return accuracy(y, self.predict(X))


def check_k(k: int, available: int) -> None:
    """Refuse a number of neighbours that `available` training examples cannot supply."""
    check_count(k, "k")
    if k > available:
        raise ValueError(
            f"k = {k} asks for more neighbours than the {available} training examples. "
            f"Choose k of at most {available}, or train on more examples."
        )
