"""One student's running notebook, brought back to where it was whenever it hangs or dies."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from course_lib.checks import Mistake, StudentError
from course_tools.files import Files
from course_tools.grading.engine.guest.channel import Broken, Channel, NotPlain
from course_tools.grading.engine.guest.peer import Peer, Raised
from course_tools.grading.engine.guest.protocol import MAX_FIGURES, MAX_OUTPUT, Cause
from course_tools.grading.engine.meter import MAX_THREADS, TICK_SECONDS, Meter, OverLimit
from course_tools.grading.engine.problems import Problem
from course_tools.grading.engine.sandbox import Sandbox
from course_tools.grading.engine.submission import MAX_CODE_CHARACTERS, Submission
from course_tools.grading.engine.syntax import second_opinion

# Past these, statements that do work are skipped and only definitions and constants still run.
_CELLS_TIME_FACTOR = 3
_PATIENCE_RESTARTS = 5
_MAX_RESTARTS = 10  # past this, a cell that dies is not tried again
_MAX_PROBLEMS = 5  # reported for one cell
_MAX_FIGURE_CHARACTERS = 30_000_000  # of one notebook
_LAST_LINE = 2_000  # a larger "line" could be a number smuggled out of a hidden test

_NO_TIME_LEFT = "Earlier lines had run for too long, or crashed too often."
_TOO_MANY_DIED = "Too many cells had hung or crashed."
_EXITED = "Your code ended the Python process, by calling exit() or by crashing."
_MEMORY = "Your code asked for more memory than the grader allows. Look for a very large array."
_NOT_PLAIN = (
    "Your function returned or passed on something that cannot be checked. "
    "Use numbers, numeric arrays, lists, tuples and dicts, of a reasonable size."
)


@dataclass
class CellRun:
    """A cell to run in the sandbox, and what happened when it last did."""

    source: str
    number: int
    definitions_only: bool = False
    is_read: bool = False  # by a marker, who needs its plots and its last value
    output: str = ""
    figures: list[str] = field(default_factory=list)  # PNG in base 64
    problems: list[Problem] = field(default_factory=list)
    fatal: dict[int | None, Problem] = field(default_factory=dict)  # by statement; None for all
    after_tests: bool = False  # the process had already seen hidden inputs


class Session:
    def __init__(
        self,
        sandbox: Sandbox,
        cpu_seconds: float,
        submission: Submission,
        files: Files = (),
        with_pyplot: bool = False,
    ) -> None:
        """`files` are the student's own, to be put beside their code."""
        self._sandbox = sandbox
        self._cpu_seconds = cpu_seconds
        self._python = submission.python
        self.code = {n: cell.source for n, cell in enumerate(submission.cells, 1) if cell.is_code}
        self._files = {name: np.frombuffer(content, np.uint8) for name, content in files}
        self._with_pyplot = with_pyplot
        self._cells: list[CellRun] = []
        self._connection: socket.socket | None = None
        self._restarts = 0
        self._depth = 0
        self._raised = ""  # the type and line of an answer's last error in the current test
        self.failure: Mistake | None = None  # what ended the process during the current test

    def add(self, cell: CellRun) -> None:
        self._cells.append(cell)

    @contextmanager
    def test(self) -> Iterator[None]:
        """Run the cells added so far, then allow one test's calls."""
        self._catch_up(len(self._cells))
        self.failure, self._raised = None, ""
        self._tested = True
        self._meter.allow(self._cpu_seconds)
        values = self._peer.values
        try:
            yield
        finally:
            values.undo_changes()  # the tests' data must be the same for the next task and student

    def request(self, service: str, *args: Any) -> Any:
        """Call into the student's process during a test."""
        if self.failure:
            raise self.failure
        if self._depth == 0:
            self._meter.resume()
        self._depth += 1
        try:
            return self._peer.call(service, *args)
        except Raised as raised:
            error = _translate(raised)
            self._raised = str(error) if isinstance(error, StudentError) else ""
            raise error from None
        except (Broken, OverLimit) as ending:
            self.failure = self.failure or self._mistake(ending)
            self.close()
            raise self.failure from None
        finally:
            self._depth -= 1

    def last_error(self) -> Problem | None:
        """Why an answer raised during the current test. Its name could spell a hidden input."""
        with suppress(Exception):  # the process may be gone, or may answer with nonsense
            cause, name = self.request("last_error")
            return Problem(Cause(cause), words=self._raised, name=str(name)[:100])
        return None

    def finish(self) -> None:
        """Get the cells' output from a process that has seen no test, and so cannot quote one."""
        self._catch_up(len(self._cells))
        suspect = [
            count
            for count, cell in enumerate(self._cells, 1)
            if cell.after_tests and (cell.output or cell.figures or cell.problems)
        ]
        if suspect:
            self.close()
            self._catch_up(suspect[-1])

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            self._sandbox.stop()

    def _open(self) -> None:
        self._connection, process_id = self._sandbox.fork(self._with_pyplot)
        self._connection.settimeout(TICK_SECONDS)
        self._meter = Meter(process_id)
        self._peer = Peer(Channel(self._connection, self._meter.watch))
        self._done = 0
        self._cells_time = 0.0
        self._tested = self._previewed = False

    def _catch_up(self, count: int) -> None:
        while self._connection is None or self._done < count:
            if self._connection is None:
                self._open()
            elif self._run(self._cells[self._done]):
                self._done += 1
            else:
                self._restarts += 1
                self.close()

    def _run(self, cell: CellRun) -> bool:
        """Run a cell, going on after errors. If the process dies, note where and return False."""
        cell.output, cell.figures, cell.problems = "", [], list(cell.fatal.values())
        cell.after_tests = self._tested
        if None in cell.fatal:
            return True
        index, line = None, 1
        try:
            if not self._previewed:
                self._timed("preview", self.code, self._files)
                self._previewed = True
            statements, broken, python = self._timed("load", cell.source, cell.number, cell.is_read)
            if broken:
                python = str(python)[: 2 * MAX_CODE_CHARACTERS]
                cell.problems.append(second_opinion(_problem(*broken), python, self._python))
            for index, (line, kind) in enumerate(statements):
                if index in cell.fatal or (cell.definitions_only and kind != "definition"):
                    continue
                if kind == "work" and self._out_of_patience():
                    _record(cell, "", (Cause.SLOW, line, _NO_TIME_LEFT, ""))
                else:
                    output, figures, problem = self._timed("run", index)
                    _record(cell, output, problem)
                    self._keep_figures(cell, figures)
        except (Broken, OverLimit, Raised, TypeError, ValueError) as error:
            key = index if self._restarts < _MAX_RESTARTS else None
            cause = Cause.SLOW if isinstance(error, OverLimit) else Cause.DIED
            cause = Cause.NOT_RUN if key is None else cause
            cell.fatal[key] = _problem(cause, line, self._mistake(error).hint, "")
            if self._restarts >= 2 * _MAX_RESTARTS:
                for other in self._cells[self._done :]:
                    other.fatal[None] = Problem(Cause.NOT_RUN, words=_TOO_MANY_DIED)
            return False
        return True

    def _keep_figures(self, cell: CellRun, figures: list[str]) -> None:
        for figure in map(str, figures[: MAX_FIGURES - len(cell.figures)] if cell.is_read else ()):
            kept = sum(len(each) for other in self._cells for each in other.figures)
            if kept + len(figure) <= _MAX_FIGURE_CHARACTERS:
                cell.figures.append(figure)

    def _timed(self, service: str, *args: Any) -> Any:
        self._meter.allow(self._cpu_seconds)
        result = self._peer.call(service, *args)
        self._cells_time += self._meter.used
        if self._cells_time > 2 * _CELLS_TIME_FACTOR * self._cpu_seconds:  # slow definitions
            raise OverLimit("time")
        return result

    def _out_of_patience(self) -> bool:
        too_slow = self._cells_time > _CELLS_TIME_FACTOR * self._cpu_seconds
        return too_slow or self._restarts >= _PATIENCE_RESTARTS

    def _mistake(self, error: BaseException) -> Mistake:
        if not isinstance(error, OverLimit):
            return Mistake(_EXITED, "exited")
        if error.args == ("threads",):
            return Mistake(f"Your code started more than {MAX_THREADS} threads.", "memory")
        return Mistake(
            f"Your code was stopped after {self._cpu_seconds:g} seconds. "
            "Look for a loop that never ends, or one that NumPy could do for you.",
            "timeout",
        )


