"""The linear classifier's loss and gradient on a minibatch, arranged for speed.

The mathematics is that of `losses.py`. The time goes on moving memory, so the examples stay
as they are stored (uint8, for pixels) until a batch needs them, no centred copy is ever made,
and the two halves of a large batch each stay in the cache of one core.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from course_lib._support.threads import cores
from course_lib._support.validation import Array
from course_lib.losses import l2_penalty
from course_lib.optimizers import BatchObjective

LARGE_BATCH = 2**19  # numbers in a batch from which a second thread pays for itself
TILE_ROWS, TILE_COLUMNS = 32, 512  # BLAS multiplies tiles this small without copying them first


@contextmanager
def batch_objective(
    from_scores: Callable[[Array, Array], tuple[float, Array]],
    X: Array,
    mean: Array,
    std: float,
    reg: float,
) -> Iterator[BatchObjective]:
    """Provide `objective(weights, indices, labels)` for the examples `(X[indices] - mean) / std`.

    `X` is N x D, and `weights` is K x (D + 1) with the biases, which are not penalized, last.
    """
    D = X.shape[1]
    width = next((w for w in range(TILE_COLUMNS, TILE_COLUMNS // 8, -1) if D % w == 0), D)

    @np.errstate(over="ignore", invalid="ignore")  # the optimizer reports divergence itself
    def part(
        W: Array, b: Array, shift: Array, indices: Array, labels: Array, share: float
    ) -> tuple[float, Array, Array]:
        batch, n = X.take(indices, axis=0).astype(W.dtype, copy=False), len(indices)
        row_tiles = batch.reshape(-1, TILE_ROWS if n % TILE_ROWS == 0 else n, D)
        products = (row_tiles @ W.T).reshape(n, -1)  # batch @ W.T
        loss, dscores = from_scores((products - shift) / std + b, labels)
        column_tiles = batch.reshape(n, -1, width).swapaxes(0, 1)
        dW = (dscores.T * (share / std) @ column_tiles).swapaxes(0, 1).reshape(W.shape)
        return share * loss, dW, share * dscores.sum(axis=0)

    def objective(weights: Array, indices: Array, labels: Array) -> tuple[float, Array]:
        W, b, n = weights[:, :-1], weights[:, -1], len(indices)
        shift = W @ mean
        mine = n if n * D < LARGE_BATCH else math.ceil(n / 2)
        if mine < n:
            rest = second_thread.submit(
                part, W, b, shift, indices[mine:], labels[mine:], 1 - mine / n
            )
        loss, dW, db = part(W, b, shift, indices[:mine], labels[:mine], mine / n)
        penalty, dpenalty = l2_penalty(W, reg)
        dW += dpenalty
        if mine < n:
            rest_loss, rest_dW, rest_db = rest.result()
            loss, dW, db = loss + rest_loss, dW + rest_dW, db + rest_db
        dW -= np.outer(db / std, mean)
        return loss + penalty, np.column_stack([dW, db])

    # BLAS's own threads make products this thin slower, not faster.
    with cores(), ThreadPoolExecutor(1) as second_thread:
        yield objective
