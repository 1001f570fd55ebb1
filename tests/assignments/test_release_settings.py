"""Every way to an assignment honours nbgrader's settings, and gives the same notebook and files."""

import json
import shutil
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_tools.assignments.catalogue import load_catalogue
from course_tools.assignments.model import Assignment, Role
from course_tools.assignments.release import prepared, release
from course_tools.errors import CourseError
from course_tools.layout import Course
from course_tools.site.contents import published_pages
from course_tools.site.kit import kit_files
from tests.support import ROOT, one_page_course, run, write_contents

GENERATE = (sys.executable, "-m", "nbgrader", "generate_assignment", "sums", "--force")
GUARD_OF_0_1 = 'c.GenerateAssignment.preprocessors.prepend(["course_tools.markers.RefuseLeaks"])\n'
SETTINGS = """
c.ClearSolutions.begin_solution_delimeter = "<answer>"
c.ClearSolutions.end_solution_delimeter = "</answer>"
c.ClearSolutions.code_stub = {"python": "...  # à vous"}
c.ClearSolutions.text_stub = "Votre réponse"
c.ClearHiddenTests.begin_test_delimeter = "DÉBUT SECRET"
c.ClearHiddenTests.end_test_delimeter = "FIN SECRET"
c.ClearMarkScheme.begin_mark_scheme_delimeter = "[[["
c.ClearMarkScheme.end_mark_scheme_delimeter = "]]]"
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.IncludeHeaderFooter.footer = "source/footer.ipynb"
"""
ANSWER = "def add(a, b):\n    # <answer>\n    return a + b  # PRIVATE\n    # </answer>"
TEST = "assert add(1, 1) == 2\n# DÉBUT SECRET\nassert add(2, 5) == 7  # PRIVATE\n# FIN SECRET"


def marked(cell, grade_id, **flags):
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    cell.metadata.nbgrader = plain | flags | {"grade_id": grade_id}
    cell.id = grade_id
    return cell


def write_source(course, test=TEST):
    cells = [
        new_markdown_cell("# Sums\nThe numbers are in terms.csv.", id="title"),
        marked(new_code_cell(ANSWER), "add", solution=True),
        marked(new_code_cell(test), "test_add", grade=True, locked=True, points=2),
        marked(new_markdown_cell("PRIVATE"), "why", grade=True, solution=True, points=1),
        marked(new_markdown_cell("Draw it.\n[[[\nPRIVATE\n]]]"), "draw", task=True, points=1),
    ]
    nbformat.write(new_notebook(cells=cells), course.assignments / "source/sums/sums.ipynb")


