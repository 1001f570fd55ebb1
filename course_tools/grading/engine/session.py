"""One student's running notebook, brought back to where it was whenever it hangs or dies."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from course_lib.checks import Mistake, StudentError
from course_tools.grading.engine.guest.channel import Broken, Channel, NotPlain
from course_tools.grading.engine.guest.peer import Peer, Raised
from course_tools.grading.engine.guest.protocol import MAX_OUTPUT
from course_tools.grading.engine.meter import MAX_THREADS, TICK_SECONDS, Meter, OverLimit
from course_tools.grading.engine.sandbox import Sandbox

# Past these, statements that do work are skipped and only definitions and constants still run.
_CELLS_TIME_FACTOR = 3
_PATIENCE_RESTARTS = 5
_MAX_RESTARTS = 10  # past this, a cell that dies is not tried again
_MAX_PROBLEMS = 5  # reported for one cell
_LAST_LINE = 2_000  # a larger "line" could be a number smuggled out of a hidden test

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
    output: str = ""
    problems: list[str] = field(default_factory=list)
    fatal: dict[int | None, str] = field(default_factory=dict)  # by statement; None for all
    after_tests: bool = False  # the process had already seen hidden inputs


class Session:
    def __init__(
        self, sandbox: Sandbox, cpu_seconds: float, with_pyplot: bool, code: dict[int, str]
    ) -> None:
        """`code` is every code cell of the student's file, by number."""
        self._sandbox = sandbox
        self._cpu_seconds = cpu_seconds
        self.code = code
        self._with_pyplot = with_pyplot
        self._cells: list[CellRun] = []
        self._connection: socket.socket | None = None
        self._restarts = 0
        self._depth = 0
        self.failure: Mistake | None = None  # what ended the process during the current test

    def add(self, cell: CellRun) -> None:
        self._cells.append(cell)

    @contextmanager
    def test(self) -> Iterator[None]:
        """Run the cells added so far, then allow one test's calls."""
        self._catch_up(len(self._cells))
        self.failure = None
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
            raise _translate(raised) from None
        except (Broken, OverLimit) as error:
            self.failure = self.failure or self._mistake(error)
            self.close()
            raise self.failure from None
        finally:
            self._depth -= 1

    def finish(self) -> None:
        """Get the cells' output from a process that has seen no test, and so cannot quote one."""
        self._catch_up(len(self._cells))
        suspect = [
            count
            for count, cell in enumerate(self._cells, 1)
            if cell.after_tests and (cell.output or cell.problems)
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
        cell.output, cell.problems = "", list(cell.fatal.values())
        cell.after_tests = self._tested
        if None in cell.fatal:
            return True
        index, line = None, 1
        try:
            if not self._previewed:
                self._timed("preview", self.code)
                self._previewed = True
            statements, problem = self._timed("load", cell.source, cell.number)
            _record(cell, "", problem)
            for index, (line, kind) in enumerate(statements):
                if index in cell.fatal or (cell.definitions_only and kind != "definition"):
                    continue
                if kind == "work" and self._out_of_patience():
                    _record(cell, "", f"Line {line} was skipped: the cells had run for too long")
                else:
                    _record(cell, *self._timed("run", index))
        except (Broken, OverLimit, Raised, TypeError, ValueError) as error:
            where = f"Line {line}" if isinstance(line, int) and 0 < line <= _LAST_LINE else "A line"
            key = index if self._restarts < _MAX_RESTARTS else None
            cell.fatal[key] = f"{where} was skipped. {self._mistake(error).hint.rstrip('.')}"
            if self._restarts >= 2 * _MAX_RESTARTS:
                for other in self._cells[self._done :]:
                    other.fatal[None] = "Not run: too many cells had hung or crashed"
            return False
        return True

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


def _record(cell: CellRun, output: str, problem: str) -> None:
    cell.output += str(output)[: MAX_OUTPUT + 1 - len(cell.output)]
    if problem and len(cell.problems) < _MAX_PROBLEMS:
        cell.problems.append(str(problem)[:400])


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
    line = raised.line if raised.line and 0 < raised.line <= _LAST_LINE else None
    return StudentError(raised.type_name, line)
