"""Finds all that a student gave for each hand-marked question, wherever they put it.

An unanswered question scores 0 unseen, so it is given whatever may be its answer.
"""

import re
from dataclasses import dataclass, replace

from course_tools.files import Files
from course_tools.grading.engine.assignment import Assignment, Role
from course_tools.grading.engine.cell_matching import Matches
from course_tools.grading.engine.prose import (
    has_prose,
    is_only_prose,
    is_terse_answer,
    labelled_answer,
)
from course_tools.grading.engine.submission import SubmittedCell


@dataclass(frozen=True)
class Part:
    """What a student wrote in one cell."""

    cell: SubmittedCell  # without any lines of the instructor's
    number: int  # where the student will find it, counting from 1
    in_place: bool = False  # in the answer cell, or in text that follows on from it


@dataclass(frozen=True)
class Given:
    """Everything for one question."""

    parts: tuple[Part, ...]
    files: Files = ()


@dataclass(frozen=True)
class Writing:
    given: dict[int, Given]  # by the index of the instructor's cell
    stray: tuple[Part, ...]  # prose and pictures that are near no unanswered question


def find_writing(
    assignment: Assignment, cells: list[SubmittedCell], matches: Matches, files: Files = ()
) -> Writing:
    """`files` are those beside the notebook that may be answers. Each question is given them."""
    added = _additions(assignment, cells, matches)
    parts: dict[int, list[Part]] = {}
    for index, question in enumerate(assignment.cells):
        if question.role is Role.WRITTEN or question.is_marked_by_hand:
            own = _in_place(assignment, index, cells, matches)
            near = _near(assignment, index, cells, matches, added, is_blank=not own)
            parts[index] = sorted(own + near, key=lambda part: part.number)

    claimed = {part.number for found in parts.values() for part in found}
    stray = tuple(p for p in added.values() if p.number not in claimed and _is_writing(p.cell))
    given = {index: Given(tuple(found) or stray, files) for index, found in parts.items()}
    return Writing(given, stray)


def _is_writing(cell: SubmittedCell) -> bool:
    return not cell.is_code or is_only_prose(cell.source) or bool(labelled_answer(cell.source))


def _additions(
    assignment: Assignment, cells: list[SubmittedCell], matches: Matches
) -> dict[int, Part]:
    """By position, what was typed into new cells and into the instructor's."""
    released = {line for cell in assignment.cells for line in cell.trimmed.split("\n")}
    added = {}
    for position, (cell, match) in enumerate(zip(cells, matches, strict=True)):
        original = None if match is None else assignment.cells[match]
        if original and (original.role is Role.WRITTEN or original.is_marked_by_hand):
            continue
        if original and cell.trimmed == original.trimmed:
            continue
        if original or not cell.is_code:
            lines = (line for line in cell.source.split("\n") if line.rstrip() not in released)
            kept = "\n".join(lines) if set(cell.trimmed.split("\n")) & released else None
            cell = cell if kept is None else replace(cell, source=kept)
        if original and original.role is Role.ANSWER:  # the rest is another task's
            cell = replace(cell, source=labelled_answer(cell.source))
        if original:
            cell = replace(cell, saved_pictures=(), saved_text="")
        if cell.source.strip():
            added[position] = Part(cell, position + 1)
    return added


def _in_place(
    assignment: Assignment, index: int, cells: list[SubmittedCell], matches: Matches
) -> list[Part]:
    unanswered = ("", assignment.cells[index].trimmed)
    distinct: dict[tuple, Part] = {}
    for position, (cell, match) in enumerate(zip(cells, matches, strict=True)):
        if match != index:
            continue
        if cell.trimmed in unanswered:  # a picture may have lost its link
            links = (f"![](<attachment:{name}>)" for name, _ in cell.attachments)
            cell = replace(cell, source="\n".join(links))
        if cell.source:
            part = Part(cell, position + 1, in_place=True)
            distinct.setdefault((cell.source.strip(), cell.attachments), part)
    return list(distinct.values())


def _near(
    assignment: Assignment,
    index: int,
    cells: list[SubmittedCell],
    matches: Matches,
    added: dict[int, Part],
    is_blank: bool,
) -> list[Part]:
    """Additions from the question's statement down to the instructor's next cell."""
    has_statement = index > 0 and assignment.cells[index - 1].role is Role.TEXT
    statement = assignment.cells[index - 1].released_source if has_statement else ""
    ours = (index - 1, index) if has_statement else (index,)
    between: list[int] = []  # the new cells since the last of the instructor's
    near, above = [], None
    for position, match in enumerate([*matches, -1]):
        if match is None:
            between.append(position)
            continue
        if above in ours or match == index:
            near += between
        # A statement also differs if it was reworded after release, which must reopen no mark.
        if match in ours and is_blank:
            near.append(position)
        between, above = [], match

    code = "\n".join(cell.source for cell in cells if cell.is_code) if near and is_blank else ""
    variables = set(re.findall(r"\b(\w++)(?= *[=,(])", code))

    def may_be_the_answer(part: Part) -> bool:
        cell = part.cell
        if not cell.is_code or cell.saved_pictures or assignment.cells[index].role is Role.ANSWER:
            return True
        is_terse = is_blank and is_terse_answer(cell.source, statement, variables)
        return is_terse or has_prose(cell.source)

    return [added[at] for at in near if at in added and may_be_the_answer(added[at])]
