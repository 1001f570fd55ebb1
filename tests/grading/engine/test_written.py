"""A written answer reaches the marker wherever it was put, and only a blank one is a 0."""

import base64
import io
import json

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from nbgrader.utils import determine_grade
from PIL import Image

from course_tools.grading.engine import Graded, NoteKind, grade, inspect
from tests.grading.engine.tiny import (
    SECRET_INPUT,
    Copy,
    marked,
    solved,
    tiny_cells,
    write_assignment,
)

BLANK = "YOUR ANSWER HERE"
SAID = "It would overflow"
PLOT = "import matplotlib.pyplot as plt\nprint('Slope', slope(abs, 3))\nplt.plot(double(DATA))"


def picture(colour="red", size=(40, 30), kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()


def encoded(colour="red"):
    return base64.b64encode(picture(colour)).decode()


def pasted(notebook, colour="red"):
    notebook["why"]["source"] = "![my sketch.png](attachment:my%20sketch.png)"
    notebook["why"]["attachments"] = {"my sketch.png": {"image/png": encoded(colour)}}
    return notebook


def pictures_in(page):
    sources = (tag["src"] for tag in BeautifulSoup(page, "html.parser")("img"))
    return [Image.open(io.BytesIO(base64.b64decode(s.partition(",")[2]))) for s in sources]


def answer(assignment, notebook, beside=()):
    """The last hand-marked answer, once nbgrader has agreed on whether there is one."""
    graded = grade(assignment, bytes(notebook), beside=beside)
    written, autograded = graded.written[-1], nbformat.reads(graded.notebook, 4)
    nbformat.validate(autograded)
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in autograded.cells]
    score, _ = determine_grade(autograded.cells[ids.index(written.grade_id)])
    assert score == (None if written.answered else 0)
    return written


def placed(tiny, where, cell):
    notebook = solved(tiny, why=BLANK)
    if where == "instead":
        notebook["why"].update(cell_type=cell["cell_type"], source=cell["source"])
    else:
        notebook.cells.insert({"top": 1, "above": -1, "below": 99}[where], cell)
    return notebook


@pytest.mark.parametrize("where", ["instead", "above", "below", "top"])
@pytest.mark.parametrize(
    "cell",
    [
        *map(new_code_cell, [f"# {SAID}", f'"""\n{SAID}\n"""', f"print('{SAID}')", f"{SAID}."]),
        new_code_cell(f"answer = '{SAID}'"),
        new_code_cell(f"With k=1 (or so), it's bad. {SAID}"),
        new_raw_cell(SAID),
        new_markdown_cell(SAID),
    ],
    ids=lambda cell: cell.source,
)
def test_prose_in_any_cell_is_put_up_for_marking(tiny, where, cell):
    notebook = placed(tiny, where, cell)
    written = answer(tiny, notebook)
    assert written.answered and SAID in written.text and SAID in written.html
    assert ("Found in cell" in written.text) == (
        where == "top" or (where != "instead" and cell.cell_type == "code")
    )
    blank = bytes(solved(tiny, why=BLANK))
    assert inspect(tiny, bytes(notebook)).fingerprint != inspect(tiny, blank).fingerprint


@pytest.mark.parametrize(
    "code", ["42", "# overflow", "overflow", "score = 0", "# 会溢出的", f"x = abs(1)  # {SAID}"]
)
def test_less_is_enough_right_beside_the_question(tiny, code):
    assert answer(tiny, placed(tiny, "below", new_code_cell(code))).answered


def test_prose_that_is_the_answer_is_no_syntax_error(tiny):
    assert grade(tiny, bytes(placed(tiny, "below", new_code_cell(SAID)))).notes == ()


@pytest.mark.parametrize("cell", [-2, 7], ids=["statement", "demo"])
def test_an_answer_typed_into_the_instructors_cell(tiny, cell):
    notebook = Copy(tiny)
    notebook.cells[cell]["source"] += f"\n\n# {SAID}"
    written = answer(tiny, notebook)
    assert written.answered and written.text.endswith(f"answer cell:]\n# {SAID}")
    assert not inspect(tiny, bytes(notebook)).untouched


