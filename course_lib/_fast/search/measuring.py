"""Exact distances: in whole numbers for bytes, and by direct float64 differences otherwise."""

import numpy as np

from course_lib._fast.search.blocks import blocks
from course_lib._support.validation import Array

FLOAT32_WHOLE = 2**24  # float32 holds every whole number up to here
EXACT_TERMS = FLOAT32_WHOLE // 128**2  # so this many products of centred bytes add up exactly
FEW_FEATURES = 8  # NumPy adds fewer terms than this one after another
CACHED_BYTES = 2**20  # temporary arrays of this size stay in the processor's cache


def measure_pairs(X: Array, X_train: Array, rows: Array, columns: Array, metric: str) -> Array:
    """The distance from X[rows[i]] to X_train[columns[i]], for each i."""
    distances = np.empty(len(rows))
    order = np.argsort(columns)  # so that each training example is fetched from memory once
    for part in (order[block] for block in blocks(len(rows), _cached_pairs(X))):
        a, b = X.take(rows[part], axis=0), X_train.take(columns[part], axis=0)
        distances[part] = _measure(a, b, metric)
    return distances


def measure_table(X: Array, X_train: Array, metric: str) -> Array:
    """The M x N distances from every query to every training example."""
    distances = np.empty((len(X), len(X_train)))
    pairs = _cached_pairs(X)
    measure = _measure_by_feature if X.shape[1] < FEW_FEATURES else _measure
    for columns in blocks(len(X_train), pairs):
        examples = X_train[columns]
        for rows in blocks(len(X), pairs // len(examples)):
            distances[rows, columns] = measure(X[rows, None], examples, metric)
    return distances


def squared_byte_table(X: Array, X_train: Array) -> Array:
    """The M x N squared L2 distances between bytes, as integers, by float32 matrix products."""
    dtype = np.int32 if X.shape[1] * 255**2 < 2**31 else np.int64
    squares = np.zeros((len(X), len(X_train)), dtype)
    for features in blocks(X.shape[1], EXACT_TERMS):
        a = X[:, features].astype(np.float32) - 128
        a_squares = np.vecdot(a, a).astype(dtype)[:, None]
        a *= -2
        for columns in blocks(len(X_train), CACHED_BYTES // max(a.shape)):
            b = X_train[columns, features].astype(np.float32)
            b -= 128
            part: Array = (a @ b.T).astype(dtype)
            part += a_squares
            part += np.vecdot(b, b).astype(dtype)
            squares[:, columns] += part
    return squares


def _cached_pairs(X: Array) -> int:
    return CACHED_BYTES // (X.shape[1] * (2 if X.dtype == np.uint8 else 8))


def _measure(a: Array, b: Array, metric: str) -> Array:
    """Distances along the last axis of two arrays that broadcast."""
    if a.dtype != np.uint8 or b.dtype != np.uint8:
        return _distances(_terms(a, b, metric).sum(axis=-1), metric)
    gaps = np.maximum(a, b)
    gaps -= np.minimum(a, b)  # |a - b|, which cannot wrap around
    totals = _total(gaps.astype(np.float32), metric).astype(np.float64)
    # The terms are whole and not negative, so a total below 2**24 was never rounded on the way.
    rounded = totals >= FLOAT32_WHOLE
    if rounded.any():
        totals[rounded] = _total(gaps[rounded].astype(np.float64), metric)
    return _distances(totals, metric)


def _total(gaps: Array, metric: str) -> Array:
    return np.vecdot(gaps, np.ones(gaps.shape[-1], gaps.dtype) if metric == "l1" else gaps)


def _measure_by_feature(a: Array, b: Array, metric: str) -> Array:
    """`_measure` for very short rows, which NumPy is slow to add up one at a time."""
    totals = _terms(a[..., 0], b[..., 0], metric)
    for feature in range(1, a.shape[-1]):
        totals += _terms(a[..., feature], b[..., feature], metric)
    return _distances(totals, metric)


def _terms(a: Array, b: Array, metric: str) -> Array:
    gaps = np.subtract(a, b, dtype=np.float64)
    return np.abs(gaps, out=gaps) if metric == "l1" else np.square(gaps, out=gaps)


def _distances(totals: Array, metric: str) -> Array:
    return totals if metric == "l1" else np.sqrt(totals, out=totals)
