"""The neighbour search of cross-validation."""

import numpy as np

from course_lib._fast.search.blocks import blocks, run
from course_lib._fast.search.brute_force import smallest_integers
from course_lib._fast.search.measuring import squared_byte_table
from course_lib._fast.search.number_kinds import as_bytes
from course_lib._fast.search.strategy import find_neighbours
from course_lib._support.arguments import check_metric
from course_lib._support.progress import progress
from course_lib._support.threads import cores
from course_lib._support.validation import Array

MAX_TABLE_SIDE = 10_000  # 400 MB of int32
SAME_FOLD = np.iinfo(np.int32).max  # stands in the table for a pair that may not be chosen


def neighbours_in_other_folds(X: Array, parts: list[Array], k: int, metric: str) -> Array:
    """The N x k indices of each example's nearest examples outside its own fold."""
    check_metric(metric)
    if (pixels := as_bytes(X)) is not None:
        X = pixels
        if metric == "l2" and len(X) <= MAX_TABLE_SIDE and X.shape[1] * 255**2 < SAME_FOLD:
            return _search_one_table(X, parts, k)
    indices = np.empty((len(X), k), np.intp)
    for part in progress(parts, "Cross-validating"):
        others = np.delete(np.arange(len(X)), part)
        indices[part] = others[find_neighbours(X[part], X[others], k, metric)[1]]
    return indices


def _search_one_table(X: Array, parts: list[Array], k: int) -> Array:
    """Halve the work: the distance from a to b is also the distance from b to a."""
    order = np.concatenate(parts)
    X = X[order]  # fold by fold
    sizes = [len(part) for part in parts]
    ends = np.repeat(np.cumsum(sizes), sizes)  # where each example's fold ends
    starts = ends - np.repeat(sizes, sizes)
    table = np.empty((len(X), len(X)), np.int32)
    indices = np.empty((len(X), k), np.intp)

    def measure(rows: slice) -> None:
        later = slice(ends[rows.start], None)
        squares = squared_byte_table(X[rows], X[later])
        table[rows, later], table[later, rows] = squares, squares.T

    def select(rows: slice) -> None:
        for row in range(rows.start, rows.stop):
            table[row, starts[row] : ends[row]] = SAME_FOLD
        indices[order[rows]] = smallest_integers(table[rows], k, order)[1]

    with cores() as threads:
        run(measure, blocks(len(X), 500), threads, "Measuring distances")
        run(select, blocks(len(X), 2**19 // len(X)), threads, "Finding neighbours")
    return indices
