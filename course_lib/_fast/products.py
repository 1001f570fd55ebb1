"""Matrix products with only a few classes on one side, which are quickest done in small tiles.

BLAS copies large matrices into a layout of its own before multiplying them. With ten classes the
copy takes longer than the arithmetic, and small matrices are spared it.
"""

import numpy as np
from numpy.typing import DTypeLike

from course_lib._support.validation import Array

CACHE_LINE = 64  # bytes
FEW_CLASSES = 32
TILE_ROWS, TILE_COLUMNS = 32, 512


def aligned_empty(shape: tuple[int, int], dtype: DTypeLike) -> Array:
    """Return an empty matrix whose rows each start a cache line, where BLAS reads them fastest."""
    rows, used = shape[0], shape[1] * np.dtype(dtype).itemsize
    width = used + -used % CACHE_LINE
    memory = np.empty(rows * width + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + rows * width].reshape(rows, width)[:, :used].view(dtype)


def times_transpose(X: Array, W: Array) -> Array:
    """Return `X @ W.T`, for N x D examples and K x D weights."""
    (N, D), K = X.shape, len(W)
    if K > FEW_CLASSES or N <= TILE_ROWS:
        return X @ W.T
    tiled = N - N % TILE_ROWS
    result = np.empty((K, N), X.dtype)
    tiles = X[:tiled].reshape(-1, TILE_ROWS, D).swapaxes(1, 2)
    np.matmul(W, tiles, out=result[:, :tiled].reshape(K, -1, TILE_ROWS).swapaxes(0, 1))
    np.matmul(W, X[tiled:].T, out=result[:, tiled:])
    return result.T


def transpose_times(dscores: Array, X: Array, out: Array) -> None:
    """Write `dscores.T @ X` into `out`, for N x K `dscores` and N x D examples."""
    (N, D), K = X.shape, len(out)
    if K > FEW_CLASSES:
        np.matmul(X.T, dscores, out=out.T)
        return
    tiled = D - D % TILE_COLUMNS
    if tiled:
        tiles = X[:, :tiled].reshape(N, -1, TILE_COLUMNS).swapaxes(0, 1)
        np.matmul(dscores.T, tiles, out=out[:, :tiled].reshape(K, -1, TILE_COLUMNS).swapaxes(0, 1))
    if tiled < D:
        np.matmul(dscores.T, X[:, tiled:], out=out[:, tiled:])
