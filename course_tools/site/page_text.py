"""Write a chapter as the text that Jupyter Book parses, for the screen."""

import html
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from course_lib import Dataset
from course_tools.chapters.markdown import Prose
from course_tools.chapters.model import (
    Block,
    Choice,
    Code,
    Exercise,
    Figure,
    Printout,
    Question,
    Section,
    Solution,
)
from course_tools.site.links import Links
from course_tools.site.pages import ParsedPage

FRAMES_FOLDER = "_frames"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True
)

Part = str | dict[str, Any]  # Markdown, or a cell of another type


class PageText:
    on_paper = False

    def __init__(self, parsed: ParsedPage, links: Links, data: Dataset) -> None:
        self.page, self.chapter, self.notebook = parsed.page, parsed.chapter, parsed.notebook
        self.links, self.data = links, data

    def text(self) -> str:
        parts = list(self.parts())
        if self.notebook is None:
            return "\n".join(map(str, parts))
        cells = [
            {"cell_type": "markdown", "metadata": {}, "source": part}
            if isinstance(part, str)
            else part
            for part in parts
        ]
        numbered = [{**cell, "id": str(index)} for index, cell in enumerate(cells)]
        return json.dumps({**self.notebook, "cells": numbered, "nbformat_minor": 5})  # 5 has ids

    def parts(self) -> Iterator[Part]:
        yield from map(self.block, self.chapter.blocks)
        for section in self.chapter.subsections:
            yield from self.section(section)

    def section(self, section: Section) -> Iterator[Part]:
        kind = {Exercise: "exercise", Solution: "solution"}.get(type(section), "section")
        title = f"{'#' * section.heading.level} {self.prose(section.heading.prose)}"
        arguments = f"{kind} {self.links.label(section)} {section.anchor}"
        yield f"{title}\n```{{course-section}} {arguments}\n```"
        if section is self.chapter.subsections[0] and self.page.runs and not self.data.is_default:
            yield _data_notice(self.data.name)
        yield from map(self.block, section.blocks)
        for subsection in section.subsections:
            yield from self.section(subsection)

    def block(self, block: Block) -> Part:
        match block:
            case Prose():
                return self.prose(block)
            case Code():
                return self.code(block)
            case Printout():
                # MyST-NB skips a cell with no source, even one that has outputs.
                cell = {"cell_type": "code", "source": "pass", "execution_count": None}
                return {**cell, "metadata": {"tags": ["remove-input"]}, "outputs": block.outputs}
            case Figure():
                return self.figure(block)
            case Question():
                return self.question(block)

    def prose(self, prose: Prose) -> str:
        return self.links.for_site(prose, self.page)

    def code(self, code: Code) -> Part:
        cell = code.cell
        role = cell.metadata.get("nbgrader", {})
        is_check = cell.cell_type == "code" and role.get("grade") and not role.get("solution")
        if not (self.page.is_assignment and is_check):
            return cell
        folded = {"tags": ["hide-input"], "mystnb": {"code_prompt_show": "Show the check"}}
        return {**cell, "metadata": {**cell.metadata, **folded}}

    def figure(self, figure: Figure) -> str:
        return TEMPLATES.get_template("figure.html").render(
            figure=figure,
            caption=self.prose(figure.caption),
            folder="../" * self.page.name.count("/") + FRAMES_FOLDER + "/",
            page_id=self.page.name.replace("/", "-"),
            on_paper=self.on_paper,
        )

    def question(self, question: Question) -> str:
        parts = [f"**Question {question.number}.** {self.prose(question.text)}"]
        return "\n\n".join([*parts, *self.choices(question)])

    def choices(self, question: Question) -> Iterator[str]:
        # Without this, a screen reader has no name for a choice that is only a formula.
        name = '<span class="visually-hidden">Choice:</span>'
        for choice in question.choices:
            kind = "right" if choice.is_right else "wrong"
            yield f'<details class="choice {kind}"><summary>{name}'
            yield from (self.prose(choice.text), "</summary>", self.verdict(choice), "</details>")

    def verdict(self, choice: Choice) -> str:
        return f"**{'Yes' if choice.is_right else 'No'}.** {self.prose(choice.why)}"


def _data_notice(data_name: str) -> str:
    name = html.escape(" ".join(data_name.split()))  # a blank line would end the HTML
    return (
        f'<p class="data-notice">This page was built on <b>{name}</b>. '
        "Its text is written for the course’s own sample of Fashion-MNIST, so where the text and a "
        "figure or printed number disagree, trust the figure or the number.</p>"
    )
