"""An assignment as plain data: each cell's part in it, and the files that go with it."""

import json
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from course_tools.assignments.release import prepared
from course_tools.errors import CourseError
from course_tools.files import Files, read_files

DEFAULT_CPU_SECONDS = 10.0
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)


class Role(Enum):
    TEXT = auto()
    SHARED = auto()  # imports and data, which answers and tests both use
    DEMO = auto()  # shows the student's functions at work
    ANSWER = auto()  # the student's code
    WRITTEN = auto()
    TEST = auto()


@dataclass(frozen=True)
class SourceCell:
    role: Role
    task: str  # the title of the heading above it
    source: str  # as the instructor wrote it, with solution or hidden tests
    released: dict[str, Any]  # the whole cell as students get it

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
        is_scored = self.nbgrader.get("grade") or self.nbgrader.get("task")
        return float(self.nbgrader.get("points", 0)) if is_scored else 0.0

    @property
    def is_marked_by_hand(self) -> bool:
        return bool(self.nbgrader.get("grade")) and self.role in (Role.ANSWER, Role.WRITTEN)


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path  # nbgrader's course directory
    cpu_seconds: float  # for one test cell, or one statement of a student's cell
    cells: tuple[SourceCell, ...] = field(hash=False, repr=False)
    metadata: dict[str, Any] = field(compare=False, repr=False)
    released_files: Files = field(hash=False, repr=False)  # handed out with it
    secret_files: Files = field(hash=False, repr=False)  # in `folder`, for tests only

    @classmethod
    def load(cls, folder: Path, name: str) -> "Assignment":
        """Read `folder/source/NAME/NAME.ipynb`."""
        folder = folder.resolve()
        path = folder / "source" / name / f"{name}.ipynb"
        try:
            release = prepared(path)
            source, released = json.loads(json.dumps([release.original, release.notebook]))
            cells = _classify(source["cells"], released["cells"])
            settings = source["metadata"].get("grading", {})
            cpu_seconds = float(settings.get("cpu_seconds", DEFAULT_CPU_SECONDS))
        except (OSError, ValueError) as error:
            raise CourseError(f"{path} cannot be used until it is mended: {error}") from error
        released_files = tuple(release.files.items())
        kept_back = (f"source/{name}/{file}" for file in release.kept_back)
        secret_files = read_files(folder, "*.npz") + tuple(
            (file, (folder / file).read_bytes())
            for file in kept_back
            if Path(file).suffix != ".ipynb"
        )
        return Assignment(
            name, folder, cpu_seconds, cells, released["metadata"], released_files, secret_files
        )

    @property
    def auto_max(self) -> float:
        """The points that tests give."""
        return sum(cell.points for cell in self.cells if cell.role is Role.TEST)

    @property
    def max_score(self) -> float:
        return sum(cell.points for cell in self.cells)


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


def _grade_id(cell: dict[str, Any]) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def _classify(
    cells: list[dict[str, Any]], released: list[dict[str, Any]]
) -> tuple[SourceCell, ...]:
    # A course's own release steps may add or drop cells. Only a cell with an id holds secrets.
    by_id = {_grade_id(cell): cell for cell in cells if _grade_id(cell)}
    task, classified = "", []
    for public in released:
        cell = by_id.get(_grade_id(public), public)
        role = _role(cell)
        if role is Role.TEXT and (headings := _HEADING.findall(public["source"])):
            task = headings[-1].strip()
        classified.append(SourceCell(role, task, cell["source"], public))
    return tuple(classified)
