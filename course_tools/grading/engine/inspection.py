"""What can be told about a submission without running it."""

import hashlib
import re
from dataclasses import dataclass

from course_tools.files import Files
from course_tools.grading.engine.assignment import Assignment, Role
from course_tools.grading.engine.beside import for_the_marker, own_files
from course_tools.grading.engine.cell_matching import match_cells
from course_tools.grading.engine.graded import Inspection
from course_tools.grading.engine.presenting import digest_of
from course_tools.grading.engine.prose import names_set_by, trimmed
from course_tools.grading.engine.rebuilding import Step, is_edited, rebuild
from course_tools.grading.engine.submission import Submission, SubmittedCell, read_submission
from course_tools.grading.engine.written import Given, Writing, find_writing

DEFINES_ANYTHING = re.compile(
    r"^[ \t]*(?:%?run |%%(?!time|capture|prun)|from +\S+ +import +\*)", re.MULTILINE
)


@dataclass(frozen=True)
class Work:
    """A submission, laid against its assignment."""

    assignment: Assignment
    submission: Submission
    steps: list[Step]
    files: Files  # the student's own, beside the notebook
    writing: Writing


def read_work(assignment: Assignment, data: bytes, beside: Files = ()) -> Work:
    submission = read_submission(data)
    cells, files = submission.cells, own_files(assignment, beside)
    matches = match_cells(assignment, cells)
    writing = find_writing(assignment, cells, matches, for_the_marker(files, submission.code))
    return Work(assignment, submission, rebuild(assignment, cells, matches), files, writing)


def inspect(assignment: Assignment, data: bytes) -> Inspection:
    """Look at a file without running it. Raises NeedsAttention if it cannot be graded."""
    work = read_work(assignment, data)
    written = [*work.writing.given.values(), Given(work.writing.stray)]
    untouched = not any(given.parts for given in written)
    stubs = [cell for cell in assignment.cells if cell.role is Role.ANSWER]
    asked_for = {name for stub in stubs for name in stub.functions + stub.variables}
    code = []
    for step in work.steps:
        if step.text is None or not step.is_code:
            continue
        cell = SubmittedCell(True, step.text)
        if step.index is None:
            answers = names_set_by(step.text) & asked_for or DEFINES_ANYTHING.search(step.text)
            untouched &= not (answers and all(is_edited(cell, stub) for stub in stubs))
        elif is_edited(cell, assignment.cells[step.index]):
            untouched = False
        else:
            continue
        code.append((step.index, trimmed(step.text)))
    everything = repr([code, *map(digest_of, written)])
    return Inspection(hashlib.sha256(everything.encode()).hexdigest(), untouched)
