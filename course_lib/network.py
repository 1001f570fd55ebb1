"""A two-layer network: a linear classifier on features that are learned with it (chapter 7)."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from course_lib._support.batching import by_blocks
from course_lib._support.expectations import Expectations
from course_lib._support.history import History
from course_lib._support.scaling import input_scaling
from course_lib._support.validation import (
    MAX_CLASSES,
    Array,
    as_labels,
    as_matrix,
    check_count,
    check_fitted,
)
from course_lib.classifier import FINAL_STEP
from course_lib.images import standardize
from course_lib.linear import linear_scores
from course_lib.losses import l2_penalty, softmax_from_scores
from course_lib.metrics import accuracy
from course_lib.optimizers import sgd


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
        pieces = np.split(vector, np.cumsum([part.size for part in self[:-1]]))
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


class TwoLayerNetwork:
    """A network with `hidden` ReLU units, trained by minibatch SGD with momentum (chapter 7).

    Like `LinearClassifier` it takes raw data, N x D rows or N images, centres and scales them
    itself, and lets `step_size` decay to a fiftieth over the `steps`. After `fit`, `layers` holds
    the parameters and `history` the run, whose weights are `layers.to_vector()`.
    """

    layers: Layers
    history: History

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
        check_count(hidden, "hidden")
        check_count(steps, "steps")
        self.hidden, self.reg, self.step_size = hidden, reg, step_size
        self.steps, self.batch_size, self.seed = steps, batch_size, seed

    def __repr__(self) -> str:
        return f"TwoLayerNetwork(hidden={self.hidden}, reg={self.reg:g}, steps={self.steps})"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn both layers afresh from N examples `X` and their labels `y` in 0..K-1."""
        rows, shape = np.ascontiguousarray(as_matrix(X)), np.shape(X)[1:]
        y = as_labels(y, len(rows), MAX_CLASSES)
        mean, std = input_scaling(rows, shape)
        start = random_layers(rows.shape[1], self.hidden, int(y.max()) + 1, self.seed)

        def objective(vector: Array, batch: Array, labels: Array) -> tuple[float, Array]:
            layers, inputs = start.with_vector(vector), standardize(batch, mean, std)
            loss, gradients = network_loss(layers, inputs, labels, self.reg)
            return loss, gradients.to_vector()

        self.history = sgd(
            objective,
            start.to_vector().astype(mean.dtype),
            rows,
            y,
            self.step_size,
            self.steps,
            self.batch_size,
            momentum=0.9,
            decay=FINAL_STEP ** (1 / self.steps),
            seed=self.seed,
        )
        self.layers = start.with_vector(self.history.weights)
        self._expected, self._mean, self._std = Expectations(rows, shape, y), mean, std
        return self

    def preprocess(self, X: ArrayLike) -> Array:
        """Return `X` as the first layer sees it: N x D, centred and scaled."""
        check_fitted(self, "layers")
        return standardize(X, self._mean, self._std)

    def scores(self, X: ArrayLike) -> Array:
        """Return the N x K class scores of N examples."""
        check_fitted(self, "layers")
        X = self._expected.rows(X)
        return by_blocks(lambda rows: network_forward(self.layers, self.preprocess(rows))[1], X)

    def predict(self, X: ArrayLike) -> Array:
        """Return the class that the network scores highest, for each of N examples."""
        return self.scores(X).argmax(axis=1)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the fraction of the examples `X` whose label `y` the network predicts."""
        return accuracy(self._expected.labels(y, len(as_matrix(X))), self.predict(X))

    @property
    def templates(self) -> Array:
        """Each hidden unit's weights in the shape of an example: M x H x W[x C] for images."""
        check_fitted(self, "layers")
        return self.layers.W1.reshape(-1, *self._expected.shape)
