"""A two-layer network: a linear classifier on features that are learned with it (chapter 7)."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._fast.descent import has_large_batches
from course_lib._fast.network_training import fast_network_sgd
from course_lib._support.arguments import check_training_settings
from course_lib._support.estimator import ScoringClassifier
from course_lib._support.history import History
from course_lib._support.scaling import input_scaling
from course_lib._support.training_set import read_training_set
from course_lib._support.validation import Array, as_matrix, check_count
from course_lib.images import standardize
from course_lib.linear import linear_scores
from course_lib.losses import l2_penalty, softmax, softmax_from_scores
from course_lib.optimizers import Settings, decay_over, sgd


class Layers(NamedTuple):
    """The parameters of a two-layer network with M hidden units, or their gradients (chapter 7)."""

    W1: Array  # (M, D)
    b1: Array  # (M,)
    W2: Array  # (K, M)
    b2: Array  # (K,)

    def to_vector(self) -> Array:
        """Lay all the numbers end to end, as optimizers and gradient checks expect."""
        return np.concatenate([part.ravel() for part in self])

    def with_vector(self, vector: Array) -> "Layers":
        """Undo `to_vector`: cut `vector` into arrays shaped like these."""
        ends = np.cumsum([part.size for part in self])
        pieces = np.split(vector, ends[:-1])
        return Layers(*(new.reshape(old.shape) for new, old in zip(pieces, self, strict=True)))


def random_layers(features: int, hidden: int, classes: int, seed: int = 0) -> Layers:
    """Return float32 starting weights: random, so that the units differ (chapter 7).

    A layer's weights have variance 1 / (its number of inputs), and its biases are zero.
    """
    rng = np.random.default_rng(seed)
    W1 = rng.normal(0, features**-0.5, (hidden, features))
    W2 = rng.normal(0, hidden**-0.5, (classes, hidden))
    return Layers(*(a.astype(np.float32) for a in (W1, np.zeros(hidden), W2, np.zeros(classes))))


def network_forward(layers: Layers, X: ArrayLike) -> tuple[Array, Array]:
    """Return the N x M hidden activations and the N x K scores (chapter 7)."""
    hidden = np.maximum(0, linear_scores(layers.W1, X, layers.b1))
    return hidden, linear_scores(layers.W2, hidden, layers.b2)


def network_loss(
    layers: Layers, X: ArrayLike, y: ArrayLike, reg: float = 0.0
) -> tuple[float, Layers]:
    """Return the cross-entropy loss and its gradients (chapter 7).

    `X` is N x D. Both weight matrices bear the L2 penalty.
    """
    X = as_matrix(X)
    hidden, scores = network_forward(layers, X)
    loss, dscores = softmax_from_scores(scores, y)
    penalty1, dW1 = l2_penalty(layers.W1, reg)
    penalty2, dW2 = l2_penalty(layers.W2, reg)

    dW2 += dscores.T @ hidden  # (K, M)
    dhidden = dscores @ layers.W2  # (N, M)
    dz = dhidden * (hidden > 0)  # a unit that is off passes nothing
    dW1 += dz.T @ X  # (M, D)
    gradients = Layers(dW1, dz.sum(axis=0), dW2, dscores.sum(axis=0))
    return loss + penalty1 + penalty2, gradients


class TwoLayerNetwork(ScoringClassifier):
    """A network with `hidden` ReLU units, trained by minibatch SGD with momentum (chapter 7).

    Like `LinearClassifier` it takes raw data, N x D rows or N images, centres and scales them
    itself, and lets `step_size` decay to a fiftieth over the `steps`. After `fit`, `layers` holds
    the parameters and `history` the run, whose weights are `layers.to_vector()`.
    """

    layers: Layers
    history: History
    _always_shown = ("hidden", "reg", "steps")

    def __init__(
        self,
        hidden: int = 100,
        *,
        reg: float = 1e-5,
        step_size: float = 0.5,
        steps: int = 1000,
        batch_size: int = 128,
        seed: int = 0,
    ) -> None:
        self.hidden, self.reg, self.step_size = hidden, reg, step_size
        self.steps, self.batch_size, self.seed = steps, batch_size, seed
        self._check_settings()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn both layers afresh from N examples `X` and their labels `y`."""
        self._check_settings()
        X, y, summary = read_training_set(X, y)  # X is now N x D
        y = summary.class_numbers(y)  # 0..K-1, even if the labels are names
        mean, std = input_scaling(X, summary.shape)  # so that one step size suits any data
        start = random_layers(X.shape[1], self.hidden, len(summary.labels), self.seed)

        def objective(vector: Array, X_batch: Array, y_batch: Array) -> tuple[float, Array]:
            inputs = standardize(X_batch, mean, std)
            loss, gradients = network_loss(start.with_vector(vector), inputs, y_batch, self.reg)
            return loss, gradients.to_vector()

        settings = self._sgd_settings()
        if has_large_batches(X, self.batch_size):  # the same steps, taken faster
            history = fast_network_sgd(start, X, y, mean, std, self.reg, settings)
        else:
            history = sgd(objective, start.to_vector().astype(mean.dtype), X, y, **settings)

        self.layers = start.with_vector(history.weights)
        self.history, self._mean, self._std, self._summary = history, mean, std, summary
        return self

    def scores(self, X: ArrayLike) -> Array:
        """Return the N x K class scores of `network_forward` on `preprocess(X)`, found faster."""
        self._check_fitted()
        W1, b1, W2, b2 = self.layers
        return self._fast_scores(X, [(W1, b1), (W2, b2)])

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each example's probability of being in each of `classes_`."""
        return softmax(self._scores_of_classes(X))

    @property
    def templates(self) -> Array:
        """Each hidden unit's weights in the shape of an example: M x H x W[x C] for images."""
        shape = self._trained_on().shape
        return self.layers.W1.reshape(-1, *shape)

    def _sgd_settings(self) -> Settings:
        return {
            "step_size": self.step_size,
            "steps": self.steps,
            "batch_size": self.batch_size,
            "momentum": 0.9,
            "decay": decay_over(self.steps),
            "seed": self.seed,
        }

    def _check_settings(self) -> None:
        check_count(self.hidden, "hidden")
        check_training_settings(self.reg, self.steps, self.batch_size, self.seed)
