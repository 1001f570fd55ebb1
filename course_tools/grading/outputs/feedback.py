"""A student's feedback: points for each task, the hints, and the marker's comments."""

import html
import json
import re
import textwrap
from dataclasses import dataclass, field
from functools import cached_property

from course_lib.checks import Section
from course_tools.grading.engine import Assignment
from course_tools.grading.outputs.pages import render, without_points
from course_tools.grading.record.remarks import Kind
from course_tools.grading.record.standing import NEEDS_ATTENTION, Standing, Work
from course_tools.grading.tables import points


@dataclass(frozen=True)
class Answer:
    text: str
    html: str = ""  # sanitized; only an answer that is marked by hand has it


@dataclass
class Task:
    title: str
    score: float = 0
    max_score: float = 0
    pending: bool = False
    written: bool = False
    hints: dict[str, Section | None] = field(default_factory=dict)
    explanations: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    @property
    def state(self) -> str:
        return "pending" if self.pending else "full" if self.score >= self.max_score else "short"

    @property
    def result(self) -> str:
        return f"{'?' if self.pending else points(self.score)} / {points(self.max_score)}"


@dataclass(frozen=True)
class Feedback:
    assignment: str
    standing: Standing
    auto_max: float
    max_score: float
    site: str  # the published book's address, or "" if the course gives none
    tasks: list[Task]
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, assignment: Assignment, standing: Standing, work: Work | None, site: str
    ) -> "Feedback":
        tasks = _tasks(assignment, standing, work) if work else []
        notes = tuple(note.text for note in work.graded.notes) if work else ()
        maximums = assignment.auto_max, assignment.max_score
        return cls(assignment.name, standing, *maximums, site, tasks, notes)

    @property
    def headline(self) -> str:
        standing = self.standing
        if standing.score is not None:
            return f"{points(standing.score)} out of {points(self.max_score)}"
        if (score := standing.auto_only_score) is not None:
            return f"{points(score)} out of {points(self.auto_max)} automatic points"
        return "No score yet"

    @property
    def caveats(self) -> list[str]:
        standing, lines = self.standing, []
        if standing.status == NEEDS_ATTENTION:
            lines.append("This is not a zero: please get in touch with your instructor.")
            told = (remark.text for remark in standing.remarks if remark.kind is Kind.UNREADABLE)
            lines += [f"The grader told them: “{text}”" for text in told]
        elif standing.score is None:
            lines.append("This is not your final score: some answers are still to be marked.")
        if str(standing.late):
            lines.append(f"Handed in {standing.late}.")
        if standing.penalty:
            lines.append(f"A penalty of {points(standing.penalty)} has been taken off.")
        return lines

    def reading(self, section: Section) -> str:
        number = section.chapter.partition("-")[0].lstrip("0")
        return f"“{section.title}”" + (f" in chapter {number}" if number.isdigit() else "")

    @cached_property
    def page(self) -> str:
        return render("feedback.html", feedback=self, standing=self.standing)

    def notebook(self) -> str:
        """The same feedback as a notebook: Canvas hands a file back under its original name."""
        cells = []

        def say(*paragraphs: str) -> None:
            cells.append("\n\n".join(paragraphs))

        say(
            f"# Feedback on {_literal(self.assignment)}",
            f"**{self.headline}**",
            *map(_literal, (*self.caveats, *self.notes)),
        )
        for task in self.tasks:
            lines = [f"## {_literal(task.title)}: {task.result}", *map(_literal, task.explanations)]
            for hint, section in task.hints.items():
                lines.append(_literal(hint.replace("`", "")).replace("\n", "  \n"))
                if section:
                    label = _literal(self.reading(section))
                    link = f"[{label}]({self.site}{section.path})" if self.site else label
                    lines.append(f"Reread {link}.")
            say(*lines, *(f"**Comment**\n\n{_as_markdown(each)}" for each in task.comments))
            for answer in task.answers:
                if answer.html:
                    pictures = re.findall(r"<img [^<>]*>", answer.html)
                    say("**Your answer**", _as_markdown(answer.text), *pictures)
                else:
                    say(textwrap.indent(answer.text, "    "))  # so that it passes for no one's work
        # Built as plain data: nbformat's constructors validate each cell, at a millisecond apiece.
        body = [{"cell_type": "markdown", "metadata": {}, "source": text} for text in cells]
        return json.dumps({"cells": body, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _tasks(assignment: Assignment, standing: Standing, work: Work) -> list[Task]:
    """Walk the notebook, giving each answer cell to the first scored cell at or after it."""
    tests = {test.verdict.grade_id: test for test in standing.tests}
    written = {answer.grade_id: answer for answer in work.graded.written}
    originals = {cell.grade_id: cell for cell in assignment.cells}
    tasks: list[Task] = []
    answers, comments = [], []
    for cell in json.loads(work.graded.notebook)["cells"]:
        role = cell["metadata"].get("nbgrader", {})
        grade_id = role.get("grade_id", "")
        test, question = tests.get(grade_id), written.get(grade_id)
        if question:
            answers += [Answer(question.text, question.html)] if question.answered else []
        elif role.get("solution"):
            answers.append(Answer("".join(cell["source"])))
        if grade_id in work.marks.comments:
            comments.append(work.marks.comments[grade_id])
        if not (mark := work.marks.cells.get(grade_id)):
            continue
        title = without_points(originals[grade_id].task) or grade_id
        if not tasks or (tasks[-1].title, tasks[-1].written) != (title, not test):
            tasks.append(Task(title, written=not test))
        task = tasks[-1]
        task.score += mark.score
        task.max_score += originals[grade_id].points
        task.pending |= mark.pending
        task.answers += answers
        task.comments += comments
        answers, comments = [], []
        if question and not question.answered and not mark.score:
            task.explanations.append("No answer to this question was found in what you handed in.")
        if test and test.overridden:
            given, now = points(test.verdict.points), points(mark.score)
            task.explanations.append(f"The test gave {given}. Your instructor changed it to {now}.")
        if test and not (test.passed or test.verdict.passed):
            task.hints[test.verdict.hint] = test.verdict.section
    if tasks:
        tasks[-1].comments += comments
    return tasks


def _as_markdown(text: str) -> str:
    """Markdown and TeX for Jupyter to typeset, since it drops MathML. No tag or picture is left."""
    return re.sub(r"<(?=\S)", "< ", re.sub(r"!\[([^]]{0,200})\]\([^)]*\)?", r"\1", text))


def _literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return re.sub(r"([\\`*_\[\]#$|~])", r"\\\1", html.escape(text, quote=False))
