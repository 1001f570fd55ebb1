"""Writes the notebook that formgrader shows and from which nbgrader reads the scores.

Nothing of the student's is in it but text and sanitized HTML, and no hidden test is in it.
"""

import html
import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from course_tools.grading.engine.assignment import SourceCell
from course_tools.grading.engine.beside import scripts
from course_tools.grading.engine.graded import METADATA_KEY, Note, Verdict, WrittenAnswer
from course_tools.grading.engine.guest.protocol import MAX_OUTPUT
from course_tools.grading.engine.inspection import Work
from course_tools.grading.engine.presenting import (
    MAX_FILES,
    MAX_TEXT,
    digest_of,
    html_of_answer,
    html_of_output,
    html_of_text,
    text_of_answer,
    truncated,
)
from course_tools.grading.engine.prose import is_only_prose
from course_tools.grading.engine.rebuilding import Step
from course_tools.grading.engine.session import CellRun
from course_tools.grading.engine.written import Given
from course_tools.grading.typeset import as_typed

MAX_NOTES = 20
# Markdown must find nothing to act on, not even the blank line that ends an HTML block.
_INERT = {ord(character): f"&#{ord(character)};" for character in "\n\r$\\`"}
# nbgrader takes a cell that is as it was released for unanswered.
_SEE_BELOW = "# What may be the answer is shown under this cell."


def autograded_notebook(
    work: Work, runs: Mapping[int, CellRun], verdicts: Mapping[int, Verdict]
) -> str:
    """`runs` and `verdicts` are keyed by position in the work's steps."""
    by_number = {run.number: run for run in runs.values()}
    answers = {
        index: _written_answer(work.assignment.cells[index], given, by_number)
        for index, given in work.writing.given.items()
    }
    cells = []
    for position, step in enumerate(work.steps):
        cell = _cell(work, step, runs.get(position), by_number)
        if step.index in answers and cell["cell_type"] != "code" and answers[step.index].answered:
            cell["source"] = _inert(answers[step.index].html)
        if position in verdicts:
            cell["outputs"].append(_verdict_output(verdicts[position]))
        cells.append(cell)
    for name, code in list(scripts(work.files).items())[:MAX_FILES]:
        heading = f"<p><em>Handed in beside the notebook: {html.escape(name)}</em></p>"
        source = _inert(heading + as_typed(truncated(code, MAX_TEXT)))
        cells.append({"cell_type": "markdown", "metadata": {}, "source": source})

    marked = (a for index, a in answers.items() if work.assignment.cells[index].is_marked_by_hand)
    results = {
        "verdicts": [asdict(verdict) for verdict in verdicts.values()],
        "written": [asdict(answer) for answer in marked],
        "notes": [asdict(note) for run in runs.values() for note in _notes(run)][:MAX_NOTES],
    }
    return json.dumps(
        {
            "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
            "metadata": work.assignment.metadata | {METADATA_KEY: results},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    )


def _written_answer(cell: SourceCell, given: Given, runs: Mapping[int, CellRun]) -> WrittenAnswer:
    return WrittenAnswer(
        cell.grade_id,
        cell.task or cell.grade_id,
        cell.points,
        text_of_answer(given),
        answered=bool(given.parts or given.files),
        html=html_of_answer(given, runs),
        digest=digest_of(given),
    )


def _cell(
    work: Work, step: Step, run: CellRun | None, runs: Mapping[int, CellRun]
) -> dict[str, Any]:
    cell: dict[str, Any]
    submitted = work.submission.cells[step.number - 1] if step.number else None
    if step.index is not None:
        cell = dict(work.assignment.cells[step.index].released)
    elif submitted and not step.is_code:
        return {"cell_type": "markdown", "metadata": {}, "source": _inert(html_of_text(submitted))}
    else:
        cell = {"cell_type": "code", "metadata": {}}
    if cell["cell_type"] != "code":
        return cell

    outputs = []
    if run and run.is_read and submitted:
        outputs += _html_output(html_of_output(submitted, run))
    elif run and run.output:
        outputs.append(_stream("stdout", run.output))
    if run and (notes := _notes(run)):
        outputs.append(_stream("stderr", "".join(f"{_wrapped(note.text)}\n" for note in notes)))

    source = cell["source"] if step.text is None else step.text
    if step.index is not None and (given := work.writing.given.get(step.index)):
        others = (p for p in given.parts if p.number != step.number or not p.cell.is_code)
        rest = replace(given, parts=tuple(others))
        outputs += _html_output(html_of_answer(rest, runs))
        if rest.parts == given.parts:
            source = cell["source"] + (f"\n{_SEE_BELOW}" if rest.parts or rest.files else "")
    return cell | {"source": source, "execution_count": None, "outputs": outputs}


def _notes(run: CellRun) -> list[Note]:
    """None for the instructor's cells, nor about the syntax of sentences that a marker reads."""
    if not run.number or (run.problems and run.is_read and is_only_prose(run.source)):
        return []
    return [problem.note(run.number) for problem in run.problems]


def _inert(sanitized: str) -> str:
    """The classes keep MathJax 2 and 3 away: the formulas are already typeset."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{sanitized.translate(_INERT)}</div>'


def _html_output(sanitized: str) -> list[dict[str, Any]]:
    output = {"output_type": "display_data", "metadata": {}}
    return [output | {"data": {"text/html": _inert(sanitized)}}] if sanitized else []


def _verdict_output(verdict: Verdict) -> dict[str, Any]:
    if verdict.passed:
        return _stream("stdout", "Passed.\n")
    lines = [_wrapped(verdict.hint)]
    if verdict.section:
        lines.append(f'Reread "{verdict.section.title}" ({verdict.section.path}).')
    if verdict.doubt:
        lines.append("This failure may be the grader's, so the instructor should confirm it.")
    return {"output_type": "error", "ename": "Mistake", "evalue": verdict.hint, "traceback": lines}


def _wrapped(text: str) -> str:
    """formgrader does not wrap a cell's output."""
    return "\n".join(textwrap.fill(line, 100) for line in text.split("\n"))


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": truncated(text, MAX_OUTPUT)}
