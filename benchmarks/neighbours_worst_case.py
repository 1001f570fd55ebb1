"""Time kNN beside blocked brute force on inputs where lower bounds cannot help.

    python benchmarks/neighbours_worst_case.py

The baseline gives the same exact answer: a float64 matrix product for L2 on bytes, where that is
exact, and direct differences otherwise. The target is a ratio of at most 1.3.
"""

import sys
from collections.abc import Iterator

import numpy as np
from timing import best_time, duration, hardware, print_table

from course_lib import KNearestNeighbors, load
from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array, as_labels, as_matrix
from course_lib.distances import length_function

BLOCK_ENTRIES = 2**22
CACHED_ENTRIES = 2**17


def blocked_brute_force(X: Array, X_train: Array, y: Array, k: int, metric: str) -> Array:
    """The sorted distances to the k nearest. Ties are left unresolved, which flatters it."""
    X, X_train = as_matrix(X), as_matrix(X_train)
    as_labels(y, len(X_train))
    by_product = metric == "l2" and X.dtype == np.uint8
    X, X_train = (
        a.astype(np.int16 if a.dtype == np.uint8 and not by_product else float)
        for a in (X, X_train)
    )
    squares = np.vecdot(X_train, X_train) if by_product else 0
    found = []
    for rows in blocks(len(X), BLOCK_ENTRIES // len(X_train)):
        if by_product:
            table = -2 * X[rows] @ X_train.T
            table += squares
        else:
            table = direct_table(X[rows], X_train, metric)
        nearest = np.take_along_axis(table, np.argpartition(table, k - 1)[:, :k], axis=1)
        nearest = np.take_along_axis(nearest, np.argsort(nearest), axis=1)
        found.append(
            np.sqrt(nearest + np.vecdot(X[rows], X[rows])[:, None]) if by_product else nearest
        )
    return np.concatenate(found)


def direct_table(X: Array, X_train: Array, metric: str) -> Array:
    table, length = np.empty((len(X), len(X_train))), length_function(metric)
    for columns in blocks(len(X_train), CACHED_ENTRIES // X.shape[1]):
        for rows in blocks(len(X), CACHED_ENTRIES // X_train[columns].size):
            table[rows, columns] = length(X[rows, None] - X_train[columns])
    return table


def cases() -> Iterator[tuple[str, Array, int, int]]:
    """(name, examples, how many of them are queries, k)."""
    rng = np.random.default_rng(0)
    images = load("sample").X_train.reshape(6000, -1)
    yield "noise", rng.integers(0, 256, (21_000, 784), dtype=np.uint8), 1000, 10
    yield "2 features", rng.integers(0, 256, (22_000, 2), dtype=np.uint8), 2000, 10
    yield "16 features", rng.integers(0, 256, (11_000, 16), dtype=np.uint8), 1000, 10
    yield "5 images, duplicated", images[rng.integers(0, 5, 21_000)], 1000, 10
    yield "large k", images, 1000, 2500
    yield "one query", images, 1, 10
    yield "small", images[:600], 100, 5
    yield "tiny", images[:25], 5, 3


def compare(name: str, both: Array, queries: int, k: int, metric: str) -> list[str]:
    if both.shape[1] > 100 and (metric == "l1" or both.dtype != np.uint8):
        queries = min(queries, 64)  # direct differences are slow
    X, X_train = both[:queries], both[queries:]
    y = np.zeros(len(X_train), int)
    repeats = 3 if X_train.size * queries > 10**7 else 30
    ours, (distances, _) = best_time(
        lambda: KNearestNeighbors(k, metric).fit(X_train, y).kneighbors(X), repeats
    )
    theirs, expected = best_time(lambda: blocked_brute_force(X, X_train, y, k, metric), repeats)
    if not np.array_equal(distances, expected):
        sys.exit(f"{name}: the distances differ from those of brute force.")
    work = f"{name}, {both.dtype}, {metric.upper()}, {len(X_train):,} x {queries:,}, k = {k:,}"
    return [work, duration(ours), duration(theirs), f"{ours / theirs:.2f}"]


if __name__ == "__main__":
    print_table(
        ["Input", "course_lib", "Blocked brute force", "Ratio"],
        (
            compare(name, examples, queries, k, metric)
            for name, pixels, queries, k in cases()
            for examples in (pixels, pixels / 255)
            for metric in ("l2", "l1")
        ),
    )
    print(f"\n{hardware()}")
