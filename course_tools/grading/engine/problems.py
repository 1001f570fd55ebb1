"""What can go wrong in a student's cell, and how the student is told of it."""

import sys
from dataclasses import dataclass

import numpy as np

from course_tools.grading.engine.graded import Note, NoteKind
from course_tools.grading.engine.guest.protocol import Cause

PYTHON = "Python {}.{}".format(*sys.version_info)
SOFTWARE = f"{PYTHON} and NumPy {np.__version__}"
CONFINED = "The grader has no network, starts no programs, and has only the files handed in."

_NOTES = {
    Cause.SYNTAX: (NoteKind.SYNTAX, "Cell {cell} has a syntax error on {line}: {words}."),
    Cause.NEWER_SYNTAX: (
        NoteKind.UNSUPPORTED,
        f"Cell {{cell}} was not run, because the grader's {PYTHON} cannot read {{line}} "
        "({words}). That line may be right in a newer Python.",
    ),
    Cause.VERSION: (
        NoteKind.UNSUPPORTED,
        f"Cell {{cell}} raised an error on {{line}}: {{words}}. The grader has {SOFTWARE}.",
    ),
    Cause.UNAVAILABLE: (
        NoteKind.UNSUPPORTED,
        f"Cell {{cell}} raised an error on {{line}}: {{words}}. {CONFINED}",
    ),
    Cause.IGNORED: (
        NoteKind.UNSUPPORTED,
        "Cell {cell} has `{words}` on {line}, a command that the grader does not run.",
    ),
    Cause.SLOW: (NoteKind.SKIPPED, "Cell {cell} was run without {line}. {words}."),
    Cause.DIED: (NoteKind.SKIPPED, "Cell {cell} was run without {line}. {words}."),
    Cause.NOT_RUN: (NoteKind.SKIPPED, "Cell {cell} was not run. {words}."),
}
_RAISED = (NoteKind.RAISED, "Cell {cell} raised an error on {line}: {words}.")


@dataclass(frozen=True)
class Problem:
    cause: Cause
    line: int | None = None
    words: str = ""  # Python's, or the reason why a line was skipped
    name: str = ""  # that was not found

    def note(self, cell: int) -> Note:
        kind, wording = _NOTES.get(self.cause, _RAISED)
        line = f"line {self.line}" if self.line else "one line"
        words = self.words.encode(errors="replace").decode().rstrip(". ")
        return Note(kind, wording.format(cell=cell, line=line, words=words))
