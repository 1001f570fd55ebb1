"""Matrix products with only a few classes on one side, which are quickest done in small tiles.

BLAS copies large matrices into a layout of its own before multiplying them. With ten classes the
copy takes longer than the arithmetic, and small matrices are spared it.
"""

import numpy as np

from course_lib._support.validation import Array

FEW_CLASSES = 32
TILE_ROWS, TILE_COLUMNS = 32, 512


def times_transpose(X: Array, W: Array) -> Array:
    """Return `X @ W.T`, for N x D examples and K x D weights."""
    N, D = X.shape
    if len(W) > FEW_CLASSES or N <= TILE_ROWS:
        return X @ W.T
    tiled = N - N % TILE_ROWS
    result = np.empty((N, len(W)), X.dtype)
    tiles = X[:tiled].reshape(-1, TILE_ROWS, D)
    np.matmul(tiles, W.T, out=result[:tiled].reshape(len(tiles), TILE_ROWS, -1))
    if tiled < N:
        result[tiled:] = X[tiled:] @ W.T
    return result


def transpose_times(dscores: Array, X: Array, out: Array) -> None:
    """Write `dscores.T @ X` into `out`, for N x K `dscores` and N x D examples."""
    (N, D), K = X.shape, len(out)
    tiled = 0 if K > FEW_CLASSES else D - D % TILE_COLUMNS
    if tiled:
        tiles = X[:, :tiled].reshape(N, -1, TILE_COLUMNS).swapaxes(0, 1)
        np.matmul(dscores.T, tiles, out=out[:, :tiled].reshape(K, -1, TILE_COLUMNS).swapaxes(0, 1))
    if tiled < D:
        np.matmul(dscores.T, X[:, tiled:], out=out[:, tiled:])
