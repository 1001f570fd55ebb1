"""Packs a made-up class as Canvas would, with the mishaps of a real one."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_tools.assignments.release import student_version
from course_tools.files import replacing
from course_tools.grading.record.student import MADE_UP
from course_tools.grading.rehearsal.answers import answered_notebooks
from course_tools.layout import Course

FIRST_ID = 9_900_000_000
LATE_EVERY = 9
MISHAP_EVERY = 3
QUIET_AFTER_MISHAPS = 10  # turns, so that a large class is not mostly mishaps


def write_sample(course: Course, name: str, out: Path, students: int) -> None:
    notebooks = answered_notebooks(course, name)
    blank = _saved(student_version(course, name))
    own, second = f"{name}.ipynb", f"{name}-1.ipynb"
    mishaps: list[Callable[[NotebookNode], dict[str, bytes]]] = [
        lambda work: {f"{name} (1).ipynb": _saved(work), own: blank},
        lambda work: {own: _saved(work)[:2000]},
        lambda work: {own: _saved(_without_metadata(work))},
        lambda work: {own: blank},
        lambda work: {own: b"\xef\xbb\xbf" + _saved(work).replace(b"\n", b"\r\n")},
        lambda work: {f"{name}.pdf": b"%PDF-1.7\n%%EOF\n"},
        lambda work: {own: _saved(_with_cell(work, "%matplotlib inline\n%pip install numpy"))},
        lambda work: {own: _saved(work), second: _saved(_with_cell(next(notebooks), "draft = 2"))},
        lambda work: {own: _saved(_with_cell(work, "print('debugging ' * 100_000)"))},
        lambda work: {own: _saved(_with_cell(work, "import a_package_that_is_not_installed"))},
    ]
    with replacing(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(1, students + 1):
            work = next(notebooks)
            turn = (number // MISHAP_EVERY - 1) % (len(mishaps) + QUIET_AFTER_MISHAPS)
            has_mishap = number % MISHAP_EVERY == 0 and turn < len(mishaps)
            files = mishaps[turn](work) if has_mishap else {own: _saved(work)}
            late = "LATE_" if number % LATE_EVERY == LATE_EVERY - 1 else ""
            student = f"{MADE_UP}{number:03}_{late}{FIRST_ID + number}"
            for index, (file_name, data) in enumerate(files.items()):
                archive.writestr(f"{student}_{10 * number + index}_{file_name}", data)


def _saved(notebook: NotebookNode) -> bytes:
    return json.dumps(notebook, indent=1).encode()


def _without_metadata(notebook: NotebookNode) -> NotebookNode:
    for cell in notebook.cells:
        cell.metadata = {}
    return notebook


def _with_cell(notebook: NotebookNode, source: str) -> NotebookNode:
    notebook.cells.insert(1, nbformat.v4.new_code_cell(source, id="added"))
    return notebook
