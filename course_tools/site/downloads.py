"""A page as readers take it away, in the kit or by the page's download button."""

import nbformat
from nbformat import NotebookNode

from course_tools.chapters.markdown import parse_prose
from course_tools.notebooks.cleaning import clean
from course_tools.notebooks.stills import still
from course_tools.site.links import Links
from course_tools.site.pages import ParsedPage


def download_text(parsed: ParsedPage, links: Links, with_outputs: bool) -> str:
    """Its outputs are from the build's own run, and never those that were saved in it."""
    page = parsed.page
    if page.release:
        return page.release.text

    def relinked(markdown: str) -> str:
        return links.for_kit(parse_prose(markdown), page)

    if parsed.notebook is None:
        return relinked(page.path.read_text("utf-8"))
    notebook = NotebookNode({**parsed.notebook, "cells": []})
    for cell in map(NotebookNode, parsed.notebook.cells):  # copies
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source)
        elif cell.cell_type == "code":
            cell.outputs = still(cell.outputs)
        notebook.cells.append(cell)
    return nbformat.v4.writes(notebook if with_outputs else clean(notebook))
