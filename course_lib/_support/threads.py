"""The one switch for threads. Whatever runs side by side asks `cores` how many it may use."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

MAX_THREADS = 8
FEW_BLOCKS = 4  # fewer are done sooner than threads can be started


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


@contextmanager
def executor(most: int = MAX_THREADS) -> Iterator[Executor]:
    """Yield a pool of at `most` so many threads. With one core, it does each job at once."""
    with cores() as count:
        pool = ThreadPoolExecutor(min(count, most)) if count > 1 else _NoThreads()
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)  # so that an interrupt takes effect at once


def map_blocks(work: Callable[[slice], Result], count: int, size: int) -> list[Result]:
    """Cut `count` rows into blocks of `size`, and return the result of `work` on each, in order."""
    blocks = [slice(start, start + size) for start in range(0, count, size)]
    if len(blocks) < FEW_BLOCKS:
        return [work(block) for block in blocks]
    with executor() as pool:
        return list(pool.map(work, blocks))


class _NoThreads(Executor):
    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        done: Future[Result] = Future()
        done.set_result(work(*args, **kwargs))
        return done


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
