"""Writes the notebook that formgrader shows and from which nbgrader reads the scores.

Nothing of the student's is copied into it but text, and no hidden test is in it.
"""

import html
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from course_tools.grading.engine.assignment import Assignment
from course_tools.grading.engine.guest.protocol import MAX_OUTPUT
from course_tools.grading.engine.rebuilding import Step
from course_tools.grading.engine.results import METADATA_KEY, Verdict
from course_tools.grading.engine.session import CellRun

MAX_NOTES = 20
MAX_TEXT = 100_000  # characters of one Markdown cell
# Markdown and MathJax must find nothing to act on, not even the blank line that ends an HTML block.
_INERT = {ord(character): f"&#{ord(character)};" for character in "\n$\\`"}


def autograded_notebook(
    assignment: Assignment,
    steps: list[Step],
    runs: Mapping[int, CellRun],
    verdicts: Mapping[int, Verdict],
) -> str:
    """`runs` and `verdicts` are keyed by position in `steps`."""
    cells = []
    for position, step in enumerate(steps):
        cell: dict[str, Any]
        if step.index is None:
            cell = {"cell_type": "code" if step.is_code else "markdown", "metadata": {}}
        else:
            cell = dict(assignment.cells[step.index].released)
        cell["id"] = f"cell-{position + 1}"
        if step.text is not None:
            cell["source"] = step.text if step.is_code else _as_text(step.text)
        if cell["cell_type"] == "code":
            outputs = _run_outputs(runs[position]) if position in runs else []
            outputs += [_verdict_output(verdicts[position])] if position in verdicts else []
            cell |= {"execution_count": None, "outputs": outputs}
        cells.append(cell)
    results = {
        "verdicts": [asdict(verdict) for verdict in verdicts.values()],
        "written": _written_answers(assignment, steps),
        "notes": [
            _truncated(f"Cell {run.number}: {problem}", MAX_OUTPUT)
            for run in runs.values()
            for problem in run.problems
            if run.number
        ][:MAX_NOTES],
    }
    metadata = assignment.metadata | {METADATA_KEY: results}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def _written_answers(assignment: Assignment, steps: list[Step]) -> list[dict[str, Any]]:
    texts = {step.index: step.text for step in steps}
    return [
        {
            "grade_id": cell.grade_id,
            "task": cell.task or cell.grade_id,
            "max_points": cell.points,
            "text": _truncated(texts[index] or "", MAX_TEXT),
            "answered": texts[index] not in (None, cell.released_source),
        }
        for index, cell in enumerate(assignment.cells)
        if cell.is_marked_by_hand
    ]


def _truncated(text: str, limit: int) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= limit else f"{text[:limit]}\n[truncated]\n"


def _as_text(markdown: str) -> str:
    escaped = html.escape(_truncated(markdown, MAX_TEXT)).translate(_INERT)
    return f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0">{escaped}</pre>'


def _run_outputs(run: CellRun) -> list[dict[str, Any]]:
    problems = "".join(f"{problem}\n" for problem in run.problems)
    streams = {"stdout": run.output, "stderr": problems}
    return [_stream(name, _truncated(text, MAX_OUTPUT)) for name, text in streams.items() if text]


def _verdict_output(verdict: Verdict) -> dict[str, Any]:
    if verdict.passed:
        return _stream("stdout", "Passed.\n")
    lines = [verdict.hint]
    if verdict.section:
        lines.append(f'Reread "{verdict.section.title}" ({verdict.section.path}).')
    return {"output_type": "error", "ename": "Mistake", "evalue": verdict.hint, "traceback": lines}


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}
