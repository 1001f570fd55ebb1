"""Measure every pair and keep the k smallest of each row, ties going to the earlier example."""

import numpy as np

from course_lib._fast.search.measuring import measure_table, squared_byte_table
from course_lib._support.validation import Array

SHORT_ROW = 32  # rows this short are quicker to sort whole


def brute_force(X: Array, X_train: Array, k: int, metric: str) -> tuple[Array, Array]:
    """(distances, indices) for one block of queries."""
    if uses_byte_products(X, metric):
        table = squared_byte_table(X, X_train)
        squares, indices = smallest_integers(table, k, np.arange(len(X_train)))
        return np.sqrt(squares), indices
    return smallest(measure_table(X, X_train, metric), k)


def uses_byte_products(X: Array, metric: str) -> bool:
    """Whether brute force runs at the speed of a matrix product."""
    return metric == "l2" and X.dtype == np.uint8


def smallest_integers(table: Array, k: int, indices: Array) -> tuple[Array, Array]:
    """The k smallest of each row, and the `indices` that name their columns."""
    # With the index in its low bits, every key is different and ties sort themselves out.
    bits = len(indices).bit_length()
    keys = np.left_shift(table, bits, dtype=np.int64)
    keys |= indices
    keys.partition(k - 1, axis=1)
    keys = np.sort(keys[:, :k], axis=1)
    return keys >> bits, (keys & (2**bits - 1)).astype(np.intp)


def smallest(table: Array, k: int) -> tuple[Array, Array]:
    """The k smallest of each row, and their columns."""
    if table.shape[1] <= max(2 * k, SHORT_ROW):
        columns = np.argsort(table, axis=1, kind="stable")[:, :k].copy()
    else:
        columns = _columns_of_smallest(table, k)
        order = np.argsort(np.take_along_axis(table, columns, axis=1), axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
    return np.take_along_axis(table, columns, axis=1), columns


def _columns_of_smallest(table: Array, k: int) -> Array:
    kth = np.partition(table, k - 1, axis=1)[:, [k - 1]]
    chosen = table <= kth
    if np.count_nonzero(chosen) > k * len(table):  # too many equal the kth: keep the earliest
        tied = table == kth
        places = k - np.count_nonzero(chosen ^ tied, axis=1, keepdims=True)
        chosen ^= tied & (np.cumsum(tied, axis=1, dtype=np.int32) > places)
    return np.flatnonzero(chosen).reshape(len(table), k) % table.shape[1]
