"""Read each published page, once, into a chapter."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from course_tools.chapters.model import Chapter
from course_tools.chapters.parsing import parse_markdown, parse_notebook
from course_tools.site.contents import Page
from course_tools.site.outputs import OutputCache


@dataclass(frozen=True)
class ParsedPage:
    page: Page
    chapter: Chapter
    notebook: NotebookNode | None  # with the build's own outputs; None for a Markdown file


def parse_pages(pages: Sequence[Page], outputs: OutputCache) -> list[ParsedPage]:
    executed = outputs.executed_notebooks([page.path for page in pages if page.runs])

    def parse(page: Page) -> ParsedPage:
        if page.path.suffix == ".md":
            return ParsedPage(page, parse_markdown(page.path.read_text("utf-8")), None)
        notebook = page.release.notebook if page.release else executed[page.path]
        return ParsedPage(page, parse_notebook(notebook), notebook)

    return list(map(parse, pages))
