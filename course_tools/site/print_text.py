"""Write a chapter for paper: choices are lettered, and answers and solutions are set apart."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from string import ascii_lowercase

from course_lib import Dataset
from course_tools.chapters.model import Question, Section, Solution
from course_tools.site.links import Links
from course_tools.site.page_text import PageText, Part
from course_tools.site.pages import ParsedPage

ANSWERS = "course-answers"  # the class of the element that `print_layout` moves to the back


class PrintText(PageText):
    on_paper = True

    def __init__(self, parsed: ParsedPage, links: Links, data: Dataset) -> None:
        super().__init__(parsed, links, data)
        self.verdicts: list[str] = []
        self.question_numbers = count(1)

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        solutions = [
            part
            for section in self.chapter.sections
            for subsection in section.subsections
            if isinstance(subsection, Solution)
            for part in self.solution(subsection, self.title(section, level=3))
        ]
        self_check = ["<h3>Self-check</h3>", *self.verdicts] if self.verdicts else []
        if answers := [*self_check, *solutions]:
            yield from (f'\n<div class="{ANSWERS}">\n', *answers, "\n</div>")

    def section(self, section: Section) -> Iterator[Part]:
        if not isinstance(section, Solution) or section in self.chapter.subsections:
            yield from super().section(section)

    def solution(self, section: Section, title: str) -> Iterator[Part]:
        yield title
        yield from map(self.block, section.blocks)
        for subsection in section.subsections:
            yield from self.solution(subsection, self.title(subsection, level=4))

    def title(self, section: Section, level: int) -> str:
        """In HTML, as a Markdown heading would open a section that outlasts the answers."""
        return f"\n<h{level}>\n\n{self.prose(section.heading.prose)}\n\n</h{level}>\n"

    def question(self, question: Question) -> str:
        """Numbered through the chapter, as the answers of all its self-checks share one list."""
        return super().question(replace(question, number=next(self.question_numbers)))

    def choices(self, question: Question) -> Iterator[str]:
        for letter, choice in zip(ascii_lowercase, question.choices, strict=False):
            yield _labelled(f"({letter})", self.prose(choice.text))
            self.verdicts.append(_labelled(f"{question.number} ({letter})", self.verdict(choice)))


def _labelled(label: str, markdown: str) -> str:
    return f'<div class="choice" data-label="{label}">\n\n{markdown}\n\n</div>'
