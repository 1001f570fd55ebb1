"""A chapter as a tree of sections, each with its text, code, figures and questions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from nbformat import NotebookNode

from course_lib.checks.sections import anchor
from course_tools.chapters.markdown import Heading, Prose


@dataclass(frozen=True)
class Code:
    """A code cell, with its outputs up to the first figure, question or Markdown; or a raw cell."""

    cell: NotebookNode


@dataclass(frozen=True)
class Printout:
    """Outputs of a code cell that come after one of its figures, questions or Markdown outputs."""

    outputs: list[NotebookNode]


@dataclass(frozen=True)
class Control:
    label: str
    texts: list[str]  # one for each position
    start: int
    slider: bool  # or else a row of buttons
    play: bool


@dataclass(frozen=True)
class Figure:
    number: int  # counted through the chapter
    caption: Prose
    alt: str
    width: int
    height: int
    controls: list[Control]
    frames: list[str]  # file names, with the last control running fastest

    @property
    def first_frame(self) -> str:
        """The one with each control at its start."""
        index = 0
        for control in self.controls:
            index = index * len(control.texts) + control.start
        return self.frames[index]


@dataclass(frozen=True)
class Choice:
    text: Prose
    why: Prose
    is_right: bool


@dataclass(frozen=True)
class Question:
    number: int  # counted within its self-check
    text: Prose
    choices: list[Choice]


Block = Prose | Code | Printout | Figure | Question


@dataclass(eq=False)
class Section:
    """A heading, and everything up to the next heading of the same or a higher level."""

    heading: Heading
    blocks: list[Block] = field(default_factory=list)  # those before its first subsection
    subsections: list["Section"] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return anchor(self.heading.title)


class Exercise(Section):
    """A section whose title begins with "Exercise". Its solution is one of its subsections."""


class Solution(Section):
    """A section with the title "Solution"."""


@dataclass
class Chapter:
    """Any published page. One written in Markdown has only prose."""

    blocks: list[Block] = field(default_factory=list)  # those before the first heading
    subsections: list[Section] = field(default_factory=list)

    @property
    def sections(self) -> list[Section]:
        """Those of every level, in reading order."""
        return list(_descendants(self.subsections))

    @property
    def figures(self) -> list[Figure]:
        blocks = [*self.blocks, *(block for section in self.sections for block in section.blocks)]
        return [block for block in blocks if isinstance(block, Figure)]

    def section_at(self, fragment: str) -> Section | None:
        """The section that a link names after its `#`, in Jupyter's spelling or as an anchor."""
        name, sections = unquote(fragment), self.sections
        exact = (each for each in sections if each.heading.title.replace(" ", "-") == name)
        alike = (each for each in sections if each.anchor and each.anchor == anchor(name))
        return next(exact, None) or next(alike, None)


def _descendants(sections: list[Section]) -> Iterator[Section]:
    for section in sections:
        yield section
        yield from _descendants(section.subsections)
