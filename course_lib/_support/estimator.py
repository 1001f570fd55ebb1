"""What everything with a `fit` method shares, including the habits that scikit-learn expects.

scikit-learn is imported only inside `__sklearn_tags__`, which nothing else calls.
"""

import inspect
import math
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.scoring import fast_scores
from course_lib._support.training_set import TrainingSummary
from course_lib._support.validation import Array, as_matrix, check_fitted
from course_lib.images import standardize
from course_lib.metrics import accuracy


class Estimator(ABC):
    """Keeps each argument of `__init__` under its own name, and learns all else in `fit`."""

    _learned: str  # the name of an attribute that `fit` sets
    _always_shown: tuple[str, ...]  # settings that are printed even at their default values

    @abstractmethod
    def _check_settings(self) -> None:
        """Refuse bad settings. `fit` calls it again, since they can be changed."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        """Change some settings, ready for the next `fit`."""
        known = self.get_params()
        if unknown := settings.keys() - known:
            raise ValueError(
                f"{type(self).__name__} has no setting {min(unknown)!r}. "
                f"Choose from {', '.join(known)}."
            )
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        shown = [
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name in self._always_shown or repr(value) != repr(parameters[name].default)
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._learned)

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        is_classifier = isinstance(self, Classifier)
        return utils.Tags(
            estimator_type="classifier" if is_classifier else None,
            target_tags=utils.TargetTags(required=is_classifier),
            classifier_tags=utils.ClassifierTags() if is_classifier else None,
            transformer_tags=None if is_classifier else utils.TransformerTags(["float32"]),
            input_tags=utils.InputTags(two_d_array=is_classifier, three_d_array=True),
        )


class Classifier(Estimator):
    """An estimator that predicts labels. Its `fit` ends by setting `_summary`."""

    _learned = "_summary"
    _summary: TrainingSummary

    @abstractmethod
    def predict(self, X: ArrayLike) -> Array:
        """Return one label for each of N examples."""

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the accuracy, from 0 to 1, on examples `X` with labels `y`."""
        # The labels are checked first, because predicting can take a while.
        y = self._trained_on().as_labels(y, len(as_matrix(X, finite=False)))
        return accuracy(y, self.predict(X))

    @property
    def classes_(self) -> Array:
        """The different labels of the training set, sorted."""
        return self._trained_on().classes

    @property
    def n_features_in_(self) -> int:
        """D, how many numbers each example has."""
        return math.prod(self._trained_on().shape)

    @property
    def feature_names_in_(self) -> Array:
        """The names of the training set's columns, if it was a data frame."""
        columns = self._trained_on().columns
        if columns is None:
            raise AttributeError("The training set's columns had no names.")
        return np.fromiter(columns, object)

    def _check_fitted(self) -> None:
        check_fitted(self, self._learned)

    def _trained_on(self) -> TrainingSummary:
        self._check_fitted()
        return self._summary


class ScoringClassifier(Classifier):
    """A classifier that standardizes an example, scores each class, and picks the highest."""

    _mean: Array
    _std: Array

    @abstractmethod
    def scores(self, X: ArrayLike) -> Array:
        """Return the N x K class scores of N examples."""

    def preprocess(self, X: ArrayLike) -> Array:
        """Return `X` as the weights see it: N x D, centred and scaled as the training set was."""
        return standardize(self._trained_on().as_rows(X), self._mean, self._std)

    def predict(self, X: ArrayLike) -> Array:
        """Return the highest-scoring class of each of N examples."""
        return self.classes_[self._scores_of_classes(X).argmax(axis=1)]

    def decision_function(self, X: ArrayLike) -> Array:
        """Return a score for each of `classes_`; with two, how far the second leads the first."""
        scores = self._scores_of_classes(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _fast_scores(self, X: ArrayLike, layers: list[tuple[Array, Array]]) -> Array:
        """The scores that linear `layers`, with ReLUs between them, give to `preprocess(X)`."""
        rows = self._summary.as_rows(X, finite=False)  # `fast_scores` looks, at less cost
        return fast_scores(rows, self._mean, self._std, *layers)

    def _scores_of_classes(self, X: ArrayLike) -> Array:
        """The scores, without the columns of class numbers that no training example had."""
        return self.scores(X)[:, self._summary.class_numbers(self.classes_)]
