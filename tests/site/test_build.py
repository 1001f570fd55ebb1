"""The build, on courses of a page or two."""

import re
import shutil
import signal
import subprocess
import urllib.request
import zipfile

import pytest
from PIL import Image

from tests.support import (
    COURSE,
    ROOT,
    SCRIPTS,
    one_page_course,
    own_library,
    run,
    write_contents,
    write_page,
)

FAILS_IN_ONE_FRAME = """
from course_lib.figures import explore, figure

def draw(k):
    fig, ax = figure()
    ax.plot([1 / (k - 3)])
    return fig

explore(draw, k=range(5))
"""


def home_page(course):
    return (course / "_build/html/book/index.html").read_text()


def with_assignment(course):
    shutil.copytree(ROOT / "assignments/source/knn", course / "assignments/source/knn")
    for chapter in ROOT.glob("book/*"):
        if chapter.is_file():
            (course / "book" / chapter.name).touch()
    return course


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (FAILS_IN_ONE_FRAME, "the frame for {'k': 3}"),
        ("import numpy; numpy.log(0.0)", "divide by zero"),
        ("md:[gone](no-such-page.ipynb)", "no-such-page"),
        ("md:[gone](#No-such-heading)", "no-such-heading"),
        ("md:#### Too deep", "Non-consecutive header"),
    ],
    ids=["frame", "warning", "link", "anchor", "heading"],
)
def test_a_fault_fails_the_stock_build_every_time(tmp_path, source, reason):
    course = one_page_course(tmp_path, source)
    for _ in range(2):
        output = run(SCRIPTS / "jupyter-book", "build", ".", cwd=course, fails=True)
        assert reason in output and "jupyter_book/cli" not in output


def test_pages_follow_the_library_and_prose_edits_run_nothing(tmp_path):
    code = "import course_lib; print('answer', getattr(course_lib, 'ANSWER', 'unset'))"
    course = one_page_course(tmp_path / "course", code)
    library, environment = own_library(tmp_path)
    assert "Ran index.ipynb" in run(*COURSE, "build", cwd=course, **environment)
    assert "answer unset" in home_page(course)

    one_page_course(course, code, "md:New prose.")
    assert "Ran index.ipynb" not in run(*COURSE, "build", cwd=course, **environment)
    assert "New prose." in home_page(course)

    with (library / "__init__.py").open("a") as file:
        file.write("ANSWER = 42\n")
    run(SCRIPTS / "jupyter-book", "build", ".", cwd=course, **environment)
    assert "answer 42" in home_page(course)


def test_a_page_runs_again_when_a_file_beside_it_moves(tmp_path):
    course = one_page_course(tmp_path, "import glob; print(*glob.glob('*/1.txt'))")
    (course / "book/cats").mkdir()
    (course / "book/cats/1.txt").touch()
    run(*COURSE, "build", cwd=course)
    (course / "book/cats").rename(course / "book/dogs")
    run(*COURSE, "build", cwd=course)
    assert "dogs/1.txt" in home_page(course)


def test_figures_and_printed_text_keep_their_order(tmp_path):
    code = "from course_lib.figures import *\nprint(11 * 11)\nshow(figure()[0])\nprint(12 * 12)"
    run(*COURSE, "build", cwd=one_page_course(tmp_path, code))
    assert re.search("</span>121.*<figure.*</span>144", home_page(tmp_path), re.S)


def test_what_leaves_the_contents_leaves_the_site_and_the_kit(tmp_path):
    prose = "md:See [extra](extra.ipynb) and [the assignment](../assignments/knn.ipynb)."
    course = with_assignment(one_page_course(tmp_path, prose))
    write_page(course / "book/extra.ipynb", "md:Zebrafish. ![a](extra.png) [b](extra.csv)")
    Image.new("L", (2, 2)).save(course / "book/extra.png")
    (course / "book/extra.csv").write_text("1,2")

    def published():
        run(*COURSE, "build", cwd=course)
        site = course / "_build/html"
        files = [path.name for path in site.rglob("*") if path.is_file()]
        files += zipfile.ZipFile(site / "student-kit.zip").namelist()
        found = sorted(name for name in files if re.search(r"^(.*/)?(extra|knn)\.(?!py)", name))
        return found, "zebrafish" in (site / "searchindex.js").read_text()

    write_contents(course, "book/extra", "assignments/release/knn/knn")
    files, searchable = published()
    assert len(files) == 8 and searchable  # page, source and kit for each; picture; download
    assert published() == (files, searchable)
    write_contents(course)
    assert published() == ([], False)
    assert "See extra and the assignment." in home_page(course)


@pytest.mark.parametrize(
    ("entry", "prose", "reason"),
    [
        ("assignments/source/knn/knn", "", "List the students' version"),
        ("book/../assignments/submitted/s1/knn/knn", "", "List the students' version"),
        ("book/copy", "", "holds an assignment's solutions"),
        (None, "[data](../assignments/held_out.npz)", "private"),
        (None, "![a picture](../assignments/held_out.npz)", "private"),
        (None, "```{literalinclude} ../assignments/source/knn/knn.ipynb\n```", "private"),
        ("book/missing", "", "there is no book/missing.ipynb"),
    ],
)
def test_contents_that_would_leak_or_break_are_refused(tmp_path, entry, prose, reason):
    course = with_assignment(one_page_course(tmp_path, f"md:{prose}"))
    shutil.copy(ROOT / "assignments/source/knn/knn.ipynb", course / "book/copy.ipynb")
    shutil.copy(ROOT / "assignments/held_out.npz", course / "assignments")
    write_contents(course, *filter(None, [entry]))
    output = run(*COURSE, "build", cwd=course, fails=True)
    assert reason in output and "Traceback" not in output
    assert not [path for path in course.glob("_build/html/**/*") if path.is_file()]


def test_commands_outside_a_course_or_on_unknown_data_say_so(tmp_path):
    assert "course init" in run(*COURSE, "build", cwd=tmp_path, fails=True)
    output = run(*COURSE, "build", "--data", "nowhere", cwd=one_page_course(tmp_path), fails=True)
    assert "nowhere" in output and "Traceback" not in output


def test_serve_builds_and_then_serves_on_loopback(tmp_path):
    course = one_page_course(tmp_path, "print(6 * 7)")
    command = [*COURSE, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Serving"))
            address = re.search(r"http://127\.0\.0\.1:\d+/", line)[0]
            assert b"<span></span>42" in urllib.request.urlopen(address + "book/index.html").read()
        finally:
            server.send_signal(signal.SIGTERM)
