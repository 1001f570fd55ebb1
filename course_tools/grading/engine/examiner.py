"""Runs the instructor's cells outside the sandbox, and turns each test into a verdict."""

import ast
import io
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController

from course_lib.checks import Mistake, StudentError
from course_tools.errors import CourseError
from course_tools.files import write_files
from course_tools.grading.engine.assignment import Assignment, Role
from course_tools.grading.engine.graded import Verdict
from course_tools.grading.engine.guest.cells import notebook_names, parse
from course_tools.grading.engine.guest.magics import Shell
from course_tools.grading.engine.guest.protocol import MEMORY_BYTES
from course_tools.grading.engine.guest.randomness import seeded
from course_tools.grading.engine.problems import Problem
from course_tools.grading.engine.proxy import Proxy, undefined
from course_tools.grading.engine.sandbox import SandboxLost
from course_tools.grading.engine.session import Session
from course_tools.grading.engine.stderr import INSTRUCTORS_CELL, STDERR, heard_on_stderr
from course_tools.grading.engine.unsupported import possible_score, refuse_other_verdicts

_UNEXPLAINED = "Your answer did not pass this test. Check it against the task's statement."


class Examiner:
    """The tests' own variables for one submission. Use it within `private_environment`."""

    def __init__(self, assignment: Assignment, session: Session) -> None:
        self._assignment = assignment
        self._session = session
        self._shell = Shell()
        self._names = notebook_names(self._shell)
        self._variables: list[str] = []
        self._next = 0
        self.errors: dict[int, Problem | None] = {}  # by test: why an answer raised during it

    def run_test(self, index: int) -> Verdict:
        """Tests must be asked for in the instructor's order."""
        self._prepare_up_to(index)
        cell = self._assignment.cells[index]
        body, ending = _compiled_test(cell.source, self._assignment.functions)
        mistake = value = None
        self._shell.ignored.clear()
        with self._session.test(), heard_on_stderr() as heard:
            try:
                self._session.request("reset")
                self._fetch_variables(cell.source)
                exec(body, self._names)
                value = eval(ending, self._names)
            except (KeyboardInterrupt, SandboxLost):
                raise
            except BaseException as error:  # sys.exit and pytest.fail raise no Exception
                mistake = _explain(error)
            # A test that catches exceptions must not pass an answer that hung or died.
            mistake = self._session.failure or mistake
            self.errors[index] = self._session.last_error() if mistake else None
        if mistake is None:
            refuse_other_verdicts(
                self._assignment.name, index, cell, value, bool(heard), self._shell
            )
        task = cell.task or cell.grade_id
        if mistake is None:
            return Verdict(cell.grade_id, task, cell.points, cell.points)
        hint = mistake.hint[:2_000].encode(errors="replace").decode()
        return Verdict(cell.grade_id, task, 0.0, cell.points, mistake.code, hint, mistake.section)

    def close(self) -> None:
        """Free the tests' arrays now. Functions tie them into cycles, which are collected late."""
        self._names.clear()

    def _prepare_up_to(self, end: int) -> None:
        for number, cell in enumerate(self._assignment.cells[self._next : end], self._next + 1):
            self._names.update({name: Proxy(name, self._session) for name in cell.functions})
            self._variables += cell.variables
            if cell.role is Role.SHARED:
                try:
                    exec(_compiled(cell.source), self._names)
                except Exception as error:
                    raise CourseError(
                        f"Cell {number} of the assignment {self._assignment.name} raised "
                        f"{error!r}. Mend it or, if it uses the students' answers, tag it `demo`."
                    ) from error
        self._next = end

    def _fetch_variables(self, test: str) -> None:
        for name in filter(test.__contains__, self._variables):
            match self._session.request("value", name):
                case (value,):
                    self._names[name] = value
                case _ if name in _compiled(test).co_names:
                    raise undefined(name, self._session)


@contextmanager
def private_environment(assignment: Assignment) -> Iterator[None]:
    """A private copy of the assignment's folder to work in, fixed seeds, one thread, silence."""
    with tempfile.TemporaryDirectory(prefix="course-tests-") as root:
        folder = Path(root, "assignments", "source", assignment.name).resolve()
        write_files(assignment.released_files, folder)
        write_files(assignment.secret_files, folder.parents[1])
        sys.path.append(str(folder))
        imported = set(sys.modules)
        try:
            with (
                chdir(folder),
                _bounded_memory(),
                seeded(),
                _thread_pools().limit(limits=1),
                redirect_stdout(io.StringIO()),
                redirect_stderr(STDERR),
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="ignore"),
            ):
                yield
        finally:
            sys.path.remove(str(folder))
            sys.path_importer_cache.pop(str(folder), None)
            for name in sys.modules.keys() - imported:  # the next assignment may have a namesake
                if str(getattr(sys.modules[name], "__file__", "")).startswith(str(folder)):
                    del sys.modules[name]


@contextmanager
def _bounded_memory() -> Iterator[None]:
    """A student can hand a test's callback arrays whose product would fill the machine."""
    if sys.platform != "linux":
        yield
        return
    process = psutil.Process()
    soft, hard = process.rlimit(psutil.RLIMIT_AS)
    bound = process.memory_info().vms + 2 * MEMORY_BYTES
    process.rlimit(psutil.RLIMIT_AS, (bound if soft < 0 else min(soft, bound), hard))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_AS, (soft, hard))


def _explain(error: BaseException) -> Mistake:
    unanswered = Mistake("This task has not been answered.", "not-answered")
    if isinstance(error, Mistake):  # a check's own words for that suit a running notebook
        return unanswered if error.code == unanswered.code else error
    if not isinstance(error, StudentError):  # its message could quote the test
        return Mistake(_UNEXPLAINED)
    if error.type_name == "NotImplementedError":
        return unanswered
    return Mistake(f"Your code raised {error}.", "raised")


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    return compile(parse(source), INSTRUCTORS_CELL, "exec", optimize=0)  # keeps asserts


@lru_cache(maxsize=256)
def _compiled_test(source: str, answers: frozenset[str]) -> tuple[CodeType, CodeType]:
    """A test's statements, and apart from them any last expression that could be a score."""
    tree = parse(source)
    ending = possible_score(source, tree, answers)
    if ending:
        tree.body.pop()
    return (
        compile(tree, INSTRUCTORS_CELL, "exec", optimize=0),
        compile(ast.Expression(ending) if ending else "None", INSTRUCTORS_CELL, "eval"),
    )


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
