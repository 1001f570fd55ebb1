"""A linear layer on standardized examples, without standardizing them.

    standardize(X, mean, std) @ W.T == (X @ W.T - mean @ W.T) / std

holds when the features share one `std`, as pixels do. So the mean rides along as one more row of
the batch, and the subtraction and the division are done on the small result. Floats are centred
first all the same, because a mean far larger than their spread would swallow their digits.
"""

import numpy as np
from numpy.typing import DTypeLike

from course_lib._fast.products import aligned_empty, times_transpose, transpose_times
from course_lib._support.validation import Array


class RawBatch:
    """Room for `size` examples, which are to be standardized by `mean` and `std`."""

    def __init__(self, size: int, mean: Array, std: Array, dtype: DTypeLike) -> None:
        self.mean, self.std, self.shared_std = mean, std, std.min() == std.max()
        self.factor = 1 / float(std[0]) if self.shared_std else 1.0
        self.rows = aligned_empty((size + 1, len(mean)), dtype)
        self.ones = np.ones(size, dtype)

    def load(self, X: Array) -> None:
        """Take in `size` examples, in place of the last."""
        examples = self.rows[:-1]
        if X.dtype == np.uint8 and self.shared_std:
            examples[:], self.rows[-1] = X, self.mean
            return
        np.subtract(X, self.mean, out=examples, dtype=examples.dtype)
        self.rows[-1] = 0  # nothing is left to subtract
        if not self.shared_std:
            examples /= self.std

    def forward(self, W: Array, b: Array) -> Array:
        """Return `linear_scores(W, standardize(X, mean, std), b)`."""
        products = times_transpose(self.rows, W)
        products *= self.factor
        scores = products[:-1]
        scores += b - products[-1]
        return scores

    def backward(self, dscores: Array, dW: Array, db: Array) -> None:
        """Fill in `dW` and `db`, given the gradient of what `forward` returned."""
        np.matmul(self.ones, dscores, out=db)  # the sum of its rows
        dproducts = np.concatenate([dscores, -db[None]])
        dproducts *= self.factor
        transpose_times(dproducts, self.rows, out=dW)
