"""The course's own assignments, through the sandbox."""

import json
from pathlib import Path

import pytest

from course_tools.assignments.catalogue import load_catalogue
from course_tools.grading.engine import Assignment, NeedsAttention, grade, inspect
from course_tools.layout import Course

pytestmark = pytest.mark.slow

COURSE = Course(Path(__file__).parents[3])
NAMES = COURSE.assignment_names()


def filled_in(assignment, answers, stripped=False):
    cells = [
        cell.released | {"source": answers.get(cell.grade_id, cell.released_source)}
        for cell in assignment.cells
    ]
    if stripped:
        cells = [cell | {"id": None, "metadata": {}} for cell in cells]
    return json.dumps({"cells": cells}).encode()


@pytest.mark.parametrize("name", NAMES)
def test_the_solutions_earn_everything_and_a_blank_nothing(name, isolation):
    assignment = Assignment.load(COURSE.assignments, name)
    catalogue = load_catalogue(COURSE, name)
    solutions = {answer.task: answer.source for answer in catalogue if answer.label == "reference"}
    for stripped in (False, True):
        graded = grade(assignment, filled_in(assignment, solutions, stripped))
        assert [verdict for verdict in graded.verdicts if not verdict.passed] == []
        assert graded.auto_score > 0 and graded.notes == ()
    blank = grade(assignment, filled_in(assignment, {}))
    assert blank.auto_score == 0 and not any(answer.answered for answer in blank.written)


def test_no_assignment_is_taken_for_another():
    assignments = [Assignment.load(COURSE.assignments, name) for name in NAMES]
    for expected in assignments:
        for other in (each for each in assignments if each is not expected):
            for stripped in (False, True):
                with pytest.raises(NeedsAttention, match="another assignment"):
                    inspect(expected, filled_in(other, {}, stripped))
