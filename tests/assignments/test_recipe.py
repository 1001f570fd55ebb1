"""The assignment that docs/writing-assignments.md builds works as the page says."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_lib.checks import Mistake
from course_tools.assignments.catalogue import load_catalogue
from course_tools.assignments.release import student_version
from course_tools.errors import CourseError
from course_tools.layout import Course
from tests.assignments.harness import COURSE

PAGE = (COURSE.root / "docs" / "writing-assignments.md").read_text(encoding="utf-8")
SETUP, ANSWER, TEST = re.findall(r"```python\n(.*?)\n```", PAGE, re.S)
(CATALOGUE,) = re.findall(r"```toml\n(.*?)```", PAGE, re.S)


def course_with(folder, catalogue):
    def cell(source, grade_id, **flags):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": plain | flags | {"grade_id": grade_id}})

    cells = [
        cell(SETUP, "setup", locked=True),
        cell(ANSWER, "brightness", solution=True),
        cell(TEST, "test_brightness", grade=True, locked=True, points=2),
    ]
    source, answers = folder / "assignments/source/brightness", folder / "assignments/answers"
    source.mkdir(parents=True)
    answers.mkdir()
    nbformat.write(new_notebook(cells=cells), source / "brightness.ipynb")
    (answers / "brightness.toml").write_text(catalogue)
    return Course(folder)


def test_the_example_is_released_and_judges_its_answers(tmp_path):
    course = course_with(tmp_path, CATALOGUE)
    assert "mean(" not in nbformat.writes(student_version(course, "brightness"))
    codes = []
    for answer in load_catalogue(course, "brightness"):
        try:
            exec("\n".join([SETUP, answer.source, TEST]), {})
            codes.append(None)
        except Mistake as mistake:
            codes.append(mistake.code)
        assert codes[-1] == answer.code
    assert codes == [None, None, None, "summed", "loop"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("[brightness.wrong]", "[brightnes.wrong]", "no answer cell has that id"),
        ("[brightness.wrong]", "[brightness.wrong", "not valid TOML"),
        ('code = "loop", ', "", "needs a `code`"),
        ('["mean", "sum"]', '["median", "sum"]', "exactly once"),
    ],
)
def test_a_faulty_catalogue_is_explained(tmp_path, old, new, reason):
    with pytest.raises(CourseError, match=reason):
        load_catalogue(course_with(tmp_path, CATALOGUE.replace(old, new)), "brightness")
