"""Take out of a notebook what its author does not see, and so cannot have meant to publish."""

from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode

# Editors add much else: widgets' pictures, the author's name, links to the original on a drive.
NOTEBOOK_KEYS = {"kernelspec", "language_info", "title", "authors", "mystnb", "rise", "grading"}
CELL_KEYS = {
    *("tags", "name", "format", "raw_mimetype", "deletable", "editable", "slideshow"),
    *("jupyter", "jp-MarkdownHeadingCollapsed", "mystnb", "nbgrader"),
}


def clean(notebook: NotebookNode) -> NotebookNode:
    """Drop, in place, its outputs, unknown metadata and attachments that no text shows."""
    notebook.metadata = _only(notebook.metadata, NOTEBOOK_KEYS)
    for cell in notebook.cells:
        cell.metadata = _only(cell.metadata, CELL_KEYS)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        attached, text = cell.pop("attachments", {}), unquote(cell.source)
        if shown := {name for name in attached if f"attachment:{unquote(name)}" in text}:
            cell.attachments = _only(attached, shown)
    return notebook


def _only(entries: dict[str, Any], keys: set[str]) -> NotebookNode:
    return NotebookNode({key: value for key, value in entries.items() if key in keys})
