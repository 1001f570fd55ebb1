"""A course with one tiny assignment: 2 + 3 automatic points and 4 for a written answer."""

import csv
import json
import zipfile
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

from course_tools.assignments.release import student_version
from course_tools.grading.pipeline import Request, export_class, grade_class
from course_tools.grading.record.workspace import Workspace
from course_tools.layout import Course
from tests.grading.classroom.in_process import in_this_process

REPOSITORY = Path(__file__).parents[3]
SECRET = "40417"  # an input that only the hidden test holds

DOUBLE_TEST = f"""assert double(1) == 2
### BEGIN HIDDEN TESTS
if double({SECRET}) != 2 * {SECRET}:
    section = Section("04-losses", "Regularization")
    raise Mistake("Your result is <b>constant</b>.", "constant", section)
### END HIDDEN TESTS"""


def _role(cell, grade_id, **role):
    defaults = {
        "grade": False,
        "solution": False,
        "locked": not role.get("solution"),
        "task": False,
    }
    cell.metadata["nbgrader"] = defaults | role | {"grade_id": grade_id, "schema_version": 3}
    cell.id = grade_id
    return cell


def _solution(function, body):
    source = f"def {function}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return _role(new_code_cell(source), function, solution=True)


def source_notebook():
    cells = [
        _role(new_code_cell("from course_lib.checks import Mistake, Section"), "imports"),
        new_markdown_cell("## Doubling", id="doubling"),
        _solution("double", "return 2 * x"),
        _role(new_code_cell(DOUBLE_TEST), "test_double", grade=True, points=2),
        new_markdown_cell("## Squaring", id="squaring"),
        _solution("square", "return x * x"),
        _role(new_code_cell("assert square(3) == 9"), "test_square", grade=True, points=3),
        new_markdown_cell("## Why?", id="question"),
        _role(new_markdown_cell("The reason."), "why", grade=True, solution=True, points=4),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


@cache
def _blank(root):
    return json.dumps(student_version(Course(root), "tiny"))


class Tiny:
    """The course in `root`, with shorthands for what an instructor does."""

    def __init__(self, root):
        self.root = root
        self.workspace = Workspace(Course(root), "tiny")
        self.results = self.workspace.results
        self.source = root / "assignments/source/tiny/tiny.ipynb"

    def blank(self):
        return _blank(self.root).encode()

    def work(self, double="2 * x", square="x * x", why=None):
        notebook = json.loads(self.blank())
        answers = {
            "double": f"def double(x):\n    return {double}",
            "square": f"def square(x):\n    return {square}",
            "why": why,
        }
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["id"]) or cell["source"]
        return json.dumps(notebook).encode()

    def zip(self, files, name="download.zip", packed=(1980, 1, 1, 0, 0, 0)):
        with zipfile.ZipFile(self.root.parent / name, "w") as archive:
            for path, data in files.items():
                archive.writestr(zipfile.ZipInfo(path, packed), data)
        return self.root.parent / name

    def file(self, name, data):
        path = self.root.parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def grade(self, source=None, **options):
        """Only with `jobs` are there worker processes, which take a second to start."""
        source = self.zip(source) if isinstance(source, dict) else source
        with nullcontext() if "jobs" in options else in_this_process():
            grade_class(self.workspace, Request(source, **options))
        return self.grades()

    def export(self, **options):
        export_class(self.workspace, **options)
        return self.grades()

    def table(self, name):
        with (self.results / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def grades(self):
        return {row["student_id"]: row for row in self.table("grades.csv")}

    def page(self, name):
        return (self.results / name).read_text(encoding="utf-8")

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root}/assignments/gradebook.db")

    def mark(self, student, score, comment=None, cell="why"):
        with self.gradebook() as book:
            grade = book.find_grade(cell, "tiny", "tiny", student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(cell, "tiny", "tiny", student).manual_comment = comment
            book.db.commit()

    def roster(self, text):
        return self.file("roster.csv", text)

    def due(self, time="2026-10-02 17:00:00 UTC", penalty="zero"):
        with (self.root / "assignments/nbgrader_config.py").open("a") as config:
            config.write(f"\nc.LateSubmissionPlugin.penalty_method = {penalty!r}\n")
        with self.gradebook() as book:
            book.update_or_create_assignment("tiny", duedate=time)

    def stored(self):
        """Every file that grading keeps, but for the lock."""
        paths = (self.root / "assignments").rglob("*")
        return {p: p.read_bytes() for p in paths if p.is_file() and p.name != "lock"}

    def edit(self, cell_id, source):
        notebook = nbformat.read(self.source, 4)
        next(cell for cell in notebook.cells if cell.id == cell_id).source = source
        nbformat.write(notebook, self.source)


def column(grades, name):
    return {student: row[name] for student, row in grades.items()}
