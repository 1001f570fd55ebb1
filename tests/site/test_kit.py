"""The student kit, used as a student would."""

import os
import sys
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from course_tools.assignments.catalogue import load_catalogue
from course_tools.layout import Course
from tests.site.jupyterlab import move_first_slider, open_notebook, run_all, running_lab
from tests.support import ROOT, run

IN_JUPYTERLAB = "book/02-nearest-neighbours.ipynb"


@pytest.fixture(scope="module")
def kit(built_course, tmp_path_factory):
    """The kit, unzipped and started with its one command, on the newest Python at hand."""
    python = os.environ.get("COURSE_TEST_KIT_PYTHON", sys.executable)
    folder = tmp_path_factory.mktemp("kit") / "Année 1"
    zipfile.ZipFile(built_course / "_build/html/student-kit.zip").extractall(folder)
    # pip would compile every module; Python compiles the few that are used.
    command = ["env", "PIP_COMPILE=false", python, "start.py"]
    with running_lab(command, folder, folder.parent / "jupyter") as address:
        yield folder, address


def test_a_slider_moves_in_jupyterlab(browser, kit):
    page = open_notebook(browser, kit[1](IN_JUPYTERLAB))
    expect(page.locator(".jp-RenderedImage img").first).to_be_visible()  # stored, before any run
    run_all(page)
    move_first_slider(page)


def test_students_install_no_instructors_tools(kit):
    installed = run(kit[0] / ".venv/bin/python", "-m", "pip", "freeze", cwd=kit[0]).lower()
    assert "jupyterlab==" in installed
    assert not any(name in installed for name in ("nbgrader", "jupyter-book", "sphinx"))


@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_right_answers_pass_the_visible_checks_with_the_kit_alone(kit, name):
    path = kit[0] / "assignments" / f"{name}.ipynb"
    solutions = {a.task: a.source for a in load_catalogue(Course(ROOT), name) if a.right}
    notebook = nbformat.read(path, as_version=4)
    execute = (kit[0] / ".venv/bin/jupyter-execute", path)
    assert "This task has no answer yet" in run(*execute, cwd=path.parent, fails=True)
    for cell in notebook.cells:
        cell.source = solutions.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    nbformat.write(notebook, path)
    run(*execute, cwd=path.parent)


def test_every_other_chapter_runs_with_the_kit_alone(kit):
    chapters = sorted(kit[0].glob("book/*.ipynb"))
    assert len(chapters) == len(list(ROOT.glob("book/*.ipynb")))
    chapters.remove(kit[0] / IN_JUPYTERLAB)
    run(kit[0] / ".venv/bin/jupyter-execute", *chapters, cwd=kit[0] / "book")
