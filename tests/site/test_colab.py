"""The kit on Colab's versions, installed and laid out as book/using.md says."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_tools.assignments.catalogue import load_catalogue
from course_tools.layout import Course
from tests.support import QUICK_START, ROOT, new_environment, run

PINS = Path(__file__).with_name("colab.txt")
MOVE_EVERY_CONTROL = """
import ipywidgets

def move_controls(*children):  # in a function, as the figures read the chapter's own variables
    *rows, picture, problem = children
    pictures = {{bytes(picture.value)}}
    for row in rows:
        control = row.children[0] if isinstance(row, ipywidgets.HBox) else row
        control.index = 0 if control.index else len(control.options) - 1
        assert not problem.value, problem.value
        pictures.add(bytes(picture.value))
    return len(pictures) > 1

all_widgets = ipywidgets.Widget.widgets.values()
live_figures = [w for w in all_widgets if "course-live" in getattr(w, "_dom_classes", ())]
assert len(live_figures) >= {at_least}
assert all(move_controls(*each.children) for each in live_figures)
"""


@pytest.fixture(scope="module")
def colab(built_course, tmp_path_factory):
    """The kit, Colab's working folder, a way to run its programs, and its packages beforehand."""
    content = tmp_path_factory.mktemp("content")
    python = os.environ.get("COURSE_TEST_COLAB_PYTHON", sys.executable)
    scripts = new_environment(tmp_path_factory.mktemp("colab"), "-r", PINS, python=python)

    def there(program, *arguments):
        return run(scripts / program, *arguments, cwd=content, PYTHONPATH=QUICK_START)

    before = there("pip", "freeze")
    kit = zipfile.ZipFile(shutil.copy(built_course / "_build/html/student-kit.zip", content))
    there("pip", "install", "./student-kit.zip")
    for name in ("cifar10_results.py", "cifar10_results.npz"):
        (content / name).write_bytes(kit.read(f"book/{name}"))
    return kit, content, there, before


def execute(colab, notebook):
    _, content, there, _ = colab
    nbformat.write(notebook, content / "uploaded.ipynb")
    there("jupyter-execute", "--inplace", "uploaded.ipynb")
    cells = nbformat.read(content / "uploaded.ipynb", as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if "Warning" in output.get("text", "")] == []


def test_installing_the_kit_replaces_nothing(colab):
    _, _, there, before = colab
    assert "ipywidgets==7.7.1" in before
    assert set(before.splitlines()) < set(there("pip", "freeze").splitlines())


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("book/*.ipynb")))
def test_a_chapter_runs_and_its_controls_redraw(colab, name):
    notebook = nbformat.reads(colab[0].read(f"book/{name}").decode(), as_version=4)
    calls = sum(c.source.count("explore(") for c in notebook.cells if c.cell_type == "code")
    notebook.cells.append(new_code_cell(MOVE_EVERY_CONTROL.format(at_least=calls)))
    execute(colab, notebook)


@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_right_answers_pass_the_visible_checks(colab, name):
    notebook = nbformat.reads(colab[0].read(f"assignments/{name}.ipynb").decode(), as_version=4)
    answers = load_catalogue(Course(ROOT), name)
    solutions = {answer.task: answer.source for answer in answers if answer.label == "reference"}
    for cell in notebook.cells:
        cell.source = solutions.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    execute(colab, notebook)
