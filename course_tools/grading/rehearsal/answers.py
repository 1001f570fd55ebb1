"""Fills in an assignment as the students of a varied class might."""

import copy
import random
import re
from collections import defaultdict
from collections.abc import Iterator

from nbformat import NotebookNode

from course_tools.assignments.catalogue import load_catalogue
from course_tools.assignments.release import student_version
from course_tools.layout import Course

SKIPS_A_TASK = 0.15  # of the tasks that a student does not get right
SKIPS_A_QUESTION = 0.1


def answered_notebooks(course: Course, name: str, seed: int = 0) -> Iterator[NotebookNode]:
    """An endless class. Students differ in skill, tasks in difficulty, mistakes in popularity."""
    rng = random.Random(seed)
    blank = student_version(course, name)
    right: dict[str, list[str]] = defaultdict(list)
    wrong: dict[str, list[str]] = defaultdict(list)
    for answer in load_catalogue(course, name):
        (right if answer.right else wrong)[answer.task].append(answer.source)
    difficulty = {task: rng.uniform(0.4, 2.0) for task in right}

    while True:
        notebook, skill = copy.deepcopy(blank), rng.betavariate(5, 2)
        for cell in notebook.cells:
            role = cell.metadata.get("nbgrader", {})
            task = role.get("grade_id")
            if task not in right:
                if role.get("solution") and rng.random() > SKIPS_A_QUESTION:
                    cell.source = f"A made-up answer, number {rng.randrange(10**6)}."
                continue
            if rng.random() < skill ** difficulty[task]:
                cell.source = rng.choice(right[task])
            elif rng.random() > SKIPS_A_TASK:
                mistakes = wrong[task] or [_constant(cell.source)]
                popularity = [1 / rank**1.5 for rank in range(1, len(mistakes) + 1)]
                cell.source = rng.choices(mistakes, popularity)[0]
        yield notebook


def _constant(blank_cell: str) -> str:
    """A wrong answer that suits any task, for an assignment with no catalogue."""
    return re.sub(r"(?m)^( +)raise NotImplementedError\(\)", r"\1return 0", blank_cell)
