"""The real grader judges every known answer as the in-process harness does."""

import itertools

import pytest

from course_tools.grading.engine import Assignment, grade
from tests.assignments.harness import COURSE, NAMES, tasks_of
from tests.grading.engine.test_real_assignments import filled_in

pytestmark = pytest.mark.slow


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("name", NAMES)
def test_each_answer_gets_its_verdict_among_other_right_and_wrong_ones(name):
    assignment, tasks = Assignment.load(COURSE.assignments, name), tasks_of(name)
    misjudged = []
    for number in range(max(len(task.answers) for task in tasks)):
        # Each task starts elsewhere in its list, so that a notebook mixes right with wrong.
        answers = [
            task.answers[(number + start) % len(task.answers)]
            for task, start in zip(tasks, itertools.count(0, 2))
        ]
        graded = grade(assignment, filled_in(assignment, {a.task: a.source for a in answers}))
        verdicts = iter(graded.verdicts)
        for task, answer in zip(tasks, answers, strict=True):
            codes = [verdict.code for verdict in itertools.islice(verdicts, len(task.tests))]
            if (code := next(filter(None, codes), None)) != answer.code:
                misjudged.append(f"{task.name}, {answer.label!r}: {code}, not {answer.code}")
    assert not misjudged, "\n".join(misjudged)