def configure(course, text):
    with (course.assignments / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(text)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def course(tmp_path):
    write_contents(one_page_course(tmp_path), "assignments/release/sums/sums")
    course = Course(tmp_path)
    (course.assignments / "source/sums").mkdir(parents=True)
    write_source(course)
    parts = {
        "header": [
            new_markdown_cell("Work alone.", id="title"),
            marked(new_code_cell("import math"), "imports", locked=True),
        ],
        "footer": [new_markdown_cell("The end.", id="end")],
    }
    for name, cells in parts.items():
        nbformat.write(new_notebook(cells=cells), course.assignments / f"source/{name}.ipynb")
    configure(course, SETTINGS)
    return course


def test_the_cells_are_those_that_nbgrader_alone_releases(course):
    run(*GENERATE, "--no-db", cwd=course.assignments)
    stock = nbformat.read(course.assignments / "release/sums/sums.ipynb", as_version=4)
    ours = prepared(course.source_notebook("sums")).notebook
    assert [(c.source, c.metadata) for c in ours.cells] == [
        (c.source, c.metadata) for c in stock.cells
    ]
    assert ours.cells[3].source == "def add(a, b):\n    ...  # à vous" and len(ours.cells) == 8


def test_every_way_gives_the_same_notebook_and_files(course):
    source, released = course.assignments / "source/sums", course.assignments / "release/sums"
    for name in ("terms.csv", "solutions.pdf"):
        (source / name).write_text(name)
    nbformat.write(new_notebook(cells=[new_markdown_cell("PRIVATE")]), source / "notes.ipynb")

    pages = published_pages(course)
    expected = files_in(released)
    assert set(expected) == {"sums.ipynb", "terms.csv"} and b"PRIVATE" not in expected["sums.ipynb"]
    assert [p.name for p in kit_files(course, pages) if p.parts[0] == "assignments"] == [
        "terms.csv"
    ]

    assert files_in(release(course, "sums").parent) == expected
    configure(course, GUARD_OF_0_1)
    assert "notes.ipynb, solutions.pdf" in run(*GENERATE, cwd=course.assignments)
    assert files_in(released) == expected

    model = Assignment.load(course.assignments, "sums")
    cells = json.loads(json.dumps(nbformat.read(released / "sums.ipynb", as_version=4).cells))
    assert [cell.released for cell in model.cells] == cells
    assert [cell.source for cell in model.cells if cell.role is Role.TEST] == [TEST]
    assert dict(model.released_files) == {"terms.csv": b"terms.csv"}
    assert dict(model.secret_files) == {"source/sums/solutions.pdf": b"solutions.pdf"}


def test_known_answers_go_between_the_courses_own_delimiters(course):
    (course.assignments / "answers").mkdir()
    (course.assignments / "answers/sums.toml").write_text('[add.right]\nswap = "return b + a"')
    assert [answer.source for answer in load_catalogue(course, "sums")] == [
        "def add(a, b):\n    return a + b  # PRIVATE\n",
        "def add(a, b):\n    return b + a\n",
    ]


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        (TEST.replace("SECRET", "SECRETE".lower()), "mistyped marker"),
        (TEST.replace("# FIN SECRET", ""), "DÉBUT SECRET without its FIN SECRET"),
        ("x = 1  # BEGIN HIDDEN TESTS\nassert x\nx = 2  # END HIDDEN TESTS", "mistyped marker"),
        ("# <answer>\n# </answer>", "is not an answer cell"),
        ("### AUTOTEST add(1, 2)", r"\(test_add\) uses ### AUTOTEST"),
    ],
)
def test_the_guards_follow_the_delimiters(course, test, reason):
    write_source(course, test)
    with pytest.raises(CourseError, match=reason):
        published_pages(course)


def test_a_page_with_the_courses_own_delimiters_is_refused(course):
    (course.root / "book/leak.md").write_text(f"# Leak\n{ANSWER}")
    write_contents(course.root, "book/leak")
    with pytest.raises(CourseError, match="holds an assignment's solutions"):
        published_pages(course)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import no_such_module", "could not be loaded.*no_such_module"),
        ("c.Oops = (", "could not be loaded.*SyntaxError"),
        ("c.ClearHiddenTests.begin_test_delimiter = 'X'", "which it would ignore"),
        ("c.ClearHiddenTests.begin_test_delimeter = 7", "begin_test_delimeter"),
        ("c.ClearHiddenTests.enabled = False", "leave the secrets in cell 5"),
        ("c.ClearSolutions.enabled = False", "leave the secrets in cell 4"),
        ("c.IncludeHeaderFooter.header = 'gone.ipynb'", "gone.ipynb is not a readable"),
        ("c.GenerateAssignment.preprocessors.append('no.Step')", "No module named 'no'"),
    ],
)
def test_faulty_settings_stop_the_release(course, line, reason):
    configure(course, line)
    for make in (lambda: release(course, "sums"), lambda: published_pages(course)):
        with pytest.raises(CourseError, match=reason):
            make()
    assert not (course.assignments / "release").exists()


def test_settings_that_fail_to_load_stop_nbgraders_own_command(course):
    shutil.copy(ROOT / "assignments/nbgrader_config.json", course.assignments)
    configure(course, "c.Oops = (")
    assert "could not be loaded" in run(*GENERATE, "--no-db", cwd=course.assignments, fails=True)
    assert not list(course.assignments.glob("release/*/*"))


def test_settings_in_jupyters_own_folder_count_too(course, tmp_path, monkeypatch):
    (tmp_path / "jupyter").mkdir()
    shutil.move(course.assignments / "nbgrader_config.py", tmp_path / "jupyter")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    configure(course, "c.ClearSolutions.text_stub = 'Here'")
    text = prepared(course.source_notebook("sums")).text
    assert "PRIVATE" not in text and "à vous" in text and "Votre réponse" not in text
