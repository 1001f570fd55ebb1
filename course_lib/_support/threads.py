"""The one switch for threads. Whatever runs side by side asks `cores` how many it may use."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

MAX_THREADS = 8


def available() -> bool:
    """May the library use threads? Not in a browser, nor without threadpoolctl to restrain BLAS."""
    try:
        _blas()
        threading.Thread(target=lambda: None).start()
    except (ImportError, RuntimeError):
        return False
    return True


@contextmanager
def cores() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had, for the caller to use in its place.

    BLAS's threads speed up only large matrix products, and ours share out the rest of the work too.
    """
    if not available():
        yield 1
        return
    allowed = min((pool["num_threads"] for pool in _blas().info()), default=os.cpu_count() or 1)
    with _blas().limit(limits=1):
        yield min(allowed, MAX_THREADS)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
