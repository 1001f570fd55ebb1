"""Store the outputs that nbval compares and that readers see before they run anything."""

import os
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_tools.chapters.parsing import opens_a_solution
from course_tools.files import write_whole
from course_tools.layout import Course
from course_tools.notebooks.execution import run_notebooks
from course_tools.notebooks.stills import still

FOLDING_TAGS = {"hide-input", "remove-input", "remove-cell"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def all_notebooks(course: Course) -> list[Path]:
    assignments = map(course.source_notebook, course.assignment_names())
    return [*sorted(course.root.glob("book/*.ipynb")), *assignments]


def store_outputs(paths: Sequence[Path]) -> None:
    """Run the notebooks on the default data and save them. One that fails is left as it was."""
    environment = {name: value for name, value in os.environ.items() if name != "COURSE_DATA"}
    run_notebooks(paths, environment, _store)


def _store(path: Path, notebook: NotebookNode) -> None:
    for key in ("widgets", "jupytext"):
        notebook.metadata.pop(key, None)
    notebook.metadata.kernelspec = KERNEL
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        # This metadata makes JupyterLab fold what the site folds.
        if cell.cell_type == "markdown" and opens_a_solution(cell.source):
            cell.metadata["jp-MarkdownHeadingCollapsed"] = True
        if FOLDING_TAGS.intersection(cell.metadata.get("tags", [])):
            cell.metadata.jupyter = {"source_hidden": True}
        if cell.cell_type == "code":
            cell.outputs = still(cell.outputs)
    write_whole(path.resolve(), nbformat.writes(notebook) + "\n")
