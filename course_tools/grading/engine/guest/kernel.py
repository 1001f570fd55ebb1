"""Holds a student's variables, runs their cells a statement at a time, and calls their answers."""

import __future__

import ast
import io
import sys
import types
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from course_lib.checks import observe
from course_lib.checks.package_use import PackageUse, one_import_each

from .cells import kind, notebook_names, parse
from .lookahead import Lookahead
from .peer import CELL_PREFIX, describe
from .protocol import MAX_OUTPUT
from .randomness import seed


class Kernel:
    def __init__(self, packages: Iterable[str]) -> None:
        self.package_use = PackageUse(packages)
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(module)
        self.names.update(notebook_names())
        self._statements: list[ast.stmt] = []
        self._number = 0
        self._lookahead = Lookahead({})
        self._tried: set[tuple[int, int]] = set()  # cells and lines that have had their turn
        self._flags = 0
        self._observe = observe

    def services(self) -> dict[str, Callable[..., Any]]:
        offered = (
            self.preview,
            self.load,
            self.run,
            self.reset,
            self.call,
            self.observe,
            self.value,
            self.package_use.forbidden_for,
        )
        return {service.__name__: service for service in offered}

    def preview(self, cells: dict[int, str]) -> None:
        """Take note of all the student's code, without running any."""
        self._lookahead = Lookahead(cells)

    def load(self, source: str, number: int) -> tuple[list[tuple[int, str]], str]:
        """Make a cell current. Returns each statement's line and kind, and any syntax error."""
        self._number = number
        try:
            self._statements = one_import_each(parse(source).body)
        except SyntaxError as error:
            return [], f"{type(error).__name__} on line {error.lineno}: {error.msg}"
        return [(statement.lineno, kind(statement)) for statement in self._statements], ""

    def run(self, index: int) -> tuple[str, str]:
        """Run one statement of the current cell. Returns what it printed, and any error."""
        statement = self._statements[index]
        output, problem = _Output(), ""
        with redirect_stdout(output), redirect_stderr(output):
            try:
                for number, definition in self._lookahead.needed(statement, self.names):
                    if (number, definition.lineno) not in self._tried:
                        with suppress(Exception):  # the statement may well do without it
                            for part in one_import_each([definition]):
                                self._execute(part, number)
                self._tried.add((self._number, statement.lineno))
                self._execute(statement, self._number)
            except BaseException as error:
                problem = f"{describe(error)[0]} on line {statement.lineno}: {str(error)[:300]}"
        return output.getvalue(), problem

    def reset(self) -> None:
        """Begin a test, whatever the student's cells have done to seeds and warnings."""
        seed()
        warnings.simplefilter("ignore")

    def call(self, name: str, args: tuple, kwargs: dict[str, Any]) -> tuple:
        """The result in a tuple, which is empty if there is no such function to offer."""
        return (self.names[name](*args, **kwargs),) if self._offers(name) else ()

    def observe(self, name: str, args: tuple, kwargs: dict[str, Any]) -> tuple:
        if not self._offers(name):
            return ()
        seen = self._observe(self.names[name], *args, **kwargs)
        return seen.result, seen.steps, seen.library_calls, seen.peak_bytes

    def value(self, name: str) -> tuple:
        return (self.names[name],) if self._offers(name) else ()

    def _offers(self, name: str) -> bool:
        return name in self.names and not self.package_use.forbidden_for(name)

    def _execute(self, statement: ast.stmt, number: int) -> None:
        self.package_use.record(statement)
        if package := self.package_use.forbidden_import(statement):  # installed or not
            print(f"The grader does not import {package}, which this assignment does not allow.")
            return
        code = compile(ast.Module([statement], []), f"{CELL_PREFIX}{number}>", "exec", self._flags)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, self.names)


class _Output(io.StringIO):
    """Keeps one character more than is shown, so that the grader can tell that there was more."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_OUTPUT + 1 - self.tell()])
        return len(text)
