"""nbgrader's own commands, with the shipped configuration."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell, new_raw_cell
from nbgrader.api import Gradebook
from nbgrader.server_extensions.formgrader.handlers import template_path

import course_tools
from course_tools.grading.engine import Graded, grade
from tests.grading.engine.tiny import SECRET_INPUT, Copy, solved, tiny_cells, write_assignment

CONFIG = Path(course_tools.__file__).parents[1] / "assignments" / "nbgrader_config.py"
SCRIPT = (
    "</pre>\n\n<script>PLANTED</script> <img src=x onerror=PLANTED> [a](javascript:PLANTED)\n\n"
    "```\n$\\href{javascript:PLANTED}{b}$ \ud800"
)


def python(folder, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )


def hostile(assignment):
    notebook = solved(assignment, why=SCRIPT, double="def double(x):\n    return DATA * 2")
    notebook.add(SCRIPT, new_cell=new_markdown_cell).add(SCRIPT, new_cell=new_raw_cell)
    notebook.add(f"print({SCRIPT!r})\nraise ValueError({SCRIPT!r})")
    notebook.add(f"open({str(assignment.folder / 'escaped')!r}, 'w')")
    shown = {"text/html": SCRIPT, "application/javascript": "PLANTED"}
    notebook["double"]["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {}}]
    notebook["why"]["metadata"]["tags"] = ['"><script>PLANTED</script>']
    return notebook


def assert_inert(page):
    soup = BeautifulSoup(page, "html.parser")
    assert "<script>PLANTED</script>" in soup.get_text()
    assert not any("PLANTED" in script.get_text() for script in soup("script"))
    assert not any("PLANTED" in str(tag.attrs) for tag in soup(True))
    for text in soup(string=lambda text: "PLANTED" in text):  # MathJax leaves these alone
        assert text.find_parent("pre") or text.find_parent(class_="tex2jax_ignore")


def submit(folder, student, data):
    path = folder / "submitted" / student / "tiny" / "tiny.ipynb"
    path.parent.mkdir(parents=True)
    path.write_bytes(data)
    return path


@pytest.fixture(scope="module")
def course(tmp_path_factory, isolation):
    folder = tmp_path_factory.mktemp("nbgrader")
    assignment = write_assignment(folder, tiny_cells())
    shutil.copy(CONFIG, folder)
    assert python(folder, "-m", "nbgrader", "generate_assignment", "tiny").returncode == 0
    duplicated = solved(assignment)
    duplicated.cells.append(duplicated["test_double"])
    submit(folder, "right", b"\xef\xbb\xbf" + bytes(duplicated))
    submit(folder, "blank", (folder / "release" / "tiny" / "tiny.ipynb").read_bytes())
    submit(folder, "hostile", bytes(hostile(assignment)))
    submit(folder, "cut", bytes(Copy(assignment))[:500])
    link = submit(folder, "link", b"")
    link.unlink()
    link.symlink_to(folder / "source" / "tiny" / "tiny.ipynb")
    return assignment, python(folder, "-m", "nbgrader", "autograde", "tiny")


def marks(folder, student):
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        notebook = gradebook.find_submission_notebook("tiny", "tiny", student)
        return notebook.code_score, notebook.needs_manual_grade


def test_autograde_gives_the_engines_scores(course):
    assignment, _ = course
    folder = assignment.folder
    found = {student: marks(folder, student) for student in ("right", "blank", "hostile")}
    assert found == {"right": (7, True), "blank": (0, False), "hostile": (6, True)}
    assert not (folder / "escaped").exists()
    written = (folder / "autograded" / "hostile" / "tiny" / "tiny.ipynb").read_text()
    direct = grade(assignment, bytes(hostile(assignment)))
    assert Graded.from_notebook(written).verdicts == direct.verdicts
    with pytest.raises(ValueError, match="no results"):
        Graded.from_notebook(bytes(Copy(assignment)).decode())


def test_autograde_names_the_files_that_it_cannot_grade(course):
    assignment, run = course
    assert run.returncode != 0
    assert "cut short" in run.stderr and "It is a link" in run.stderr
    graded = {path.parts[-3] for path in assignment.folder.glob("autograded/*/tiny/*.ipynb")}
    assert graded == {"right", "blank", "hostile"}


def test_formgraders_autograde_button_takes_the_same_path(course):
    assignment, _ = course
    submit(assignment.folder, "late", bytes(hostile(assignment)))
    script = (
        "from nbgrader.apps import NbGrader, NbGraderAPI\n"
        "app = NbGrader(); app.load_config_file()\n"
        "print(NbGraderAPI(config=app.config).autograde('tiny', 'late')['success'])"
    )
    assert python(assignment.folder, "-c", script).stdout == "True\n"
    assert marks(assignment.folder, "late") == (6, True)
    assert not (assignment.folder / "escaped").exists()


def test_feedback_has_no_script_and_no_hidden_test(course):
    folder = course[0].folder
    command = ["-m", "nbgrader", "generate_feedback", "tiny", "--student", "hostile"]
    assert python(folder, *command).returncode == 0
    page = (folder / "feedback" / "hostile" / "tiny" / "tiny.html").read_text()
    assert_inert(page)
    assert "did not pass this test" in page and SECRET_INPUT not in page


def test_formgraders_page_has_no_script(tiny):
    notebook = nbformat.reads(grade(tiny, bytes(hostile(tiny))).notebook, 4)
    nbformat.validate(notebook)
    exporter = HTMLExporter(template_name="formgrade", extra_template_basedirs=[template_path])
    assert_inert(exporter.from_notebook_node(notebook, {"index": 0, "total": 1})[0])
