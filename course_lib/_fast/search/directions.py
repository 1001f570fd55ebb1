"""Learn from a sample what to keep in a summary. A poor choice costs time, never exactness."""

import numpy as np

from course_lib._support.validation import Array


def principal_directions(sample: Array, count: int) -> Array:
    """Up to `count` orthonormal columns, near those along which the centred sample varies most."""
    basis = _orthonormal(sample[:count].T)
    for _ in range(2):  # power iteration
        basis = _orthonormal(sample.T @ (sample @ basis))
    return basis[:, ::-1].copy()  # the direction that varies most comes first


def _orthonormal(columns: Array) -> Array:
    """Several times quicker than a QR factorization of so tall a matrix."""
    columns = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(columns.T @ columns)
    independent = squares > 1e-12 * squares.max(initial=0)
    return (columns @ (rotation[:, independent] / np.sqrt(squares[independent]))).astype(np.float32)


def correlated_groups(sample: Array, count: int) -> Array:
    """A D x count table of 0s and 1s that groups features which rise and fall together.

    In images these turn out to be patches of pixels, whatever the order of flattening.
    """
    # k-means on the features, started from features spread evenly through the total variation.
    spread = np.cumsum(sample.std(axis=0, dtype=float))
    sums = sample[:, np.searchsorted(spread, spread[-1] * (np.arange(count) + 0.5) / count)]
    for _ in range(5):
        agreement = sample.T @ sums / (np.linalg.norm(sums, axis=0) + 1e-20)  # (D, count)
        groups = np.eye(count, dtype=np.float32)[agreement.argmax(axis=1)]
        sums = sample @ groups
    return groups
