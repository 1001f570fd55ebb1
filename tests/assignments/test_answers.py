"""Tests of the tests: every assignment against known answers and mutants of its solutions."""

import pytest

from course_lib.checks import Mistake
from course_tools.assignments.catalogue import catalogue_tables
from tests.assignments.harness import COURSE, NAMES, all_tasks, tasks_of
from tests.assignments.mutation import mutants

each_task = pytest.mark.parametrize("task", all_tasks(), ids=lambda task: task.id)


@each_task
def test_right_answers_get_full_marks(task):
    right = [answer for answer in task.answers if answer.right]
    assert len({answer.source for answer in right}) >= 3, "add two right answers to the catalogue"
    outcomes = {answer.label: task.grade(answer.source) for answer in right}
    assert {label: error for label, error in outcomes.items() if error} == {}


@each_task
def test_the_visible_checks_pass_on_their_own(task):
    assert task.grade(task.solution, hidden=False) is None


@each_task
def test_wrong_answers_lose_the_points_and_get_their_diagnosis(task):
    wrong = [answer for answer in task.answers if not answer.right]
    assert len(wrong) >= 2, "add wrong answers to the catalogue"
    misjudged = []
    for answer in wrong:
        error = task.grade(answer.source)
        if not (isinstance(error, Mistake) and error.code == answer.code and error.section):
            got = f"{getattr(error, 'code', type(error).__name__)}: {error}"
            misjudged.append(f"{answer.label!r} deserves {answer.code}, but got {got}")
    assert not misjudged, "\n".join(misjudged)


@pytest.mark.parametrize("name", NAMES)
def test_most_wrong_answers_get_a_named_diagnosis(name):
    codes = [a.code for task in tasks_of(name) for a in task.answers if not a.right]
    assert len(codes) >= 20
    assert sum(code not in ("other", "raised") for code in codes) >= 0.8 * len(codes)


@each_task
def test_a_blank_answer_gets_nothing(task):
    assert task.grade(task.blank).code == "not-answered"
    assert task.grade(task.blank, hidden=False).code == "not-answered"


@each_task
def test_the_visible_check_says_that_the_library_earns_nothing(task):
    borrowing = task.solution.replace(
        "### BEGIN SOLUTION", "import course_lib; course_lib.stratified_folds(np.arange(8) % 2, 2)"
    )
    assert task.grade(borrowing, hidden=False).code == "library"
    assert task.grade(borrowing).code == "library"


@each_task
def test_importing_the_library_costs_nothing(task):
    assert task.grade(f"from course_lib import *\n{task.solution}") is None


@each_task
def test_every_mutant_loses_the_points_or_is_explained(task):
    explained = catalogue_tables(COURSE, task.assignment).get(task.name, {}).get("equivalent", {})
    outcomes = [
        (line, task.grade(source, cpu_seconds=5)) for line, source in mutants(task.solution)
    ]
    assert outcomes
    assert {line for line, error in outcomes if error is None} == set(explained)
    assert all(explained.values()), "say why each of these mutants is still right"
    # Anything but a Mistake would reach the student as a bare "the test failed".
    crashes = {
        line: error
        for line, error in outcomes
        if isinstance(error, Exception) and not isinstance(error, Mistake)
    }
    assert crashes == {}
