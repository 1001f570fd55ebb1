"""The assignments grade correctly under nbgrader alone, with none of this course's settings."""

import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from nbgrader.api import Gradebook

from course_tools.assignments.release import release
from course_tools.layout import Course
from tests.assignments.harness import COURSE, NAMES, nbgrader_flags, tasks_of


def autograde(folder, name, submissions, gradebook=None):
    """Hand in each student's {task: source}, and return each student's {test: points}."""
    course = Course(folder)
    shutil.copytree(COURSE.assignments / "source" / name, course.assignments / "source" / name)
    shutil.copy(COURSE.assignments / "held_out.npz", course.assignments)
    if gradebook:
        shutil.copy(gradebook, course.assignments)
    released = release(course, name)
    for student, answers in submissions.items():
        notebook = nbformat.read(released, as_version=4)
        for cell in notebook.cells:
            cell.source = answers.get(nbgrader_flags(cell).get("grade_id"), cell.source)
        path = course.assignments / "submitted" / student / name / released.name
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)

    subprocess.run(
        [sys.executable, "-m", "nbgrader", "autograde", name],
        cwd=course.assignments,
        env=os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
        check=True,
    )
    with Gradebook(f"sqlite:///{course.assignments / 'gradebook.db'}") as book:
        return {
            student: {
                grade.name: grade.score
                for grade in book.find_submission_notebook(name, name, student).grades
                if grade.cell_type == "code"
            }
            for student in submissions
        }


def last_right(task):
    return [answer for answer in task.answers if answer.right][-1].source


@pytest.mark.parametrize("name", [name for name in NAMES if name != "knn"])
def test_right_answers_get_full_marks(tmp_path, name, empty_gradebook):
    tasks = tasks_of(name)
    right = {task.name: last_right(task) for task in tasks}
    scores = autograde(tmp_path, name, {"right": right}, empty_gradebook)
    assert sum(scores["right"].values()) == sum(task.points for task in tasks)


def test_a_right_a_wrong_and_a_blank_submission(tmp_path):
    tasks = {task.name: task for task in tasks_of("knn")}
    right = {name: task.solution for name, task in tasks.items()}
    by_label = {(a.task, a.label): a.source for task in tasks.values() for a in task.answers}
    mistakes = [
        ("l1_distances", "calls the library"),
        ("l2_distances", "forgets to make a column"),
        ("weighted_labels", "overlooks negative distances"),  # passes the visible checks
    ]
    wrong = right | {task: by_label[task, label] for task, label in mistakes}

    scores = autograde(tmp_path, "knn", {"right": right, "wrong": wrong, "blank": {}})

    full = {f"test_{name}": task.points for name, task in tasks.items()}
    assert scores["right"] == full
    assert scores["wrong"] == full | {f"test_{task}": 0 for task, _ in mistakes}
    assert scores["blank"] == dict.fromkeys(full, 0)

    # What Jupyter shows for a failed check: a link and a short hint, with no traceback.
    graded = nbformat.read(tmp_path / "assignments/autograded/wrong/knn/knn.ipynb", as_version=4)
    link, error = next(cell for cell in graded.cells if cell.id == "test_l1_distances").outputs
    target = "../book/02-nearest-neighbours.ipynb#Distances-between-images"
    assert f"]({target})" in link.data["text/markdown"]
    assert " ".join(error.traceback).split() == error.evalue.split()
    assert "would earn no points" in error.evalue
