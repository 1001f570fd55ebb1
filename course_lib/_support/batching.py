"""Working through a large array a few rows at a time, which saves both memory and time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib._support.progress import progress

BLOCK_SIZE = 2**18  # numbers worked on at once: few enough to stay in the cache


def is_small(X: NDArray[Any]) -> bool:
    """Does all of `X` fit in one block?"""
    return X.size < BLOCK_SIZE


def row_blocks(X: NDArray[Any], size: int = BLOCK_SIZE) -> list[NDArray[Any]]:
    """Cut `X` along its first axis into views of about `size` numbers."""
    if X.size < size:
        return [X]
    return np.array_split(X, min(len(X), 1 + X.size // size))


def by_blocks(
    work: Callable[[NDArray[Any]], NDArray[Any]],
    X: NDArray[Any],
    size: int = BLOCK_SIZE,
    label: str = "",
) -> NDArray[Any]:
    """Return `work(X)`, for `work` that treats each row on its own. A `label` shows progress."""
    first, *rest = row_blocks(X, size)
    done = work(first)
    if not rest:
        return done
    result = np.empty((len(X), *done.shape[1:]), done.dtype)
    result[: len(first)], start = done, len(first)
    for block in progress(rest, label) if label else rest:
        result[start : start + len(block)] = work(block)
        start += len(block)
    return result
