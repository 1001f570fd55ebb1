"""Divide the training examples into cells of similar ones, so that whole cells can be skipped."""

import numpy as np

from course_lib._fast.search.blocks import blocks, run
from course_lib._fast.search.bounds import Bound
from course_lib._support.validation import Array

WORTH_CELLS = 0.4  # the share of the variance that the directions of an outline must explain


class Cells:
    """The leaves of a k-d tree over the examples' outlines, each with the box that encloses it."""

    def __init__(self, bound: Bound, X: Array, count: int, threads: int) -> None:
        summaries = _summarize(bound, X, threads)
        points, slack = bound.outline(summaries)  # (coordinates, N), (N,)
        variances = np.einsum("ij,ij->i", points, points)  # about the frame's centre
        count = count if variances[:-1].sum() > WORTH_CELLS * variances.sum() else 1
        self.bound, self.size = bound, -(-len(summaries) // count)
        self.members = _split(points, np.arange(len(summaries)), self.size)  # the last may be short
        self.indices = np.concatenate(self.members)
        self.nearby = min(max(bound.spare_seeds // 3, 4), len(self.members))  # cells to seed from
        self.summaries = [summaries[i] for i in self.members] if count > 1 else [summaries]
        points, starts = points.take(self.indices, axis=1), np.arange(0, len(summaries), self.size)
        self.low = np.minimum.reduceat(points, starts, axis=1)  # (coordinates, cells)
        self.high = np.maximum.reduceat(points, starts, axis=1)
        self.centres = np.transpose([part.mean(axis=1) for part in np.hsplit(points, starts[1:])])
        self.slack = np.maximum.reduceat(slack[self.indices], starts)

    def survey(self, summaries: Array) -> tuple[Array, Array]:
        """For M queries: a bound to every cell (M x cells), and the numbers of the nearby cells."""
        points, slack = self.bound.outline(summaries)
        bounds = -slack[:, None] - self.slack
        for point, low, high in zip(points[:, :, None], self.low, self.high, strict=True):
            bounds += np.maximum(np.maximum(low - point, point - high), 0) ** 2
        # A large box is near many queries, so add the squared distance to its centre, less |q|^2.
        remoteness = bounds + np.sum(self.centres**2, axis=0) - 2 * points.T @ self.centres
        return bounds, np.argpartition(remoteness, self.nearby - 1, axis=1)[:, : self.nearby]


def _summarize(bound: Bound, X: Array, threads: int) -> Array:
    first = bound.summarize(X[:1])
    # The L1 bound reads summaries a column at a time.
    summaries = np.empty((len(X), first.size), first.dtype, "F" if bound.metric == "l1" else "C")

    def fill(rows: slice) -> None:
        summaries[rows] = bound.summarize(X[rows])

    run(fill, blocks(len(X), 2**18 // X.shape[1]), threads, "Summarizing examples")
    return summaries


def _split(points: Array, members: Array, size: int) -> list[Array]:
    """Halve the members along the coordinate that varies most, until each part fits in a cell."""
    if len(members) <= size:
        return [members]
    widest = points.take(members[:: len(members) // 64 + 1], axis=1).var(axis=1).argmax()
    half = -(-len(members) // size) // 2 * size  # a whole number of cells
    members = members[np.argpartition(points[widest].take(members), half)]
    return _split(points, members[:half], size) + _split(points, members[half:], size)
