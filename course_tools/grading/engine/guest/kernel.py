"""Holds a student's variables, runs their cells a statement at a time, and calls their answers."""

import __future__

import ast
import importlib
import io
import sys
import types
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.checks import observe
from course_lib.checks.package_use import PackageUse, one_import_each

from .causes import cause_of, cause_of_missing
from .cells import as_python, displayed, kind, notebook_names, parse
from .display import Display
from .lookahead import Lookahead
from .magics import WRITES_A_FILE, Shell, write_file
from .peer import CELL_PREFIX, describe
from .protocol import MAX_OUTPUT, Cause
from .randomness import seed

Problem = tuple[str, int, str, str]  # cause, line, Python's own words, the name that was not found
# As from Python 3.14 on, an annotation may name what does not exist.
_FLAGS = __future__.annotations.compiler_flag


class Kernel:
    def __init__(self, packages: Iterable[str]) -> None:
        self.package_use = PackageUse(packages)
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._shell, self._display = Shell(self._admit), Display()
        self.names = vars(module)
        self.names.update(notebook_names(self._shell), display=self._display.show)
        self._statements: list[ast.stmt] = []
        self._shown: ast.expr | None = None
        self._number = 0
        self._lookahead = Lookahead({})
        self._tried: set[tuple[int, int]] = set()  # cells and lines that have had their turn
        self._observe = observe
        self._last_error: tuple[str, str] | None = None

    def services(self) -> dict[str, Callable[..., Any]]:
        offered = (
            self.preview,
            self.load,
            self.run,
            self.reset,
            self.call,
            self.observe,
            self.value,
            self.last_error,
            self.package_use.forbidden_for,
        )
        return {service.__name__: service for service in offered}

    def preview(self, cells: dict[int, str], files: dict[str, np.ndarray]) -> None:
        """Take note of all the student's code and put their files in place, but run nothing."""
        self._lookahead = Lookahead(cells)
        for name, content in files.items():
            with suppress(OSError, ValueError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content.tobytes())
        for source in cells.values():  # like a helper, it works wherever it was typed
            if (found := WRITES_A_FILE.match(source)) and not found[1].lstrip().startswith("-"):
                with suppress(OSError, ValueError):
                    write_file(found[1], source[found.end() :] + "\n")
        if files:
            importlib.invalidate_caches()

    def load(
        self, source: str, number: int, is_read: bool
    ) -> tuple[list[tuple[int, str]], Problem | None, str]:
        """Make a cell current. Returns each statement's line and kind.

        After a syntax error, returns that and the cell without its magics, for a second opinion.
        """
        self._number = number
        self._display.wanted = is_read
        try:
            self._statements = one_import_each(parse(source).body)
        except SyntaxError as error:
            with suppress(SyntaxError):
                source = as_python(source)
            return [], (Cause.SYNTAX.value, error.lineno or 1, error.msg, ""), source
        self._shown = displayed(source, self._statements) if is_read else None
        return [(statement.lineno, kind(statement)) for statement in self._statements], None, ""

    def run(self, index: int) -> tuple[str, list[str], Problem | None]:
        """Run one statement of the current cell. Returns what it printed and drew."""
        statement = self._statements[index]
        output, problem = _Output(), None
        self._shell.ignored.clear()
        self._display.attach()
        with redirect_stdout(output), redirect_stderr(output):
            try:
                for number, definition in self._lookahead.needed(statement, self.names):
                    if (number, definition.lineno) not in self._tried:
                        with suppress(Exception):  # the statement may well do without it
                            for part in one_import_each([definition]):
                                self._execute(part, number)
                self._tried.add((self._number, statement.lineno))
                self._execute(statement, self._number)
                if statement is self._statements[-1]:
                    self._display.finish_figures()
            except BaseException as error:
                cause, name = cause_of(error, self.names)
                words = f"{describe(error)[0]}: {str(error)[:300]}".removesuffix(": ")
                line = statement.lineno
                if cause is Cause.SYNTAX and isinstance(error, SyntaxError):
                    words, line = error.msg, error.lineno or line
                problem = (cause.value, line, words, name)
        if self._shell.ignored:
            problem = (Cause.IGNORED.value, statement.lineno, self._shell.ignored[0][:80], "")
        return output.getvalue(), self._display.take(), problem

    def reset(self) -> None:
        """Begin a test, whatever the student's cells have done to seeds and warnings."""
        seed()
        warnings.simplefilter("ignore")
        self._display.wanted = False
        self._shell.ignored.clear()
        self._last_error = None

    def call(self, name: str, args: tuple, kwargs: dict[str, Any]) -> tuple:
        """The result in a tuple, which is empty if there is no such function to offer."""
        with self._noting_errors():
            return (self.names[name](*args, **kwargs),) if self._offers(name) else ()

    def observe(self, name: str, args: tuple, kwargs: dict[str, Any]) -> tuple:
        if not self._offers(name):
            return ()
        with self._noting_errors():
            seen = self._observe(self.names[name], *args, **kwargs)
        return seen.result, seen.steps, seen.library_calls, seen.peak_bytes

    def value(self, name: str) -> tuple:
        return (self.names[name],) if self._offers(name) else ()

    def last_error(self) -> tuple[str, str] | None:
        """The cause of what an answer last raised during this test, and the name not found."""
        return (Cause.IGNORED.value, "") if self._shell.ignored else self._last_error

    def _offers(self, name: str) -> bool:
        if forbidden := self.package_use.forbidden_for(name):
            self._last_error = cause_of_missing(forbidden[0]).value, forbidden[0]
        return name in self.names and not forbidden

    def _admit(self, statement: ast.stmt) -> bool:
        """Take note of a statement, and say whether it may run."""
        self.package_use.record(statement)
        if package := self.package_use.forbidden_import(statement):  # installed or not
            print(f"The grader does not import {package}, which this assignment does not allow.")
        return not package

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause, name = cause_of(error, self.names)
            self._last_error = cause.value, name
            raise

    def _execute(self, statement: ast.stmt, number: int) -> None:
        if not self._admit(statement):
            return
        place = f"{CELL_PREFIX}{number}>"
        if isinstance(statement, ast.Expr) and statement.value is self._shown:
            code = compile(ast.Expression(statement.value), place, "eval", _FLAGS)
            self._display.show(eval(code, self.names))
        else:
            exec(compile(ast.Module([statement], []), place, "exec", _FLAGS), self.names)


class _Output(io.StringIO):
    """Keeps one character more than is shown, so that the grader can tell that there was more."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_OUTPUT + 1 - self.tell()])
        return len(text)
