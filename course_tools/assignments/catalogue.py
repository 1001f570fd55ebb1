"""Known right and wrong answers to an assignment, from `assignments/answers/NAME.toml`."""

import re
import textwrap
import tomllib
from dataclasses import dataclass
from typing import Any

from course_tools.assignments.release import prepared
from course_tools.errors import CourseError
from course_tools.layout import Course


@dataclass(frozen=True)
class Answer:
    """One way to fill in the answer cell whose grade id is `task`."""

    task: str
    label: str
    source: str  # the whole cell
    code: str | None = None  # the diagnosis that a wrong answer deserves

    @property
    def right(self) -> bool:
        return self.code is None


def load_catalogue(course: Course, name: str) -> list[Answer]:
    """For each task, the notebook's own solution (labelled "reference") and then the others.

    An assignment without a catalogue has just its own solutions.
    """
    release = prepared(course.source_notebook(name))
    begin, end = map(re.escape, (release.regions.solution.begin, release.regions.solution.end))
    solution = re.compile(rf"^( *).*{begin}.*\n((?s:.*?))^.*{end}.*\n?", re.M)  # indent, body
    cells = {
        cell.metadata.nbgrader.grade_id: cell.source
        for cell in release.original.cells
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution")
    }
    tables = catalogue_tables(course, name)
    if unknown := sorted(tables.keys() - cells.keys()):
        raise CourseError(
            f"answers/{name}.toml has answers for {unknown[0]!r}, but no answer cell has that "
            f"id. The tasks are: {', '.join(cells)}."
        )

    answers = []
    for task, cell in cells.items():
        table = tables.get(task, {})
        answers.append(Answer(task, "reference", solution.sub(r"\2", cell)))
        for label, body in table.get("right", {}).items():
            answers.append(Answer(task, label, _with_body(solution, cell, body)))
        for label, entry in table.get("wrong", {}).items():
            source = _wrong_source(solution, cell, entry, f"answers/{name}.toml, {task}, {label!r}")
            answers.append(Answer(task, label, source, entry["code"]))
    return answers


def catalogue_tables(course: Course, name: str) -> dict[str, Any]:
    """The catalogue as written: a table for each task."""
    path = course.assignments / "answers" / f"{name}.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path} is not valid TOML: {error}") from error


def _with_body(solution: re.Pattern[str], cell: str, body: str) -> str:
    """The cell with `body` in place of its solution."""
    body = textwrap.dedent(body).strip("\n") + "\n"
    source, regions = solution.subn(lambda match: textwrap.indent(body, match[1]), cell)
    return source if regions else body


def _wrong_source(solution: re.Pattern[str], cell: str, entry: Any, where: str) -> str:
    if not isinstance(entry, dict) or set(entry) not in ({"code", "body"}, {"code", "edit"}):
        raise CourseError(f"{where}: a wrong answer needs a `code`, and a `body` or an `edit`.")
    if "body" in entry:
        return _with_body(solution, cell, entry["body"])

    region = solution.search(cell)
    body = textwrap.dedent(region[2]) if region else cell
    if len(entry["edit"]) != 2 or body.count(entry["edit"][0]) != 1:
        raise CourseError(
            f"{where}: `edit` must be [old, new], where old occurs exactly once in the solution."
        )
    return _with_body(solution, cell, body.replace(*entry["edit"]))
