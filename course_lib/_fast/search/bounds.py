"""Lower bounds on distances, from short summaries of the examples.

Each bound is lowered by a margin that covers every rounding error in computing it. The margins
are proved in docs/neighbour-search.md, whose symbols are named in the comments here.
"""

from typing import Protocol

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array

TERMS = 256  # long sums are cut into pieces of this length, which keeps their error small
FLOOR = 2.0**-60  # phi: added to each squared length, so that underflow cannot matter
L1_STEPS = 30_000  # the largest L1 distance, in the units of its int16 bound


class Bound(Protocol):
    """What the search needs of a lower bound."""

    metric: str
    spare_seeds: int  # how many examples beyond k to measure for the distance to beat

    def summarize(self, X: Array) -> Array:
        """One column for each example."""

    def table(self, queries: Array, examples: Array, out: Array) -> None:
        """Write the M x N bounds between two sets of summaries into `out`."""

    def limit(self, distances: Array) -> Array:
        """No pair within one of these distances has a bound above its limit."""


class Frame:
    """Moves examples to the origin and to a size that suits float32: a = scale (x - centre)."""

    def __init__(self, X: Array, X_train: Array, sample: Array) -> None:
        self.bytes = X.dtype == np.uint8
        if self.bytes:
            self.centre = np.rint(sample.mean(axis=0)).astype(np.float32)
            self.spans = np.full(X.shape[1], 255.0)
            self.scale = 1.0
        else:
            low = np.minimum(X.min(axis=0), X_train.min(axis=0), dtype=float)
            high = np.maximum(X.max(axis=0), X_train.max(axis=0), dtype=float)
            self.centre = np.clip(low + (sample - low).mean(axis=0), low, high)
            self.spans = high - low
            self.scale = 1 / max(self.spans.max(), 1e-100)

    def place(self, X: Array) -> Array:
        """The examples in this frame, as float32."""
        if self.bytes:
            placed = X.astype(np.float32)
            placed -= self.centre  # exact
            return placed
        moved = X - self.centre
        moved *= self.scale
        return moved.astype(np.float32)


class ProjectionBound:
    """L2: a shadow is no longer than what casts it, and what is left out has a length too.

    With no `basis`, nothing is left out and the bound is the distance, less the margin.
    """

    metric = "l2"

    def __init__(self, frame: Frame, basis: Array | None = None) -> None:
        self.frame, self.basis = frame, basis
        features = len(frame.centre)
        if basis is None:
            self.spare_seeds = 2
            rounding = projection_error = _rounding(features + 3)
        else:
            self.spare_seeds = 30
            size = basis.shape[1]
            rounding = _rounding(max(_longest_sum(features), size + 3))  # g
            gram = basis.T.astype(float) @ basis.astype(float)
            skew = float(np.linalg.norm(gram - np.eye(size))) + 2.0**-24  # delta
            projection_error = rounding * size**0.5 + skew  # epsilon
        self.margin = 3 * projection_error + 5 * rounding  # eta

    def summarize(self, X: Array) -> Array:
        a = self.frame.place(X)
        z = a if self.basis is None else _project(a, self.basis)
        square = sum(np.vecdot(a[:, i], a[:, i]) for i in blocks(a.shape[1], TERMS))
        square = np.add(square, FLOOR, dtype=float)
        left_out = np.maximum(square - np.einsum("ij,ij->i", z, z, dtype=float), 0)
        residual = np.sqrt(left_out + self.margin * square)  # rho
        offset = (1 - self.margin) * square - FLOOR
        return np.vstack([z.T, residual, offset, np.ones(len(a))], dtype=np.float32)

    def table(self, queries: Array, examples: Array, out: Array) -> None:
        # (-2z, -2rho, 1, offset) . (z, rho, offset, 1): the whole bound is one matrix product.
        np.matmul(np.vstack([-2 * queries[:-2], queries[-1], queries[-2]]).T, examples, out=out)

    def limit(self, distances: Array) -> Array:
        return ((self.frame.scale * distances) ** 2).astype(np.float32)


class GroupSumBound:
    """L1: within a group of features, |sum of the differences| <= sum of |differences|."""

    metric = "l1"
    spare_seeds = 60

    def __init__(self, frame: Frame, groups: Array) -> None:
        self.frame, self.groups = frame, groups  # groups: D x d, with a single 1 in each row
        self.step = max(frame.spans.sum(), 1e-100) / L1_STEPS  # h
        rounding = _rounding(_longest_sum(len(groups)))  # g
        self.margin = groups.shape[1] + 2 * rounding * L1_STEPS + 1

    def summarize(self, X: Array) -> Array:
        sums = _project(self.frame.place(X), self.groups).astype(float)
        return np.rint(sums.T / (self.frame.scale * self.step)).astype(np.int16, order="C")

    def table(self, queries: Array, examples: Array, out: Array) -> None:
        out[:] = 0
        for rows in blocks(len(out), 2**19 // out.shape[1]):  # a few rows stay in the cache
            total, gaps = out[rows], np.empty_like(out[rows])
            for query_sums, example_sums in zip(queries[:, rows, None], examples, strict=True):
                np.subtract(example_sums, query_sums, out=gaps)
                total += np.abs(gaps, out=gaps)

    def limit(self, distances: Array) -> Array:
        return np.ceil(distances / self.step + self.margin).astype(np.int16)


def all_bounds(bound: Bound, X: Array, X_train: Array) -> Array:
    """The plain M x N table of bounds."""
    queries = bound.summarize(X)
    table = np.empty((len(X), len(X_train)), queries.dtype)
    bound.table(queries, bound.summarize(X_train), out=table)
    return table


def _project(a: Array, matrix: Array) -> Array:
    """a @ matrix, added up in pieces."""
    product = np.zeros((len(a), matrix.shape[1]), np.float32)
    for piece in blocks(len(matrix), TERMS):
        product += a[:, piece] @ matrix[piece]
    return product


def _longest_sum(features: int) -> int:
    """The most roundings that a term meets in a sum taken in pieces."""
    return min(features, TERMS) + -(-features // TERMS)


def _rounding(operations: int) -> float:
    """A limit on the relative error of that many float32 operations, with a few to spare."""
    return 1.05 * (operations + 8) * 2.0**-24
