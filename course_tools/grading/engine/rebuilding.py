"""Rebuilds a submission on the instructor's notebook, taking only answers and added cells."""

import re
from collections import defaultdict
from dataclasses import dataclass

from course_tools.grading.engine.assignment import Assignment, Role, SourceCell
from course_tools.grading.engine.cell_matching import Matches
from course_tools.grading.engine.submission import SubmittedCell

_DEFINITION = re.compile(r"^(?:def|class|import|from) .*", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    """One cell of the rebuilt notebook."""

    index: int | None  # of the instructor's cell that it is; None for an added one
    text: str | None = None  # the student's text; None where the instructor's stands
    runs: bool = False  # inside the sandbox
    definitions_only: bool = False
    number: int = 0  # where the student will find it, counting from 1
    is_code: bool = False


def rebuild(assignment: Assignment, cells: list[SubmittedCell], matches: Matches) -> list[Step]:
    """Every instructor's cell once, and the student's own cells, in the order they should run."""
    copies: dict[int | None, list[int]] = defaultdict(list)
    for position, match in enumerate(matches):
        copies[match].append(position)

    def added(position: int, definitions_only: bool = False) -> tuple[float, Step]:
        cell = cells[position]
        step = Step(None, cell.source, cell.is_code, definitions_only, position + 1, cell.is_code)
        return position, step

    placed = [added(position) for position in copies[None] if cells[position].source.strip()]
    tests = [index for index, cell in enumerate(assignment.cells) if cell.role is Role.TEST]
    earliest_test = -1.0
    for index, source in enumerate(assignment.cells):
        own = copies[index]
        edited = [position for position in own if is_edited(cells[position], source)]
        # Just above the first of the student's cells that is this one or belongs below it.
        later = (copies[other][:1] for other in range(index, len(assignment.cells)))
        place = min((first for found in later for first in found), default=len(cells)) - 0.5
        step = Step(index, runs=source.role is Role.SHARED and index not in assignment.opening)

        if source.role is Role.ANSWER and own:
            # A copy that was turned into text is an old attempt, unless there is no other.
            attempts = [position for position in edited if cells[position].is_code] or edited or own
            its_test = next((copies[test] for test in tests if test > index), [])
            tested_at = max(its_test, default=len(cells))
            place = main = max((p for p in attempts if p < tested_at), default=attempts[0])
            step = Step(index, cells[main].source, True, number=main + 1, is_code=True)
            placed += [added(position) for position in own if position != main]
            earliest_test = max(earliest_test, attempts[0] + 0.5)
        elif source.role in (Role.TEST, Role.DEMO):
            # The instructor's version stands, but an answer may need a helper typed into the copy.
            known = set(_DEFINITION.findall(source.source))
            for position in edited:
                if set(_DEFINITION.findall(cells[position].source)) - known:
                    placed.append(added(position, definitions_only=True))
            if source.role is Role.TEST:
                place = earliest_test = max(place, earliest_test, *(last + 0.5 for last in own))
        elif source.role is not Role.WRITTEN:
            placed += map(added, edited)
        placed.append((place, step))
    return [step for _, step in sorted(placed, key=lambda pair: pair[0])]


def is_edited(cell: SubmittedCell, source: SourceCell) -> bool:
    return cell.trimmed not in ("", source.trimmed)
