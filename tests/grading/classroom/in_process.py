"""Grading with the real engine and sandbox, but without starting processes for each run."""

import pickle
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext

import pytest

from course_tools.grading import pipeline
from course_tools.grading.executors import Pool

# The engine keeps its sandbox for as long as it is given the same assignment from the same folder.
_first_with_fingerprint = {}


class AtOnce(Executor):
    """Does the work here and now. Work and results are pickled, as on their way to a worker."""

    def submit(self, grade, assignment, *arguments):
        assignment = _first_with_fingerprint.setdefault(assignment.fingerprint, assignment)
        future = Future()
        try:
            future.set_result(_copied(grade(*_copied((assignment, *arguments)))))
        except Exception as error:
            future.set_exception(_copied(error))
        return future


def _copied(value):
    return pickle.loads(pickle.dumps(value))


@contextmanager
def in_this_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "require_isolation", lambda: None)  # the `isolation` fixture has
        patch.setattr(pipeline, "local_pool", lambda jobs: nullcontext(Pool(AtOnce(), 1)))
        yield
