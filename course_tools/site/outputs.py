"""The outputs of each page's cells, computed again whenever something they depend on changes."""

import hashlib
import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import course_lib
from course_lib.datasets.loading import known_name
from course_lib.figures.display import BUILDING_SITE
from course_tools.layout import Course, files_under
from course_tools.notebooks.cleaning import clean
from course_tools.notebooks.execution import run_notebooks
from course_tools.notebooks.reading import read_notebook
from course_tools.site.contents import PAGE_SUFFIXES

LIBRARY = Path(course_lib.__file__).parent


def files_beside_pages(course: Course) -> list[Path]:
    """Whatever the pages may read or import."""
    return [path for path in files_under(course.root / "book") if path.suffix not in PAGE_SUFFIXES]


def executed_notebooks(
    course: Course, paths: Sequence[Path], data: course_lib.Dataset
) -> dict[Path, NotebookNode]:
    """Each notebook with outputs from a run by the build. Changing its prose runs nothing."""
    cache = course.root / "_build" / "outputs"
    cache.mkdir(parents=True, exist_ok=True)
    inputs = _inputs_digest(course, data)
    notebooks = {path: clean(read_notebook(path)) for path in paths}
    entries = {}
    for path, notebook in notebooks.items():
        code = json.dumps([inputs, [cell.source for cell in _code_cells(notebook)]])
        entries[path] = cache / f"{hashlib.sha256(code.encode()).hexdigest()[:24]}.json"
    for unused in set(cache.iterdir()) - set(entries.values()):
        unused.unlink()

    def keep(path: Path, notebook: NotebookNode) -> None:
        partial = entries[path].with_suffix(".partial")
        partial.write_text(json.dumps([cell.outputs for cell in _code_cells(notebook)]))
        partial.replace(entries[path])

    environment = os.environ | {BUILDING_SITE: "1"}
    if (source := environment.get("COURSE_DATA")) and not known_name(source):
        # Kernels run in book/.
        environment["COURSE_DATA"] = str(Path(source).expanduser().resolve())
    run_notebooks([path for path in paths if not entries[path].exists()], environment, keep)

    for path, notebook in notebooks.items():
        stored = json.loads(entries[path].read_text())
        counts = count(1)
        for cell, outputs in zip(_code_cells(notebook), stored, strict=True):
            cell.outputs = nbformat.from_dict(outputs)
            cell.execution_count = next(counts) if cell.source.strip() else None
    return notebooks


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _inputs_digest(course: Course, data: course_lib.Dataset) -> str:
    digest = hashlib.sha256()
    for folder, paths in (LIBRARY, files_under(LIBRARY)), (course.root, files_beside_pages(course)):
        for path in paths:
            digest.update(bytes(path.relative_to(folder)) + path.read_bytes())
    for array in (data.X_train, data.y_train, data.X_test, data.y_test):
        digest.update(repr(array.shape).encode() + array.tobytes())
    digest.update(
        repr([data.name, data.class_names, version("numpy"), version("matplotlib")]).encode()
    )
    return digest.hexdigest()
