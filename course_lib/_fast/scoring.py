"""The scores of a trained model, from raw examples, a block at a time and on every core."""

import numpy as np

from course_lib._fast.products import FEW_CLASSES, TILE_ROWS
from course_lib._fast.raw_batch import RawBatch
from course_lib._support.threads import map_blocks
from course_lib._support.validation import Array, NotFiniteError, as_numbers

# Numbers converted to floats at once. Small blocks stay in the cache, but a wide layer needs large
# ones, because BLAS copies its weights anew for each.
SMALL_BLOCK, LARGE_BLOCK = 2**19, 2**21


def fast_scores(X: Array, mean: Array, std: Array, *layers: tuple[Array, Array]) -> Array:
    """Standardize `X`, then apply `linear_scores` with each `(W, b)`, and a ReLU between them."""
    (W1, b1), *later_layers = layers
    dtype = np.result_type(X, W1)
    W1 = W1.astype(dtype, copy=False)
    block_size = SMALL_BLOCK if len(W1) <= FEW_CLASSES else LARGE_BLOCK

    if len(X) > len(W1) and std.min() != std.max():  # there are fewer weights to divide
        W1, std = W1 / std, np.ones_like(std)

    @np.errstate(over="ignore", invalid="ignore")
    def score(block: slice) -> Array:
        rows = X[block]
        batch = RawBatch(len(rows), mean, std, dtype)
        batch.load(rows)
        scores = batch.forward(W1, b1)
        if not np.isfinite(scores).all():  # any NaN or infinity in the rows shows up here
            as_numbers(X, "X")
            raise NotFiniteError("X is so large that its scores overflow. Check its scale.")
        for W, b in later_layers:
            scores = np.maximum(scores, 0) @ W.T + b
        return scores

    widest = max(max(W.shape) for W, _ in layers)
    rows_at_once = TILE_ROWS * max(1, block_size // (TILE_ROWS * widest))
    return np.ascontiguousarray(np.concatenate(map_blocks(score, len(X), rows_at_once)))
