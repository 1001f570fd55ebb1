"""Cutting work into blocks that fit in memory, and sharing them among the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from course_lib._support.progress import progress
from course_lib._support.threads import cores

Result = TypeVar("Result")

TABLE_ENTRIES = 15_000_000  # query-example pairs in memory at once, over all threads


def blocks(count: int, size: int) -> list[slice]:
    """Slices of `size` items (at least one) that cover range(count)."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


class Workers:
    """Runs a function on blocks. NumPy releases Python's lock, so threads do run side by side."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def query_blocks(self, queries: int, examples: int) -> list[slice]:
        """Even blocks of queries, a whole number of them for each thread."""
        entries = TABLE_ENTRIES * min(self.threads, 2) // 2
        rounds = -(-queries * examples // entries)
        return blocks(queries, -(-queries // (rounds * self.threads)))

    def map(self, work: Callable[[slice], Result], parts: list[slice], label: str) -> list[Result]:
        """The results of `work` on each part, in order."""
        if len(parts) == 1:
            return [work(parts[0])]
        if self.threads == 1:
            return list(progress(map(work, parts), label, len(parts)))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(progress(pool.map(work, parts), label, len(parts)))
        finally:
            pool.shutdown(cancel_futures=True)  # so that an interrupt takes effect at once


@contextmanager
def all_cores() -> Iterator[Workers]:
    """Take over BLAS's threads, which would speed up only the matrix products."""
    with cores() as threads:
        yield Workers(threads)
