"""A page's notebook as readers take it away, in the kit or by the page's download button."""

import copy
from collections.abc import Sequence

import nbformat
from nbformat import NotebookNode

from course_tools.layout import Course
from course_tools.notebooks.cleaning import clean
from course_tools.notebooks.stills import still
from course_tools.site import links
from course_tools.site.contents import Page


def download_text(
    notebook: NotebookNode, page: Page, pages: Sequence[Page], course: Course, with_outputs: bool
) -> str:
    """`notebook` has outputs from the build's own run, and never those that were saved in it."""
    if page.release:
        return page.release.text
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = links.for_kit(cell.source, page, pages, course)
        elif cell.cell_type == "code":
            cell.outputs = still(cell.outputs)
    return nbformat.writes(notebook if with_outputs else clean(notebook))
