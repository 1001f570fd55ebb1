"""Lower bounds on distances, from short summaries of the examples.

Each bound is lowered by a margin that covers every rounding error in computing it. The margins
are proved in docs/neighbour-search.md, whose symbols are named in the comments here.
"""

import math

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array

OUTLINE_DIRECTIONS = 8
PIECE = 256  # long sums are cut into pieces of this length, which keeps their error small
UNDERFLOW_GUARD = 2.0**-60  # phi: added to each squared length, so that underflow cannot matter
L1_STEPS = 30_000  # the largest L1 distance, in the units of its int16 bound


class Frame:
    """Moves examples to the origin and to a size that suits float32: a = scale (x - centre)."""

    def __init__(self, X: Array, X_train: Array, sample: Array) -> None:
        low, high = np.zeros(X.shape[1]), np.full(X.shape[1], 255.0)
        if X.dtype != np.uint8:
            low = np.minimum(X.min(axis=0), X_train.min(axis=0), dtype=float)
            high = np.maximum(X.max(axis=0), X_train.max(axis=0), dtype=float)
        self.spans = high - low
        widest = max(self.spans.max(), 1e-100)
        self.scale = 2.0 ** -math.ceil(math.log2(widest))  # a power of two multiplies exactly
        # Subtract in float32 if it holds the examples, their differences and the scale.
        single = np.result_type(X, X_train, np.float32) == np.float32
        self.dtype = np.float32 if single and 1e-30 < widest < 1e30 else np.float64
        self.centre = np.clip(sample.mean(axis=0, dtype=float), low, high).astype(self.dtype)

    def place(self, X: Array) -> Array:
        """The examples in this frame, as float32."""
        placed: Array = X.astype(self.dtype)
        placed -= self.centre
        placed *= self.scale
        return placed.astype(np.float32, copy=False)


class ProjectionBound:
    """L2: the distance between projections onto `basis` and between the lengths left out.

    With no `basis`, nothing is left out and the bound is the distance, less the margin.
    """

    metric = "l2"

    def __init__(self, frame: Frame, basis: Array | None = None) -> None:
        self.frame, self.basis = frame, basis
        features = len(frame.centre)
        if basis is None:
            self.spare_seeds = 2  # how many seeds to measure beyond k
            rounding = projection_error = _rounding(features + 3)
        else:
            size = basis.shape[1]
            self.spare_seeds = max(size // 8, 10)
            rounding = _rounding(max(_longest_sum(features), size + 3))  # g
            gram = basis.T.astype(float) @ basis.astype(float)
            skew = float(np.linalg.norm(gram - np.eye(size))) + 2.0**-24  # delta
            projection_error = rounding * size**0.5 + skew  # epsilon
        self.rounding, self.margin = rounding, 3 * projection_error + 5 * rounding  # g, eta

    def summarize(self, X: Array) -> Array:
        """One row for each example: z, rho, offset, 1."""
        a = self.frame.place(X)
        z = a if self.basis is None else _project(a, self.basis)
        square = sum(np.vecdot(a[:, i], a[:, i]) for i in blocks(a.shape[1], PIECE))
        square = np.add(square, UNDERFLOW_GUARD, dtype=float)
        left_out = np.maximum(square - np.einsum("ij,ij->i", z, z, dtype=float), 0)
        residual = np.sqrt(left_out + self.margin * square)  # rho
        offset = (1 - self.margin) * square - UNDERFLOW_GUARD
        return np.hstack([z, np.transpose([residual, offset, np.ones(len(a))])], dtype=np.float32)

    def table(self, queries: Array, examples: Array, out: Array) -> Array:
        """Write the M x N bounds between two sets of summaries into `out`, and return it."""
        # (-2z, -2rho, 1, offset) . (z, rho, offset, 1): the whole bound is one matrix product.
        factors = -2 * queries
        factors[:, -2], factors[:, -1] = 1, queries[:, -2]
        return np.matmul(factors, examples.T, out=out)

    def limit(self, distances: Array) -> Array:
        """No pair within one of these distances has a bound above its limit."""
        return ((self.frame.scale * distances) ** 2).astype(np.float32)

    def outline(self, summaries: Array) -> tuple[Array, Array]:
        """Points (columns) whose squared distance, less the slack of both, is a cruder bound."""
        first, rest = np.split(summaries[:, :-2], [OUTLINE_DIRECTIONS], axis=1)
        points = np.vstack([first.T.copy(), np.sqrt(np.vecdot(rest, rest))])
        slack = (1 + 8 * self.rounding) * np.sum(points**2, axis=0) - summaries[:, -2]
        return points, slack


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
        return np.rint(sums / (self.frame.scale * self.step)).astype(np.int16)

    def table(self, queries: Array, examples: Array, out: Array) -> Array:
        out[:] = 0
        for rows in blocks(len(out), 2**19 // len(examples)):  # a few rows stay in the cache
            total, gaps = out[rows], np.empty_like(out[rows])
            for query_sums, example_sums in zip(queries[rows].T, examples.T, strict=True):
                np.subtract(example_sums, query_sums[:, None], out=gaps)
                total += np.abs(gaps, out=gaps)
        return out

    def limit(self, distances: Array) -> Array:
        return np.ceil(distances / self.step + self.margin).astype(np.int16)

    def outline(self, summaries: Array) -> tuple[Array, Array]:
        return np.zeros((1, len(summaries))), np.zeros(len(summaries))  # none, so a single cell


Bound = ProjectionBound | GroupSumBound


def all_bounds(bound: Bound, queries: Array, examples: Array) -> Array:
    """The M x N bounds between two sets of summaries, as a new table."""
    return bound.table(queries, examples, np.empty((len(queries), len(examples)), queries.dtype))


def _project(a: Array, matrix: Array) -> Array:
    """a @ matrix, added up in pieces."""
    product = np.zeros((len(a), matrix.shape[1]), np.float32)
    for piece in blocks(len(matrix), PIECE):
        product += a[:, piece] @ matrix[piece]
    return product


def _longest_sum(features: int) -> int:
    """The most roundings that a term meets in a sum taken in pieces."""
    return min(features, PIECE) + -(-features // PIECE)


def _rounding(operations: int) -> float:
    """A limit on the relative error of that many float32 operations and 8 more."""
    return 1.05 * (operations + 8) * 2.0**-24
