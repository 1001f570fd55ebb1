"""Cutting work into blocks that fit in memory, and sharing them among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from course_lib._support.progress import progress

Result = TypeVar("Result")

TABLE_ENTRIES = 15_000_000  # query-example pairs in memory at once, over all threads


def blocks(count: int, size: int) -> list[slice]:
    """Slices of `size` items (at least one) that cover range(count)."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def query_blocks(queries: int, row_length: int, threads: int) -> list[slice]:
    """Even blocks of queries, a whole number of them for each thread."""
    rounds = -(-queries * row_length // (TABLE_ENTRIES * min(threads, 2) // 2))
    return blocks(queries, -(-queries // (rounds * threads)))


def run(
    work: Callable[[slice], Result], parts: list[slice], threads: int, label: str
) -> list[Result]:
    """The results of `work` on each part, in order, with a progress bar if they take long."""
    if len(parts) == 1:
        return [work(parts[0])]
    if threads == 1:
        return list(progress(map(work, parts), label, len(parts)))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(progress(pool.map(work, parts), label, len(parts)))
    finally:
        pool.shutdown(cancel_futures=True)  # so that an interrupt takes effect at once
