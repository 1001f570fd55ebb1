"""Releasing removes every secret, or refuses."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_tools.assignments.release import prepared, release, student_version
from course_tools.errors import CourseError
from course_tools.layout import Course
from tests.assignments.harness import COURSE, NAMES, nbgrader_flags, source_cells


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path / "my coursé")
    shutil.copytree(COURSE.assignments / "source/losses", course.assignments / "source/losses")
    return course


def edit(course, change):
    path = course.source_notebook("losses")
    notebook = nbformat.read(path, as_version=4)
    change(notebook, {cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def assert_refused(course, reason):
    for make in (student_version, release):
        with pytest.raises(CourseError, match=reason):
            make(course, "losses")
    assert [path.name for path in course.assignments.iterdir()] == ["source"]


def test_the_pure_version_equals_what_nbgrader_releases(course):
    pure = student_version(course, "losses")
    assert [path.name for path in course.assignments.iterdir()] == ["source"]
    assert nbformat.read(release(course, "losses"), as_version=4) == pure
    assert (course.assignments / "gradebook.db").exists()


@pytest.mark.parametrize("name", NAMES)
def test_no_output_solution_or_hidden_test_is_left(name):
    for source, cell in zip(source_cells(name), student_version(COURSE, name).cells, strict=True):
        assert not cell.get("outputs")
        assert not re.search(r"SOLUTION|HIDDEN|held_out|check\.hide", cell.source)
        if nbgrader_flags(cell).get("solution"):
            before = source.source.split("### BEGIN SOLUTION")[0]
            stub = f"{before}# YOUR CODE HERE\n    raise NotImplementedError()"
            assert cell.source == (stub if cell.cell_type == "code" else "YOUR ANSWER HERE")


@pytest.mark.parametrize(
    ("cell", "typos"),
    [
        ("squared_hinge", {"BEGIN SOLUTION": "BEGIN SOLUTON"}),
        ("squared_hinge", {"END SOLUTION": "END"}),
        ("squared_hinge", {"### BEGIN SOLUTION": ""}),
        ("squared_hinge", {"END SOLUTION": "BEGIN SOLUTION"}),
        ("squared_hinge", {"END SOLUTION": "END HIDDEN TESTS"}),
        ("test_squared_hinge", {"HIDDEN TESTS": "HIDDEN TEST"}),
        ("test_squared_hinge", {"HIDDEN TESTS": "hidden tests", "check.hide": "default_rng"}),
        ("test_squared_hinge", {"### ": "# ", "HIDDEN": "hiden", "check.hide": "default_rng"}),
        ("test_squared_hinge", {"BEGIN": "START", "END": "STOP", "check.hide": "default_rng"}),
        ("test_squared_hinge", {" HIDDEN ": "  HIDDEN_"}),
        ("test_squared_hinge", {"### BEGIN HIDDEN TESTS": ""}),
        ("test_squared_hinge", {"### END HIDDEN TESTS": ""}),
        ("test_squared_hinge", {"### BEGIN HIDDEN TESTS": "", "### END HIDDEN TESTS": ""}),
        ("test_squared_hinge", {"check.hide()": "np.random.default_rng(0)"}),
    ],
)
def test_a_mistyped_marker_is_refused(course, cell, typos):
    def mistype(notebook, cells):
        for old, new in typos.items():
            assert old in cells[cell].source
            cells[cell].source = cells[cell].source.replace(old, new)

    edit(course, mistype)
    assert_refused(course, r"because cell \d+ ")


@pytest.mark.parametrize("cell", ["squared_hinge", "test_squared_hinge", "wrong_label"])
def test_a_secret_cell_that_lost_its_type_is_refused(course, cell):
    edit(course, lambda notebook, cells: cells[cell].metadata.clear())
    assert_refused(course, r"because cell \d+ ")


def test_nbgraders_own_command_refuses_too(course):
    def mistype(notebook, cells):
        cell = cells["test_squared_hinge"]
        cell.source = cell.source.replace("HIDDEN TESTS", "HIDDEN TEST")

    edit(course, mistype)
    shutil.copy(COURSE.assignments / "nbgrader_config.py", course.assignments)
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "losses", "--no-db"]
    run = subprocess.run(command, cwd=course.assignments, capture_output=True, text=True)
    assert run.returncode != 0
    assert "mistyped marker" in run.stderr
    assert not list(course.assignments.glob("release/**/*.ipynb"))


def test_what_the_author_cannot_see_is_left_out(course, empty_gradebook):
    def litter(notebook, cells):
        notebook.metadata.update(widgets={"state": "PRIVATE"}, colab={"provenance": ["PRIVATE"]})
        cells["setup"].metadata.update(executionInfo={"user": "PRIVATE"})
        cells["wrong_label"].source += "![](attachment:answer.png)"
        cells["wrong_label"].attachments = {"answer.png": {"image/png": "PRIVATE"}}
        notebook.cells[0].source += "\n![](attachment:the%20task.png)"
        notebook.cells[0].attachments = {
            "the task.png": {"image/png": "SHOWN"},
            "deleted.png": {"image/png": "PRIVATE"},
        }

    edit(course, litter)
    shutil.copy(empty_gradebook, course.assignments)
    text = release(course, "losses").read_text()
    assert "PRIVATE" not in text and "SHOWN" in text


def test_a_repeated_id_is_refused(course):
    edit(course, lambda notebook, cells: cells["setup"].metadata.nbgrader.update(grade_id="a"))
    edit(course, lambda _, cells: cells["wrong_label"].metadata.nbgrader.update(grade_id="a"))
    assert_refused(course, "Duplicate grade id")


@pytest.mark.parametrize("copy", ["losses.py", "losses-Copy1.ipynb", "old/losses.ipynb.bak"])
def test_a_copy_of_the_solutions_is_kept_back_and_refused_if_named(course, copy):
    source = course.source_notebook("losses")
    (source.parent / copy).parent.mkdir(exist_ok=True)
    shutil.copy(source, source.parent / copy)
    assert prepared(source).kept_back == [copy]
    edit(course, lambda notebook, cells: notebook.cells.append(new_markdown_cell(f"See {copy}.")))
    assert_refused(course, "Move the file elsewhere")


def test_a_damaged_notebook_is_named(course):
    course.source_notebook("losses").write_text('{"cells": [')
    assert_refused(course, "not a readable notebook")


def test_checkpoints_and_ordinary_words_are_not_refused(course):
    source = course.source_notebook("losses")
    (source.parent / ".ipynb_checkpoints").mkdir()
    shutil.copy(source, source.parent / ".ipynb_checkpoints")
    innocent = [
        new_markdown_cell("## Hidden layers\nBegin your solution with a sketch."),
        new_code_cell("# the solution of the hidden layer's equation\nx = 1"),
    ]
    edit(course, lambda notebook, cells: notebook.cells.extend(innocent))
    assert student_version(course, "losses").cells[-2:] == innocent
