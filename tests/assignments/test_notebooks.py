"""What every source notebook promises its students."""

import ast
import re

import nbformat
import pytest
from docutils.nodes import make_id

from course_lib.checks import Section
from course_tools.assignments.release import student_version
from tests.assignments.harness import COURSE, NAMES, nbgrader_flags, source_cells, tasks_of

pytestmark = pytest.mark.parametrize("name", NAMES)


def test_it_has_five_to_eight_tasks_with_hidden_tests(name):
    assert 5 <= len(tasks_of(name)) <= 8
    for task in tasks_of(name):
        assert task.points > 0
        assert task.tests != task.visible_tests, f"{task.name} has no hidden tests"


def test_half_the_points_are_for_variants(name):
    tasks = tasks_of(name)
    assert sum(task.variant_points for task in tasks) >= sum(task.points for task in tasks) / 2


def test_written_questions_have_a_marking_guide_that_students_do_not_get(name):
    written = [
        cell
        for cell in source_cells(name)
        if cell.cell_type == "markdown" and nbgrader_flags(cell).get("solution")
    ]
    assert 1 <= len(written) <= 2
    assert all("**Marking guide" in cell.source for cell in written)
    assert "marking guide" not in nbformat.writes(student_version(COURSE, name)).lower()


def test_headings_show_the_points_that_the_gradebook_gives(name):
    shown, given = {}, {}
    for cell in source_cells(name):
        if cell.cell_type == "markdown":
            for heading, points in re.findall(r"^#+ (.*) \((\d+) points?\)$", cell.source, re.M):
                shown[heading], given[heading] = int(points), 0
        if nbgrader_flags(cell).get("grade"):
            given[list(shown)[-1]] += nbgrader_flags(cell)["points"]
    assert shown
    assert shown == given


def test_it_uses_the_embedded_data_whatever_course_data_says(name):
    code = "\n".join(cell.source for cell in source_cells(name) if cell.cell_type == "code")
    assert set(re.findall(r"\bload\((.*?)\)", code)) <= {'"sample"'}


def test_it_names_its_packages_in_the_opening_cell_and_in_words(name):
    statement, opening = source_cells(name)[:2]
    assert 'allow_packages("numpy"' in opening.source
    assert "Use only NumPy" in statement.source


def test_every_linked_section_is_in_the_book(name):
    sections = set()
    for cell in source_cells(name):
        if cell.cell_type == "code":
            for node in ast.walk(ast.parse(cell.source)):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "Section":
                    sections.add(Section(*map(ast.literal_eval, node.args)))
    assert sections
    for section in sections:
        chapter = nbformat.read(COURSE.root / "book" / f"{section.chapter}.ipynb", as_version=4)
        prose = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
        assert f"## {section.title}" in prose.splitlines()
        assert section.path.endswith(f"#{make_id(section.title)}")
