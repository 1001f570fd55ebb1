"""An assignment made ready for this grader: how tests reach answers, and what software is used."""

import ast
import hashlib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from course_tools.assignments import model
from course_tools.assignments.model import Role
from course_tools.errors import CourseError
from course_tools.files import Files, read_files
from course_tools.grading.engine.bubblewrap import GUEST, LIBRARY
from course_tools.grading.engine.guest.cells import parse
from course_tools.grading.engine.packages import allowed_packages, installed_versions
from course_tools.grading.engine.prose import trimmed
from course_tools.grading.engine.trees import Functions, functions_in, reached
from course_tools.grading.engine.unsupported import refuse_unsupported


@dataclass(frozen=True)
class SourceCell(model.SourceCell):
    """Its `source` has the hidden tests, but a solution is never kept."""

    functions: tuple[str, ...] = ()  # that an answer defines and a test uses
    variables: tuple[str, ...] = ()  # likewise
    uses: tuple[str, ...] = ()  # for a test: which of all these it is about

    @cached_property
    def trimmed(self) -> str:
        """Of the released cell."""
        return trimmed(self.released_source)


@dataclass(frozen=True)
class Assignment(model.Assignment):
    cells: tuple[SourceCell, ...] = field(hash=False, repr=False)
    packages: tuple[str, ...]  # that answers may use, besides the usual ones
    fingerprint: str  # changes with the notebook, its files, the grader or an allowed package
    version: str  # of the library and the grader that loaded it

    @classmethod
    def load(cls, folder: Path, name: str) -> "Assignment":
        plain = model.Assignment.load(folder, name)
        try:
            cells = _linked(plain.cells)
            packages = allowed_packages(plain)
            refuse_unsupported(plain, frozenset(name for cell in cells for name in cell.functions))
        except (SyntaxError, ValueError) as error:
            raise CourseError(
                f"{name}.ipynb cannot be graded against until it is mended: {error}"
            ) from error

        software = installed_version(), packages, installed_versions(packages)
        rules = (("", repr((cells, plain.cpu_seconds, software)).encode()),)
        fields: dict[str, Any] = vars(plain) | {"cells": cells}
        return cls(
            **fields,
            packages=packages,
            fingerprint=_digest(rules, plain.released_files, plain.secret_files),
            version=installed_version(),
        )

    @cached_property
    def opening(self) -> tuple[int, ...]:
        """The shared cells above the first answer. They are the same for all, so they run once."""
        roles = [cell.role for cell in self.cells]
        end = roles.index(Role.ANSWER) if Role.ANSWER in roles else len(roles)
        return tuple(index for index in range(end) if roles[index] is Role.SHARED)

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(name for cell in self.cells for name in cell.functions)


@cache
def installed_version() -> str:
    """A digest of the library and the grader, as this process has them."""
    return _digest(read_files(LIBRARY), read_files(GUEST.parent))


def _digest(*groups: Files) -> str:
    digest = hashlib.sha256()
    for files in groups:
        for name, content in files:
            digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


def _linked(cells: tuple[model.SourceCell, ...]) -> tuple[SourceCell, ...]:
    tests = [parse(cell.source) for cell in cells if cell.role in (Role.TEST, Role.SHARED)]
    tested = {name for tree in tests for name in _names(tree, ast.Load) - _names(tree, ast.Store)}
    helpers: Functions = {}
    linked: list[SourceCell] = []
    for cell in cells:
        link = SourceCell(cell.role, cell.task, cell.released_source, cell.released)
        if cell.role is Role.ANSWER:
            functions, variables = _defined(cell.source, tested)
            link = replace(link, functions=functions, variables=variables)
        elif cell.role is Role.SHARED:
            helpers |= functions_in(parse(cell.source))
        elif cell.role is Role.TEST:
            helpers |= functions_in(tree := parse(cell.source))
            named = {node.id for node in reached(tree, helpers) if isinstance(node, ast.Name)}
            asked_for = {name for above in linked for name in above.functions + above.variables}
            link = replace(link, source=cell.source, uses=tuple(sorted(named & asked_for)))
        linked.append(link)
    return tuple(linked)


def _names(tree: ast.AST, context: type) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def _defined(solution: str, tested: set[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The functions and the variables through which tests reach an answer."""
    functions, variables = set(), set()
    for statement in parse(solution).body:
        if isinstance(statement, ast.FunctionDef):
            functions.add(statement.name)
        elif isinstance(statement, ast.ClassDef):
            if statement.name in tested:
                raise ValueError(
                    f"a test uses the class {statement.name}, but only functions and plain data "
                    "can leave the sandbox. Ask for a function that uses the class."
                )
        else:
            variables |= _names(statement, ast.Store)
    return tuple(sorted(functions & tested)), tuple(sorted(variables & tested))
