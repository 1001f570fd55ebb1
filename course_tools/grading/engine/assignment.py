"""An assignment as plain data: each cell's part in grading, and the files that go with it."""

import ast
import hashlib
import json
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from course_tools.errors import CourseError
from course_tools.grading.engine.bubblewrap import GUEST, LIBRARY, package_folders
from course_tools.grading.engine.files import Files, read_files
from course_tools.grading.engine.guest.cells import parse

DEFAULT_CPU_SECONDS = 10.0
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)


class Role(Enum):
    TEXT = auto()
    SHARED = auto()  # imports and data: runs on both sides
    DEMO = auto()  # shows the student's functions at work: runs on neither
    ANSWER = auto()  # the student's code: runs inside the sandbox
    WRITTEN = auto()
    TEST = auto()  # runs outside


@dataclass(frozen=True)
class SourceCell:
    role: Role
    task: str  # the title of the heading above it
    source: str  # with hidden tests; but a solution is never kept
    released: dict[str, Any]  # the whole cell as students get it
    functions: tuple[str, ...] = ()  # that an answer defines and a test uses
    variables: tuple[str, ...] = ()  # likewise

    @property
    def released_source(self) -> str:
        return self.released["source"]

    @property
    def nbgrader(self) -> dict[str, Any]:
        return self.released["metadata"].get("nbgrader", {})

    @property
    def grade_id(self) -> str:
        return self.nbgrader.get("grade_id", "")

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))


@dataclass(frozen=True)
class Assignment:
    name: str
    fingerprint: str  # changes with the notebook, its files, the grader or any package
    version: str  # of the library and the grader that loaded it
    folder: Path  # nbgrader's course directory, to be hidden where it exists
    cpu_seconds: float  # for one test cell, or one statement of a student's cell
    cells: tuple[SourceCell, ...] = field(compare=False, repr=False)
    metadata: dict[str, Any] = field(compare=False, repr=False)
    released_files: Files = field(compare=False, repr=False)  # beside the notebook
    secret_files: Files = field(compare=False, repr=False)  # in `folder`, for tests only

    @classmethod
    def load(cls, folder: Path, name: str) -> "Assignment":
        """Read `folder/source/NAME/NAME.ipynb`."""
        folder = folder.resolve()
        path = folder / "source" / name / f"{name}.ipynb"
        try:
            source, released = _read_and_release(path)
            cells = _classify(source["cells"], released["cells"])
            settings = source["metadata"].get("grading", {})
            cpu_seconds = float(settings.get("cpu_seconds", DEFAULT_CPU_SECONDS))
        except (OSError, SyntaxError, ValueError) as error:
            raise CourseError(
                f"{path} cannot be graded against until it is mended: {error}"
            ) from error
        released_files = read_files(path.parent)
        secret_files = read_files(folder, "*.npz")

        # A student's import may fail today and work once its package is installed.
        packages = sorted(p.name for each in package_folders() for p in each.glob("*.dist-info"))
        rules = (("", repr((cells, cpu_seconds, installed_version(), packages)).encode()),)
        return cls(
            name,
            _digest(rules, released_files, secret_files),
            installed_version(),
            folder,
            cpu_seconds,
            cells,
            released["metadata"],
            released_files,
            secret_files,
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


def _read_and_release(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    # Imported here because they take a second, which workers need not spend.
    import nbformat

    from course_tools.assignments.release import without_secrets

    released = without_secrets(path)
    return json.loads(json.dumps([nbformat.read(path, as_version=4), released]))


def _role(cell: dict[str, Any]) -> Role:
    marks = cell["metadata"].get("nbgrader", {})
    is_code = cell["cell_type"] == "code"
    if marks.get("solution"):
        return Role.ANSWER if is_code else Role.WRITTEN
    if not is_code:
        return Role.TEXT
    if marks.get("grade"):
        return Role.TEST
    return Role.DEMO if "demo" in cell["metadata"].get("tags", ()) else Role.SHARED


def _classify(
    cells: list[dict[str, Any]], released: list[dict[str, Any]]
) -> tuple[SourceCell, ...]:
    tests = [parse(cell["source"]) for cell in cells if _role(cell) in (Role.TEST, Role.SHARED)]
    tested = {name for tree in tests for name in _names(tree, ast.Load) - _names(tree, ast.Store)}
    task, classified = "", []
    for cell, public in zip(cells, released, strict=True):
        role = _role(cell)
        if role is Role.TEXT and (headings := _HEADING.findall(public["source"])):
            task = headings[-1].strip()
        functions, variables = _defined(cell["source"], tested) if role is Role.ANSWER else ((), ())
        source = (cell if role is Role.TEST else public)["source"]
        classified.append(SourceCell(role, task, source, public, functions, variables))
    return tuple(classified)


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
