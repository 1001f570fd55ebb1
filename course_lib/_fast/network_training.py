"""The run that `TwoLayerNetwork.fit` describes, arranged for speed.

The mathematics is that of `network_loss`. Nothing the size of the first layer is copied or
checked, and that layer is kept transposed, D x M, which suits BLAS better.
"""

import numpy as np

from course_lib._fast.cross_entropy import fast_softmax_from_scores
from course_lib._fast.descent import descend, raw_batches, rearrange
from course_lib._support.history import History
from course_lib._support.validation import Array
from course_lib.optimizers import Settings


def fast_network_sgd(
    start: tuple[Array, Array, Array, Array],
    X: Array,
    y: Array,
    mean: Array,
    std: Array,
    reg: float,
    settings: Settings,
) -> History:
    """Train the layers `start` on raw `X`. The history's weights are as `Layers.to_vector`'s."""
    batches = raw_batches(np.ascontiguousarray(X), y, mean, std, settings)
    W1, b1, W2, b2 = start
    (M, D), K = W1.shape, len(W2)

    def split(vector: Array) -> tuple[Array, Array, Array, Array]:
        W1, W2 = vector[: D * M].reshape(D, M).T, vector[D * M : -M - K].reshape(K, M)
        return W1, vector[-M - K : -K], W2, vector[-K:]

    def next_loss(weights: Array, gradient: Array) -> float:
        (W1, b1, W2, b2), (dW1, db1, dW2, db2) = split(weights), split(gradient)
        batch, labels = next(batches)
        hidden = batch.forward(W1, b1)  # (N, M)
        active = (hidden > 0).astype(hidden.dtype)
        hidden *= active
        loss, dscores = fast_softmax_from_scores((W2 @ hidden.T).T + b2, labels)

        np.matmul(dscores.T, hidden, out=dW2)
        dscores.sum(axis=0, out=db2)
        dz = dscores @ W2  # (N, M)
        dz *= active
        batch.backward(dz, dW1, db1)
        return loss

    vector = np.concatenate([W1.T.ravel(), W2.ravel(), b1, b2], dtype=mean.dtype)
    history = descend(next_loss, vector, M + K, reg, settings)
    return rearrange(history, lambda vector: np.concatenate([a.ravel() for a in split(vector)]))
