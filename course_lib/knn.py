"""The k-nearest-neighbour classifier (chapter 2).

Equal distances go to the earlier training example, and tied votes to the smaller label.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.search import find_neighbours
from course_lib._support.arguments import as_votes, check_k, check_metric
from course_lib._support.estimator import Classifier
from course_lib._support.training_set import read_training_set
from course_lib._support.validation import Array, check_count
from course_lib.distances import distances_one_loop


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
    labels = as_votes(labels)
    classes = np.unique(labels)  # sorted
    votes = np.array([np.sum(labels == c, axis=1) for c in classes])  # (classes, M)
    return classes[np.argmax(votes, axis=0)]  # argmax takes the first of equal counts


class KNearestNeighbors(Classifier):
    """Label each example as most of its k nearest training examples are labelled.

    `metric` is "l1" or "l2". After `fit`, `X_train` holds the examples as N x D rows.
    """

    _always_shown = ("k", "metric")

    def __init__(self, k: int = 5, metric: str = "l2") -> None:
        self.k, self.metric = k, metric
        self._check_settings()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the training examples. There is nothing to learn."""
        self._check_settings()
        X, y, summary = read_training_set(X, y)
        check_k(self.k, len(X))
        self.X_train, self.y_train = X.copy(), y.copy()  # copies, in case you change yours later
        self._summary = summary
        return self

    def kneighbors(self, X: ArrayLike) -> tuple[Array, Array]:
        """What `plain_neighbours` finds, found faster: (distances, indices), nearest first."""
        self._check_settings()
        X = self._trained_on().as_rows(X)
        check_k(self.k, len(self.X_train))
        return find_neighbours(X, self.X_train, self.k, self.metric)

    def predict(self, X: ArrayLike) -> Array:
        """One label for each example."""
        _, indices = self.kneighbors(X)  # (M, k)
        return majority_vote(self.y_train[indices])

    def predict_proba(self, X: ArrayLike) -> Array:
        """The share of each example's k neighbours that vote for each of `classes_`."""
        _, indices = self.kneighbors(X)
        votes = self.y_train[indices]  # (M, k)
        return np.column_stack([np.mean(votes == c, axis=1) for c in self.classes_])

    def _check_settings(self) -> None:
        check_count(self.k, "k")
        check_metric(self.metric)
