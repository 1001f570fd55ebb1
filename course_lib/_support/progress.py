"""A progress bar that appears only when there is a real wait."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from course_lib._support import threads

Item = TypeVar("Item")

TERMINAL_DELAY = 2.0  # seconds
NOTEBOOK_DELAY = 10.0  # longer, because a notebook stores the bar with the cell's output


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Yield `items`, showing how far they have got once that has taken a while."""
    try:
        from tqdm import tqdm
    except ImportError:  # as in a browser
        return items
    if not threads.available():
        tqdm.monitor_interval = 0  # or tqdm starts a thread of its own
    delay = TERMINAL_DELAY if sys.stderr.isatty() else NOTEBOOK_DELAY
    return tqdm(items, desc=label, total=total, delay=delay, leave=False, unit="")
