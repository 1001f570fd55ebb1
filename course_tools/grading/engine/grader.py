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
from course_tools.grading.engine.beside import for_the_code, scripts
from course_tools.grading.engine.doubts import explained
from course_tools.grading.engine.examiner import Examiner, private_environment
from course_tools.grading.engine.graded import Graded
from course_tools.grading.engine.inspection import Work, read_work
from course_tools.grading.engine.sandbox import Sandbox, SandboxLost
from course_tools.grading.engine.session import CellRun, Session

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
    work = read_work(assignment, data, beside)
    with _lock:
        for _ in range(2):
            try:
                return _grade(work, _sandbox(assignment, isolated))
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


def _grade(work: Work, sandbox: Sandbox) -> Graded:
    assignment = work.assignment
    files = for_the_code(assignment, work.files, work.submission.code)
    is_read = {part.number for given in work.writing.given.values() for part in given.parts}
    code = [step.text or "" for step in work.steps if step.runs]
    with_pyplot = any(map(_PLOTS.search, [*code, *scripts(files).values()]))
    session = Session(sandbox, assignment.cpu_seconds, work.submission, files, with_pyplot)
    examiner = Examiner(assignment, session)
    runs, verdicts = {}, {}
    with closing(session), closing(examiner), private_environment(assignment):
        for position, step in enumerate(work.steps):
            original = None if step.index is None else assignment.cells[step.index]
            if step.runs:
                source = original.source if original and step.text is None else step.text or ""
                run = CellRun(source, step.number, step.definitions_only, step.number in is_read)
                runs[position] = run
                session.add(run)
            elif step.index is not None and original and original.role is Role.TEST:
                verdicts[position] = examiner.run_test(step.index)
        session.finish()
    for position, verdict in verdicts.items():
        if not verdict.passed:
            error = examiner.errors[work.steps[position].index or 0]
            verdicts[position] = explained(verdict, position, error, work, runs)
    return Graded.from_notebook(autograded_notebook(work, runs, verdicts))