def _record(cell: CellRun, output: str, fields: tuple | None) -> None:
    cell.output += str(output)[: MAX_OUTPUT + 1 - len(cell.output)]
    if fields:
        problem = _problem(*fields)
        # The first of each cause is always kept, since it may put a score in doubt.
        is_new = all(other.cause is not problem.cause for other in cell.problems)
        if is_new or len(cell.problems) < _MAX_PROBLEMS:
            cell.problems.append(problem)


def _problem(cause: str, line: object, words: object, name: object) -> Problem:
    return Problem(Cause(cause), _plausible(line), str(words)[:400], str(name)[:100])


def _plausible(line: object) -> int | None:
    return line if isinstance(line, int) and 0 < line <= _LAST_LINE else None


def _translate(raised: Raised) -> BaseException:
    if raised.cause and not type(raised.cause).__module__.startswith(
        ("builtins", "numpy", "course_tools")
    ):
        return raised.cause  # the test's own exception, from one of its callbacks
    if raised.type_name == "SystemExit":
        return Mistake(_EXITED, "exited")
    if raised.type_name == "MemoryError":
        return Mistake(_MEMORY, "memory")
    if raised.type_name == NotPlain.__name__:
        return Mistake(_NOT_PLAIN, "not-plain-data")
    return StudentError(raised.type_name, _plausible(raised.line))
