"""Notices when a test reports on stderr, as nbgrader's kernel would show it."""

import io
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

INSTRUCTORS_CELL = "<instructor's cell>"


class _Stderr(io.TextIOBase):
    """There is only one, because a logger keeps the stream that it was first given."""

    heard: list[str] = []
    thread: int | None = None  # the test's: a worker's other threads may log at any time

    def write(self, text: str) -> int:
        if text and threading.get_ident() == self.thread:
            self.heard[:] = [text]
        return len(text)


STDERR = _Stderr()


@contextmanager
def heard_on_stderr() -> Iterator[list[str]]:
    """Yields a list that ends up empty if the test was silent. `sys.stderr` must be STDERR.

    What a library logs or warns of is not the test's verdict, and is left out.
    """
    folder = str(Path.cwd())
    handler = logging.StreamHandler(STDERR)
    handler.setLevel(logging.WARNING)
    handler.addFilter(lambda record: record.pathname.startswith((INSTRUCTORS_CELL, folder)))
    logging.root.addHandler(handler)
    STDERR.heard, STDERR.thread = [], threading.get_ident()
    try:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always", UserWarning)
            yield STDERR.heard
        STDERR.heard += [str(each.message) for each in warned if each.filename.startswith(folder)]
    finally:
        STDERR.thread = None
        logging.root.removeHandler(handler)
