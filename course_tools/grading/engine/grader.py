"""Grades one submission from start to finish."""

import atexit
import os
import re
import threading
from contextlib import closing

from course_tools.errors import CourseError
from course_tools.files import Files
from course_tools.grading.engine.assignment import Assignment, Role, installed_version
from course_tools.grading.engine.autograded import autograded_notebook
from course_tools.grading.engine.examiner import Examiner, surroundings
from course_tools.grading.engine.rebuilding import Step, rebuild, with_stray_text
from course_tools.grading.engine.results import Graded
from course_tools.grading.engine.sandbox import Sandbox, SandboxLost
from course_tools.grading.engine.session import CellRun, Session
from course_tools.grading.engine.submission import read_cells

_PLOTS = re.compile(r"matplotlib|\bplt\.")
_lock = threading.Lock()  # tests change the working folder, which threads share
_warm: dict[tuple, Sandbox] = {}  # holds at most one


def grade(assignment: Assignment, data: bytes, isolated: bool = True, beside: Files = ()) -> Graded:
    """Grade the bytes of a notebook, with the student's other files `beside` it.

    Raises NeedsAttention if the bytes are not this assignment.
    """
    if assignment.version != installed_version():
        raise CourseError(
            "A worker has another version of the course installed, so it could grade differently. "
            "Install the same version everywhere, restart the workers, and run the command again."
        )
    cells = read_cells(data)
    steps = with_stray_text(assignment, rebuild(assignment, cells))
    code = {number: cell.source for number, cell in enumerate(cells, 1) if cell.is_code}
    with _lock:
        for _ in range(2):
            try:
                return _grade(assignment, steps, code, _sandbox(assignment, isolated))
            except SandboxLost:
                continue
    raise CourseError(
        "The sandbox was ended from outside twice in a row, perhaps for lack of memory. "
        "Run the command again, with fewer --jobs."
    )


def _sandbox(assignment: Assignment, isolated: bool) -> Sandbox:
    # bubblewrap dies with the thread that started it, so no other may rely on it.
    key = (assignment, isolated, os.getpid(), threading.current_thread())
    if key not in _warm:
        _close_sandbox()
        opening = [assignment.cells[index].source for index in assignment.opening]
        _warm[key] = Sandbox(
            isolated, opening, assignment.released_files, [assignment.folder], assignment.packages
        )
    return _warm[key]


@atexit.register
def _close_sandbox() -> None:
    while _warm:
        _warm.popitem()[1].close()


def _grade(
    assignment: Assignment, steps: list[Step], code: dict[int, str], sandbox: Sandbox
) -> Graded:
    with_pyplot = any(_PLOTS.search(step.text) for step in steps if step.runs and step.text)
    session = Session(sandbox, assignment.cpu_seconds, with_pyplot, code)
    examiner = Examiner(assignment, session)
    runs, verdicts = {}, {}
    with closing(session), closing(examiner), surroundings(assignment):
        for position, step in enumerate(steps):
            original = None if step.index is None else assignment.cells[step.index]
            if step.runs:
                source = original.source if original and step.text is None else step.text or ""
                runs[position] = CellRun(source, step.number, step.definitions_only)
                session.add(runs[position])
            elif step.index is not None and original and original.role is Role.TEST:
                verdicts[position] = examiner.run_test(step.index)
        session.finish()
    return Graded.from_notebook(autograded_notebook(assignment, steps, runs, verdicts))
