"""A file beside a source notebook is handed out only if the released notebook asks for it."""

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_tools.assignments.mentions import named
from course_tools.assignments.release import prepared
from course_tools.errors import CourseError

FILES = {
    "notes": "",
    "notes.pdf": "",
    "lecture notes.pdf": "",
    "data/2020.csv": "",
    "data/2021.csv": "",
    "data/labels.txt": "",
    "helpers.py": "import deep\nTABLE = 'table.txt'",
    "deep.py": "# The answers are in notes.pdf.",
    "table.txt": "",
    "reference.py": "",
    "tools/__init__.py": "",
    "tools/plot.py": "from . import colours",
    "tools/colours.py": "",
    "tools/marking.py": "",
}
HIDDEN = "import reference\nopen('data/labels.txt')"
YEARS = {"data/2020.csv", "data/2021.csv"}
HELPERS = {"helpers.py", "deep.py", "table.txt"}


def write(folder, shown, **metadata):
    source = folder / "source/a/a.ipynb"
    for name, text in FILES.items():
        (source.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (source.parent / name).write_text(text)
    flags = {"grade": True, "solution": False, "locked": True, "schema_version": 3, "points": 1}
    test = new_code_cell(f"### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS")
    test.metadata.nbgrader = flags | {"grade_id": "test"}
    nbformat.write(new_notebook(cells=[new_code_cell(shown), test], metadata=metadata), source)
    return source


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("# Take notes on the data, with helpers and tools for reference.", set()),
        ("# ../book/notes.pdf, old-notes.pdf, notes.pdf.bak", set()),
        ("from course_lib import reference; save(f'{name}.pdf')", set()),
        ("MODE = 'data'; print('tools')", set()),
        ("# Read notes.pdf.", {"notes.pdf"}),
        ("# [Notes](./lecture%20notes.pdf)", {"lecture notes.pdf"}),
        ("open('notes')", {"notes"}),
        ("Path('data') / '2020.csv'", {"data/2020.csv"}),
        ("D = 'data'\nos.path.join(D, '2020.csv')", {"data/2020.csv"}),
        ("load('./data/')", YEARS),
        ("glob('data/*')", YEARS),
        ("open(f'data/{year}.csv')", YEARS),
        ("import numpy as np, helpers as h", HELPERS),
        ("%run helpers.py", HELPERS),
        (
            "from tools import (\n  plot,  # lines\n)",
            {"tools/__init__.py", "tools/plot.py", "tools/colours.py"},
        ),
    ],
)
def test_what_counts_as_a_mention(tmp_path, shown, expected):
    release = prepared(write(tmp_path, shown))
    assert set(release.files) == expected
    assert set(release.kept_back) == set(FILES) - expected


@pytest.mark.parametrize("hidden", ["open(f'data/20{n}.csv')", "Path('data').glob('data/2*')"])
def test_what_a_hidden_test_reaches_by_a_pattern_stays_behind(tmp_path, hidden, monkeypatch):
    monkeypatch.setitem(globals(), "HIDDEN", hidden)
    assert set(prepared(write(tmp_path, "load('data')")).files) == {"data/labels.txt"}


def test_a_folders_name_in_prose_hands_out_nothing(tmp_path):
    source = write(tmp_path, "")
    notebook = nbformat.read(source, 4)
    notebook.cells[0] = nbformat.v4.new_markdown_cell('Describe the "data" in path("data").')
    nbformat.write(notebook, source)
    assert not prepared(source).files


def test_files_may_be_declared(tmp_path):
    release = prepared(write(tmp_path, "", hand_out=["data/*.csv", "notes", "helpers.py"]))
    assert set(release.files) == YEARS | HELPERS | {"notes"}


@pytest.mark.parametrize(("declared", "reason"), [(["nots"], "no such file"), ("notes", "a list")])
def test_a_faulty_declaration_is_refused(tmp_path, declared, reason):
    with pytest.raises(CourseError, match=reason):
        prepared(write(tmp_path, "", hand_out=declared))


def test_what_nbgrader_ignores_stays_behind(tmp_path):
    source = write(tmp_path, "load('data'); open('notes.pdf')")
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.ignore = ['data']")
    assert set(prepared(source).files) == {"notes.pdf"}


def test_a_second_notebook_goes_out_without_its_outputs(tmp_path):
    source = write(tmp_path, "# Begin with tour.ipynb")
    cell = new_code_cell("look()", outputs=[new_output("stream", text="PRIVATE")])
    nbformat.write(new_notebook(cells=[cell]), source.with_name("tour.ipynb"))
    tour = prepared(source).files["tour.ipynb"]
    assert b"look()" in tour and b"PRIVATE" not in tour


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(st.from_regex(r"[abé][ab_+-]{0,2}\.[ab]{1,2}", fullmatch=True), st.booleans()),
    st.sampled_from(["See {}.", "open('{}')", "[a link]({})", "`{}`", "./{}, then"]),
)
def test_of_names_that_overlap_just_the_mentioned_are_found(mentioned, form):
    expected = {name for name in mentioned if mentioned[name]}
    assert named("\n".join(map(form.format, sorted(expected))), list(mentioned)) == expected
