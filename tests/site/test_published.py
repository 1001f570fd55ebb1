"""The site and the kit hold what the build made, and nothing that was merely saved or left over."""

import base64
import io
import shutil
import zipfile

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

from course_tools.assignments.release import release
from course_tools.layout import Course
from tests.support import COURSE, ROOT, SLIDER, one_page_course, run, write_contents

CLASSES = "import course_lib\nprint(course_lib.load().class_names)"


def published(course):
    site = course / "_build/html"
    files = {p.relative_to(site).as_posix(): p.read_bytes() for p in site.rglob("*") if p.is_file()}
    with zipfile.ZipFile(site / "student-kit.zip") as kit:
        return files | {f"kit/{name}": kit.read(name) for name in kit.namelist()}


def holding(word, files):
    return sorted(name for name, content in files.items() if word in content.lower())


def outputs_in(text):
    return [output for cell in nbformat.reads(text, 4).cells for output in cell.get("outputs", [])]


def test_nothing_that_was_saved_in_a_chapter_is_published(tmp_path):
    page = one_page_course(tmp_path, CLASSES, SLIDER) / "book/index.ipynb"
    notebook = nbformat.read(page, as_version=4)
    state = {"state": {"zebrafish": {}}, "version_major": 2, "version_minor": 0}
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": state}
    notebook.cells[0].attachments = {"pasted.png": {"image/png": "zebrafish"}}
    notebook.cells[1].metadata.executionInfo = {"user": "zebrafish"}
    notebook.cells[1].outputs = [new_output("stream", text="zebrafish")]
    notebook.cells[2].outputs = [new_output("display_data", {"image/png": "zebrafish"})]
    for source, tags in (("print(2)", ["skip-execution"]), ("", [])):  # neither is run
        outputs = [new_output("stream", text="zebrafish")]
        notebook.cells.append(new_code_cell(source, metadata={"tags": tags}, outputs=outputs))
    nbformat.write(notebook, page)
    saved = page.read_bytes()

    run(*COURSE, "build", cwd=tmp_path)
    files = published(tmp_path)
    assert holding(b"zebrafish", files) == [] and page.read_bytes() == saved
    assert files["_sources/book/index.ipynb"] == files["kit/book/index.ipynb"]
    names, figure, caption = outputs_in(files["kit/book/index.ipynb"].decode())
    assert "sneaker" in names.text.lower() and caption.data == {"text/markdown": "Powers grow."}
    assert set(figure.data) == {"text/plain", "image/png"}
    assert Image.open(io.BytesIO(base64.b64decode(figure.data["image/png"]))).width > 500
    assert files["book/index.html"].count(b"Powers grow.") == 2  # the code, and the caption


def test_other_images_stay_out_of_the_kit_and_leave_with_the_next_build(tmp_path):
    course = one_page_course(tmp_path / "course", CLASSES)
    rng = np.random.default_rng(0)
    for name in ("zebrafish", "guppy"):
        (tmp_path / "fish" / name).mkdir(parents=True)
        for number, picture in enumerate(rng.integers(256, size=(20, 8, 8), dtype=np.uint8)):
            Image.fromarray(picture).save(tmp_path / "fish" / name / f"{number}.png")
    run(*COURSE, "build", "--data", tmp_path / "fish", cwd=course)
    files = published(course)
    assert holding(b"zebrafish", files) == ["book/index.html", "searchindex.js"]
    assert outputs_in(files["kit/book/index.ipynb"].decode()) == []

    for name in ("_static/zebrafish.txt", "old.html", "CNAME", ".nojekyll"):
        (course / "_build/html" / name).write_text("zebrafish")
    run(*COURSE, "build", cwd=course)
    assert holding(b"zebrafish", published(course)) == [".nojekyll", "CNAME"]


def test_an_assignment_is_published_as_it_is_released(tmp_path):
    source = tmp_path / "assignments/source/knn"
    shutil.copytree(ROOT / "assignments/source/knn", source)
    write_contents(one_page_course(tmp_path), "assignments/release/knn/knn")
    for chapter in filter(lambda path: path.is_file(), ROOT.glob("book/*")):
        (tmp_path / "book" / chapter.name).touch()
    notebook = nbformat.read(source / "knn.ipynb", as_version=4)
    notebook.cells[0].source += "\n\n![A diagram](diagram.png) [The table](table.csv)"
    nbformat.write(notebook, source / "knn.ipynb")
    Image.new("L", (2, 2)).save(source / "diagram.png")
    (source / "table.csv").write_text("guppy")
    (source / "solutions.pdf").write_text("zebrafish")

    assert "Not handed out with knn: solutions.pdf." in run(*COURSE, "build", cwd=tmp_path)
    files = published(tmp_path)
    assert holding(b"zebrafish", files) == [] and len(holding(b"guppy", files)) == 2
    assert {"_images/diagram.png", "kit/assignments/diagram.png"} <= set(files)
    released = release(Course(tmp_path), "knn").read_bytes()
    assert files["kit/assignments/knn.ipynb"] == released
    assert files["_sources/assignments/release/knn/knn.ipynb"] == released
