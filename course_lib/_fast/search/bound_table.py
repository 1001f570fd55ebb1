"""The bounds from a block of queries to every training example, arranged to be read sparingly."""

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._fast.search.bounds import Bound
from course_lib._support.validation import Array

MAX_LAYERS = 16


class BoundTable:
    """An M x N table cut into layers of M x `width` and stacked, with each stack's minimum.

    A minimum is updated while its layer is still in the processor's cache. From then on, one
    look at it dismisses a whole stack, and most of the table is never read again.
    """

    def __init__(self, bound: Bound, queries: Array, examples: Array, seeds: int) -> None:
        self.seeds = seeds
        count = examples.shape[1]
        self.width = -(-count // _stack_height(count, seeds))
        parts = blocks(count, self.width)
        self.layers = np.empty((len(parts), queries.shape[1], self.width), examples.dtype)
        self.beyond_any_limit = np.inf if examples.dtype.kind == "f" else np.iinfo(np.int16).max
        self.layers[-1] = self.beyond_any_limit  # the last layer may be narrower
        self.minima = self.layers[-1].copy()
        for layer, part in zip(self.layers, parts, strict=True):
            bound.table(queries, examples[:, part], out=layer[:, : part.stop - part.start])
            np.minimum(self.minima, layer, out=self.minima)

    def promising(self) -> Array:
        """M x `seeds` different examples with small bounds, though not always the smallest."""
        rows = np.arange(len(self.minima))[:, None]
        height = _stack_height(self.width, self.seeds)  # stack the minima in their turn
        width = self.width // height
        stacked = self.minima[:, : height * width].reshape(len(rows), height, width)
        best = np.argpartition(stacked.min(axis=1), self.seeds - 1, axis=1)[:, : self.seeds]
        best += width * stacked[rows, :, best].argmin(axis=2)
        return best + self.width * self.layers[:, rows, best].argmin(axis=0)

    def strike_out(self, columns: Array) -> None:
        """Leave these examples, one row of them for each query, out of `within`."""
        layers, places = np.divmod(columns, self.width)
        self.layers[layers, np.arange(len(columns))[:, None], places] = self.beyond_any_limit

    def within(self, limits: Array, at_most: float) -> tuple[Array, Array] | None:
        """(rows, columns) of the bounds within their row's limit; None if more than `at_most`."""
        stacks = np.flatnonzero(self.minima <= limits[:, None])
        rows, places = np.divmod(stacks, self.width)
        inside = self.layers.reshape(len(self.layers), -1).take(stacks, axis=1) <= limits[rows]
        if np.count_nonzero(inside) > at_most:
            return None
        layers, which = np.divmod(np.flatnonzero(inside), len(stacks))
        return rows[which], layers * self.width + places[which]


def _stack_height(count: int, seeds: int) -> int:
    """As tall as leaves many more stacks than seeds, so that the best seldom share one."""
    return min(max(count // (8 * seeds), 1), MAX_LAYERS)