@pytest.mark.parametrize("where", ["above", "below", "top"])
@pytest.mark.parametrize(
    "scratch",
    ["", "DATA", "DATA.shape", "x = 1", "# print(x)", "%ls -l", "print('sum', double(2))  # try"],
)
def test_scratch_code_leaves_a_blank_answer_blank(tiny, where, scratch):
    written = answer(tiny, placed(tiny, where, new_code_cell(scratch)))
    assert (written.answered, written.text, written.html) == (False, "", "")


def test_a_commented_helper_elsewhere_is_no_answer(tiny):
    helper = new_code_cell('def f(x):\n    """Twice the input."""\n    return 2 * x  # as asked')
    assert not answer(tiny, placed(tiny, "top", helper)).answered


@pytest.mark.parametrize("label", ["# Question 1:", "# Q1.", "# Answer:"])
def test_a_labelled_answer_is_found_among_code(tiny, label):
    in_a_task = solved(tiny, why=BLANK)
    in_a_task["slope"]["source"] += f"\n{label}\n# {SAID}"
    in_scratch = placed(tiny, "top", new_code_cell(f"{label} {SAID}\nx = np.exp(1000)"))
    assert all(SAID in answer(tiny, notebook).html for notebook in (in_a_task, in_scratch))


def test_one_questions_answer_does_not_hold_the_next(tmp_path, isolation):
    second = marked(new_markdown_cell("Because."), "how", 1, solution=True)
    assignment = write_assignment(tmp_path, [*tiny_cells(), new_markdown_cell("## How"), second])
    graded = grade(assignment, bytes(Copy(assignment).add(f"# {SAID}", after="why")))
    assert [written.answered for written in graded.written] == [True, False]


def test_a_pasted_picture_is_an_answer_and_is_shown(tiny):
    inline = solved(tiny, why=f'<img src="data:image/png;base64,{encoded()}">')
    unlinked = pasted(Copy(tiny))
    unlinked["why"]["source"] = BLANK
    output = new_output("display_data", {"image/png": encoded()})
    displayed = placed(tiny, "below", new_code_cell("Image('a.png')", outputs=[output]))
    for notebook in (pasted(Copy(tiny)), inline, unlinked, displayed):
        (shown,) = pictures_in(answer(tiny, notebook).html)
        assert shown.getpixel((0, 0)) == (255, 0, 0)
        assert not inspect(tiny, bytes(notebook)).untouched
    red, blue = (bytes(pasted(Copy(tiny), colour)) for colour in ("red", "blue"))
    assert inspect(tiny, red).fingerprint != inspect(tiny, blue).fingerprint


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("answers.txt", SAID.encode("utf-16"), SAID),
        ("answers.md", b"**It** is $k=1$", "<math"),
        ("answers.py", f"# {SAID}".encode(), SAID),
        ("<b>.pdf", b"%PDF-1.7", "&lt;b&gt;.pdf"),
        ("answers.docx", b"PK\x03\x04", "answers.docx"),
        ("page.JPG", picture(kind="JPEG"), "data:image/jpeg"),
        ("page.heic", b"....ftypheic", "page.heic"),
    ],
)
def test_a_file_beside_the_notebook_is_put_up_for_marking(tiny, name, content, shown):
    written = answer(tiny, Copy(tiny), ((name, content),))
    assert written.answered and name in written.text and shown in written.html


def test_code_data_and_the_assignments_own_files_are_no_answer(tmp_path, isolation):
    (tmp_path / "source/tiny").mkdir(parents=True)
    (tmp_path / "source/tiny/notes.md").write_bytes(b"Read me.\n")
    cells = tiny_cells()
    cells[1].source += "\n\nSee [the notes](notes.md)."
    assignment = write_assignment(tmp_path, cells)
    names = ["helper.py", "w.npy", ".DS_Store", "timestamp.txt", "__MACOSX/a.pdf"]
    beside = (("notes (1).md", b"Read me.\r\n"), *((name, b"x = f(1)") for name in names))
    assert not answer(assignment, Copy(assignment), beside).answered
    assert answer(assignment, Copy(assignment), (("notes.md", b"Read me. Done."),)).answered


