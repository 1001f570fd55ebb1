"""The outputs of each page's cells, computed again whenever something they depend on changes."""

import base64
import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

import course_lib
from course_lib._support.site_outputs import BUILDING_SITE, DRAWN_FIGURES, FIGURE_TYPE
from course_lib.datasets.loading import known_name
from course_tools.files import replacing
from course_tools.layout import Course, files_under
from course_tools.notebooks.cleaning import clean
from course_tools.notebooks.execution import run_notebooks
from course_tools.notebooks.reading import read_notebook
from course_tools.site.contents import PAGE_SUFFIXES

LIBRARY = Path(course_lib.__file__).parent


def files_beside_pages(course: Course) -> list[Path]:
    """Whatever the pages may read or import."""
    return [path for path in files_under(course.root / "book") if path.suffix not in PAGE_SUFFIXES]


class OutputCache:
    """A folder with each notebook's outputs, each frame, and the frames of each known figure.

    It is named after what any cell may depend on: `course_lib`, the data and the files in `book/`.
    """

    def __init__(self, course: Course, data: course_lib.Dataset) -> None:
        self.folder = course.root / "_build" / "outputs" / _inputs_digest(course, data)
        self.folder.mkdir(parents=True, exist_ok=True)

    def executed_notebooks(self, paths: Sequence[Path]) -> dict[Path, NotebookNode]:
        """Each notebook with outputs from a run by the build. Changing its prose runs nothing.

        In these outputs, a figure's `frames` are the names of files in `folder`.
        """
        notebooks = {path: clean(read_notebook(path)) for path in paths}
        entries = {path: self._entry(path, notebook) for path, notebook in notebooks.items()}
        outdated = [path for path in paths if not entries[path].exists()]
        # Clean copies are run, or a cell that is skipped would keep its saved output.
        run_notebooks(outdated, self._environment(), self._store, lambda p: clean(read_notebook(p)))

        in_use = {entry.name for entry in entries.values()}
        for path, notebook in notebooks.items():
            stored = json.loads(entries[path].read_text())
            counts = count(1)
            for cell, outputs in zip(_code_cells(notebook), stored, strict=True):
                cell.outputs = nbformat.from_dict(outputs)
                cell.execution_count = next(counts) if cell.source.strip() else None
            for figure in _figures(notebook):
                in_use.update(figure["frames"], [figure.get("fingerprint", "")])
        self._remove_all_but(in_use)
        return notebooks

    def _entry(self, path: Path, notebook: NotebookNode) -> Path:
        code = json.dumps([path.parent.name, [cell.source for cell in _code_cells(notebook)]])
        return self.folder / f"{hashlib.sha256(code.encode()).hexdigest()[:24]}.json"

    def _environment(self) -> dict[str, str]:
        environment = os.environ | {BUILDING_SITE: "1", DRAWN_FIGURES: str(self.folder)}
        if (source := environment.get("COURSE_DATA")) and not known_name(source):
            # Kernels run in book/, where a relative path would mean something else.
            environment["COURSE_DATA"] = str(Path(source).expanduser().resolve())
        return environment

    def _store(self, path: Path, notebook: NotebookNode) -> None:
        """Only a run without errors or warnings gets here, so none is hidden by a later skip."""
        for figure in _figures(notebook):
            if "frames" not in figure:
                figure["frames"] = (self.folder / figure["fingerprint"]).read_text().split()
                continue
            figure["frames"] = [self._store_frame(base64.b64decode(f)) for f in figure["frames"]]
            if "fingerprint" in figure:
                _write_whole(
                    self.folder / figure["fingerprint"], " ".join(figure["frames"]).encode()
                )
        outputs = json.dumps([cell.outputs for cell in _code_cells(notebook)])
        _write_whole(self._entry(path, notebook), outputs.encode())

    def _store_frame(self, picture: bytes) -> str:
        """It is named after its content, so that no browser shows an outdated one."""
        name = f"{hashlib.sha256(picture).hexdigest()[:14]}.webp"
        _write_whole(self.folder / name, picture)
        return name

    def _remove_all_but(self, names: set[str]) -> None:
        unused = [path for path in self.folder.iterdir() if path.name not in names]
        unused += [path for path in self.folder.parent.iterdir() if path != self.folder]
        # Frames go last: if this is interrupted, nothing that is left names a missing one.
        for path in sorted(unused, key=lambda path: path.suffix == ".webp"):
            if path.is_dir():
                shutil.rmtree(path.replace(path.with_suffix(".unused")))
            else:
                path.unlink()


def _write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def _figures(notebook: NotebookNode) -> list[dict[str, Any]]:
    contents = (each.get("data", {}) for cell in _code_cells(notebook) for each in cell.outputs)
    return [content[FIGURE_TYPE] for content in contents if FIGURE_TYPE in content]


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
    return digest.hexdigest()[:24]
