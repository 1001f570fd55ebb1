"""Skip the training examples that a cheap lower bound proves too far away.

Measure the few examples with the smallest bounds. The kth best of them is the distance to beat,
and an example whose *bound* is beyond it cannot be a neighbour. Measure only the others.
"""

import numpy as np

from course_lib._fast.search.bound_table import BoundTable
from course_lib._fast.search.bounds import Bound
from course_lib._fast.search.brute_force import brute_force, uses_byte_products
from course_lib._fast.search.measuring import measure_pairs
from course_lib._support.validation import Array

# Picking out and measuring this share of the pairs takes about as long as doing them all...
SHARE_OF_PRODUCTS = 0.05  # ...by a matrix product
SHARE_OF_DIFFERENCES = 0.3  # ...by direct differences


def pruned_search(
    X: Array, X_train: Array, k: int, bound: Bound, summaries: Array
) -> tuple[Array, Array]:
    """(distances, indices) for one block of queries; `summaries` are those of X_train."""
    table = BoundTable(bound, bound.summarize(X), summaries, k + bound.spare_seeds)

    seeds = table.promising()
    seed_rows = np.repeat(np.arange(len(X)), seeds.shape[1])
    seed_distances = measure_pairs(X, X_train, seed_rows, seeds.ravel(), bound.metric)
    to_beat = np.partition(seed_distances.reshape(seeds.shape), k - 1, axis=1)[:, k - 1]

    table.strike_out(seeds)  # measured already
    affordable = affordable_share(X, bound.metric) * len(X) * len(X_train)
    survivors = table.within(bound.limit(to_beat), at_most=affordable)
    del table
    if survivors is None:
        return brute_force(X, X_train, k, bound.metric)
    rows, columns = survivors
    distances = measure_pairs(X, X_train, rows, columns, bound.metric)

    rows = np.concatenate([seed_rows, rows])
    columns = np.concatenate([seeds.ravel(), columns])
    distances = np.concatenate([seed_distances, distances])
    close = distances <= to_beat[rows]
    return _first_of_each_row(rows[close], columns[close], distances[close], k)


def affordable_share(X: Array, metric: str) -> float:
    """The share of the pairs beyond which brute force is quicker than measuring them singly."""
    return SHARE_OF_PRODUCTS if uses_byte_products(X, metric) else SHARE_OF_DIFFERENCES


def _first_of_each_row(
    rows: Array, columns: Array, distances: Array, k: int
) -> tuple[Array, Array]:
    order = np.lexsort((columns, distances, rows))
    counts = np.bincount(rows)
    first = order[(np.cumsum(counts) - counts)[:, None] + np.arange(k)]
    return distances[first], columns[first]
