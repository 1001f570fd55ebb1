"""What every benchmark shares: a stopwatch, a Markdown table and a line naming the hardware."""

import os
import platform
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_info

Result = TypeVar("Result")


def best_time(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """Run `work` several times; return the shortest wall-clock time and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def best_times(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """Run the `works` in turn, so that all meet the same load; return each one's shortest time."""
    times = [[best_time(work, repeats=1)[0] for work in works] for _ in range(rounds)]
    return np.min(times, axis=0).tolist()


def peak_megabytes(work: Callable[[], object]) -> float:
    """Run `work`; return the most memory that Python and NumPy held for it at once."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    """Write a time with three significant figures, in milliseconds if under a second."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def hardware() -> str:
    """Describe the processor, Python, NumPy and each BLAS loaded so far."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    blas = sorted(
        {
            f"{pool['internal_api']} {pool['version']} "
            f"({pool.get('architecture', 'default')} kernel, {pool['num_threads']} threads)"
            for pool in threadpool_info()
            if pool["user_api"] == "blas"
        }
    )
    return (
        f"{next(models, platform.processor())}, {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, NumPy {np.__version__}; {', '.join(blas)}"
    )
