"""The scores of a trained model, from raw examples, a block at a time and on every core."""

import numpy as np

from course_lib._fast.centring import Centring
from course_lib._fast.products import TILE_ROWS, times_transpose
from course_lib._support.threads import map_blocks
from course_lib._support.validation import Array

BLOCK_SIZE = 2**19  # numbers converted to floats at once


def fast_scores(X: Array, mean: Array, std: Array, *layers: tuple[Array, Array]) -> Array:
    """Standardize `X`, then apply `linear_scores` with each `(W, b)`, and a ReLU between them."""
    centring = Centring(mean, std)
    (W1, b1), *later_layers = layers
    dtype = np.result_type(X, W1)
    W1 = W1.astype(dtype, copy=False)

    def score(block: slice) -> Array:
        rows = X[block]
        scores = times_transpose(centring.centre(rows, np.empty(rows.shape, dtype)), W1)
        scores *= centring.factor
        scores += b1
        for W, b in later_layers:
            scores = np.maximum(scores, 0) @ W.T + b
        return scores

    widest = max(max(W.shape) for W, _ in layers)
    rows_at_once = TILE_ROWS * max(1, BLOCK_SIZE // (TILE_ROWS * widest))
    return np.concatenate(map_blocks(score, len(X), rows_at_once))
