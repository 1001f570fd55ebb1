"""Grade one answer to one task in this process, as the grader would but without a sandbox."""

import contextlib
import io
import signal
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import nbformat

from course_tools.assignments.catalogue import load_catalogue
from course_tools.assignments.release import student_version
from course_tools.layout import Course

COURSE = Course(Path(__file__).parents[2])
NAMES = COURSE.assignment_names()


@dataclass
class Task:
    """An answer cell, with the test cells between it and the next one."""

    assignment: str
    name: str
    solution: str
    blank: str
    tests: list[str] = field(default_factory=list)
    visible_tests: list[str] = field(default_factory=list)
    points: float = 0
    variant_points: float = 0

    @property
    def id(self):
        return f"{self.assignment}-{self.name}"

    @property
    def answers(self):
        return [answer for answer in _catalogue(self.assignment) if answer.task == self.name]

    def grade(self, source, *, hidden=True, cpu_seconds=20):
        """The exception that costs `source` its points, or None for full marks.

        No other task is answered and no other test has run. So a pass shows that this task's
        points cannot depend on them, and that a mistake in one task costs that task only.
        """
        student, tester = dict(_given(self.assignment)), dict(_given(self.assignment))
        with _as_in_the_grader(self.assignment), _cpu_limit(cpu_seconds):
            try:
                exec(source, student)
                tester[self.name] = student[self.name]
                for test in self.tests if hidden else self.visible_tests:
                    exec(test, tester)
            except (Exception, EndlessLoop) as error:
                return error
        return None


class EndlessLoop(BaseException):
    pass


def nbgrader_flags(cell):
    return cell.metadata.get("nbgrader", {})


@cache
def source_cells(name):
    return nbformat.read(COURSE.source_notebook(name), as_version=4).cells


@cache
def tasks_of(name):
    tasks = []
    for cell, released in zip(source_cells(name), student_version(COURSE, name).cells, strict=True):
        flags = nbgrader_flags(cell)
        if cell.cell_type != "code":
            continue
        if flags.get("solution"):
            tasks.append(Task(name, flags["grade_id"], cell.source, released.source))
        elif flags.get("grade"):
            tasks[-1].tests.append(cell.source)
            tasks[-1].visible_tests.append(released.source)
            tasks[-1].points += flags["points"]
            tasks[-1].variant_points += flags["points"] * ("variant" in _tags(cell))
    return tasks


def all_tasks():
    return [task for name in NAMES for task in tasks_of(name)]


def _tags(cell):
    return cell.metadata.get("tags", [])


@cache
def _catalogue(name):
    return load_catalogue(COURSE, name)


@cache
def _given(name):
    """What the notebook's imports and data cells define."""
    namespace = {"__name__": "__main__"}
    for cell in source_cells(name):
        flags = nbgrader_flags(cell)
        is_given = not (flags.get("solution") or flags.get("grade") or "demo" in _tags(cell))
        if cell.cell_type == "code" and is_given:
            with _as_in_the_grader(name):
                exec(cell.source, namespace)
    return namespace


@contextlib.contextmanager
def _as_in_the_grader(name):
    folder = COURSE.source_notebook(name).parent
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        yield


@contextlib.contextmanager
def _cpu_limit(seconds):
    def stop(*_):
        raise EndlessLoop

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