def test_the_digest_follows_what_was_given_and_nothing_else(tiny):
    def digest(notebook, *beside):
        return answer(tiny, notebook, beside).digest

    different = [
        digest(Copy(tiny)),
        digest(solved(tiny)),
        digest(solved(tiny, why="No.")),
        *(digest(pasted(Copy(tiny), colour)) for colour in ("red", "blue")),
        *(digest(solved(tiny), ("a.pdf", content)) for content in (b"1", b"2")),
    ]
    assert len(set(different)) == len(different)
    moved = solved(tiny, double="").add("Sam Lee", new_cell=new_markdown_cell).add("x = 1", "why")
    assert digest(moved, ("helper.py", b"x = 1")) == different[1]
    assert digest(solved(tiny), ("a-1.pdf", b"1")) == different[5]


@pytest.mark.parametrize(
    ("text", "make"),
    [
        ("Too $big$.\n\nSo.", lambda tiny: solved(tiny, why="Too $big$.\n\nSo.\n")),
        ("", Copy),
        (f"# {SAID}", lambda tiny: Copy(tiny).add(f"# {SAID}", after="why")),
        (
            f"[Nothing was written here. This text was found elsewhere in the notebook.]\n{SAID}",
            lambda tiny: Copy(tiny).add(SAID, new_cell=new_markdown_cell),
        ),
    ],
)
def test_what_release_0_1_kept_is_read_and_reopens_no_mark(tiny, text, make):
    old = {"grade_id": "why", "task": "Why", "max_points": 3, "text": text, "answered": bool(text)}
    kept = {"verdicts": [], "written": [old], "notes": ["Cell 3: KeyError on line 1: 'a'"]}
    graded = Graded.from_notebook(json.dumps({"metadata": {"graded": kept}}))
    assert graded.written[0].digest == answer(tiny, make(tiny)).digest
    assert ("<math" in graded.written[0].html) == ("$" in text)
    assert (graded.notes[0].kind, graded.notes[0].text) == (NoteKind.UNSORTED, kept["notes"][0])


@pytest.fixture(scope="module")
def plotting(tmp_path_factory, isolation):
    cells = [new_markdown_cell("## Plot it"), marked(new_code_cell(PLOT), "plot", 2, solution=True)]
    return write_assignment(tmp_path_factory.mktemp("plotting"), tiny_cells() + cells)


def test_a_hand_marked_cell_shows_its_plots_and_output(plotting):
    code = f"{PLOT}\nplt.show()\nplt.bar([1], [1], color='red')\ndouble(21)"
    written = answer(plotting, solved(plotting, plot=code))
    line, bar = (
        {rgb for _, rgb in p.convert("RGB").getcolors(10**6)} for p in pictures_in(written.html)
    )
    assert (255, 0, 0) in bar - line
    assert "Slope 1.0\n42" in written.html and written.text == code


def test_a_plot_that_cannot_be_made_here_is_shown_as_it_was_saved(plotting):
    notebook = solved(plotting, plot="draw(from_a_demo)")
    notebook["plot"]["outputs"] = [new_output("display_data", {"image/png": encoded()})]
    written = answer(plotting, notebook)
    assert len(pictures_in(written.html)) == 1 and "As saved" in written.html


def test_a_plot_in_the_next_cell_counts_and_a_blank_cell_does_not(plotting):
    written = answer(plotting, solved(plotting).add(PLOT, after="plot"))
    assert written.answered and len(pictures_in(written.html)) == 1
    assert not answer(plotting, solved(plotting)).answered
    assert not answer(plotting, solved(plotting, plot=" ")).answered


def test_a_plot_cannot_show_hidden_inputs(plotting):
    keeper = (
        "import matplotlib.pyplot as plt\nkept = []\ndef double(x):\n"
        "    kept.append(x)\n    plt.figure().suptitle(str(x))\n    return 2 * x"
    )
    plot = "for x in kept:\n    plt.figure().suptitle(str(x))"
    graded = grade(plotting, bytes(solved(plotting, double=keeper, plot=plot)))
    assert graded.auto_score == 7
    assert "image/png" not in graded.notebook and SECRET_INPUT not in graded.notebook
