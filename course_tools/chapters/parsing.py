"""Read a chapter out of its notebook."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from nbformat import NotebookNode

from course_lib._support.site_outputs import FIGURE_TYPE, QUESTIONS_TYPE
from course_tools.chapters.markdown import Heading, parse_prose, split_at_headings
from course_tools.chapters.model import (
    Block,
    Chapter,
    Choice,
    Code,
    Control,
    Exercise,
    Figure,
    Printout,
    Question,
    Section,
    Solution,
)

REMOVED = {"remove-cell", "remove_cell"}  # tags, in both of Jupyter Book's spellings
SOLUTION_TITLE = "Solution"


def parse_notebook(notebook: NotebookNode) -> Chapter:
    """Figures and questions come from the outputs, so `notebook` is one that the build has run."""
    figure_numbers = count(1)
    return _nest(part for cell in notebook.cells for part in _cell_parts(cell, figure_numbers))


def parse_markdown(text: str) -> Chapter:
    return _nest(split_at_headings(text))


def opens_a_solution(markdown: str) -> bool:
    first = next(iter(split_at_headings(markdown)), None)
    return isinstance(first, Heading) and first.title == SOLUTION_TITLE


def _nest(parts: Iterable[Heading | Block]) -> Chapter:
    chapter = Chapter()
    open_sections: list[Section] = []  # from the outermost to the innermost
    for part in parts:
        if isinstance(part, Heading):
            open_sections = [each for each in open_sections if each.heading.level < part.level]
        parent = open_sections[-1] if open_sections else chapter
        if isinstance(part, Heading):
            open_sections.append(_section(part))
            parent.subsections.append(open_sections[-1])
        else:
            parent.blocks.append(part)
    return chapter


def _section(heading: Heading) -> Section:
    if heading.title == SOLUTION_TITLE:
        return Solution(heading)
    return Exercise(heading) if heading.title.startswith("Exercise ") else Section(heading)


def _cell_parts(cell: NotebookNode, figure_numbers: Iterator[int]) -> list[Heading | Block]:
    if REMOVED.intersection(cell.metadata.get("tags", [])):
        return []
    if cell.cell_type == "markdown":
        return [*split_at_headings(cell.source)]
    if cell.cell_type == "raw":
        return [Code(cell)]
    code = Code(NotebookNode({**cell, "outputs": []}))
    parts: list[Heading | Block] = [code]
    outputs = iter(cell.outputs)
    for output in outputs:
        content = output.get("data", {})
        if FIGURE_TYPE in content:
            parts.append(_figure(content[FIGURE_TYPE], next(figure_numbers)))
            if content[FIGURE_TYPE]["caption"]:
                next(outputs)  # the caption again, as Jupyter shows it
        elif QUESTIONS_TYPE in content:
            parts += map(_question, content[QUESTIONS_TYPE], count(1))
        elif "text/markdown" in content:
            parts += split_at_headings(content["text/markdown"])
        elif parts[-1] is code:
            code.cell.outputs.append(output)
        elif isinstance(parts[-1], Printout):
            parts[-1].outputs.append(output)
        else:
            parts.append(Printout([output]))
    return parts


def _figure(fields: dict[str, Any], number: int) -> Figure:
    return Figure(
        number,
        caption=parse_prose(fields["caption"]),
        alt=" ".join(fields["alt"].split()),
        width=fields["width"],
        height=fields["height"],
        controls=[Control(**control) for control in fields["controls"]],
        frames=fields["frames"],
    )


def _question(fields: dict[str, Any], number: int) -> Question:
    choices = [
        Choice(parse_prose(choice["text"]), parse_prose(choice["why"]), choice["is_right"])
        for choice in fields["choices"]
    ]
    return Question(number, parse_prose(fields["text"]), choices)
