"""Turn each published file into the text that Jupyter Book parses."""

import copy
import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_lib import Dataset
from course_lib.figures.display import FIGURE_TYPE
from course_tools.layout import Course
from course_tools.site import links
from course_tools.site.contents import Page
from course_tools.site.downloads import download_text
from course_tools.site.figure_markup import figure_markdown, frame_files
from course_tools.site.outputs import executed_notebooks


@dataclass
class Rendering:
    texts: dict[str, str] = field(default_factory=dict)  # by page name
    downloads: dict[Page, str] = field(default_factory=dict)  # for the kit and the page's button
    frames: dict[str, bytes] = field(default_factory=dict)  # by file name


def render(course: Course, pages: Sequence[Page], data: Dataset) -> Rendering:
    executed = executed_notebooks(course, [page.path for page in pages if page.runs], data)
    rendering = Rendering()
    in_kit = [page for page in pages if page.is_in_kit]
    for page in pages:
        if page.path.suffix == ".md":
            text = page.path.read_text("utf-8")
            rendering.texts[page.name] = links.for_site(text, page, pages, course)
            rendering.downloads[page] = links.for_kit(text, page, in_kit, course)
            continue
        notebook = copy.deepcopy(page.release.notebook) if page.release else executed[page.path]
        # Figures from other images are for the page alone: the kit keeps the embedded data.
        rendering.downloads[page] = download_text(notebook, page, in_kit, course, data.is_default)
        if page.runs and not data.is_default:
            _add_data_notice(notebook, data.name)
        if page.is_assignment:
            _fold_checks(notebook)
        numbers = count(1)
        notebook.cells = [
            part
            for cell in notebook.cells
            for part in _lift_out_figures(cell, page, numbers, rendering.frames)
        ]
        for index, cell in enumerate(notebook.cells):
            cell.id = str(index)  # a new cell's random id would make the page look changed
            if cell.cell_type == "markdown":
                cell.source = links.for_site(cell.source, page, pages, course)
        notebook.nbformat_minor = 5  # the first with cell ids
        rendering.texts[page.name] = json.dumps(notebook)
    return rendering


def _lift_out_figures(
    cell: NotebookNode, page: Page, numbers: Iterator[int], frames: dict[str, bytes]
) -> Iterator[NotebookNode]:
    """The cell, with its figures and Markdown outputs set as page text, in their order."""
    if cell.cell_type != "code":
        yield cell
        return
    if "remove-cell" in cell.metadata.get("tags", []):
        return
    outputs, cell.outputs = cell.outputs, []
    parts = [cell]
    caption = None
    for output in outputs:
        content = output.get("data", {})
        if caption:  # the output after a figure, which the figure's own markup holds
            caption = None
        elif FIGURE_TYPE in content:
            caption = content[FIGURE_TYPE]["caption"]
            files = frame_files(content[FIGURE_TYPE])
            frames.update(files)
            names = [name for name, _ in files]
            markdown = figure_markdown(content[FIGURE_TYPE], names, page.name, next(numbers))
            parts.append(new_markdown_cell(markdown))
        elif "text/markdown" in content:
            parts.append(new_markdown_cell(content["text/markdown"]))
        else:
            if parts[-1].cell_type != "code":
                # MyST-NB skips a cell with no source, even one that has outputs.
                parts.append(new_code_cell("pass", metadata={"tags": ["remove-input"]}))
            parts[-1].outputs.append(output)
    yield from parts


def _fold_checks(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        role = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "code" and role.get("grade") and not role.get("solution"):
            cell.metadata.tags = ["hide-input"]
            cell.metadata.mystnb = {"code_prompt_show": "Show the check"}


def _add_data_notice(notebook: NotebookNode, data_name: str) -> None:
    name = html.escape(" ".join(data_name.split()))  # a blank line would end the HTML
    notice = (
        f'<p class="data-notice">This page was built on <b>{name}</b>. '
        "Its text is written for the course’s own sample of Fashion-MNIST, so where the text and a "
        "figure or printed number disagree, trust the figure or the number.</p>"
    )
    for cell in notebook.cells:
        title = re.search(r"^# .*", cell.source, re.MULTILINE)
        if cell.cell_type == "markdown" and title:
            cell.source = f"{cell.source[: title.end()]}\n\n{notice}\n{cell.source[title.end() :]}"
            return
