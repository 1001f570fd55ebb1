"""Grades one submission: its code runs in a sandbox, and the tests run outside."""

from course_tools.assignments.model import Role
from course_tools.grading.engine.assignment import Assignment
from course_tools.grading.engine.graded import (
    Graded,
    Inspection,
    NeedsAttention,
    Note,
    NoteKind,
    OtherAssignment,
    Verdict,
    WrittenAnswer,
)
from course_tools.grading.engine.grader import grade
from course_tools.grading.engine.inspection import inspect
from course_tools.grading.engine.sandbox import require_isolation
from course_tools.grading.engine.submission import MAX_NOTEBOOK_BYTES

__all__ = [
    "MAX_NOTEBOOK_BYTES",
    "Assignment",
    "Graded",
    "Inspection",
    "NeedsAttention",
    "Note",
    "NoteKind",
    "OtherAssignment",
    "Role",
    "Verdict",
    "WrittenAnswer",
    "grade",
    "inspect",
    "require_isolation",
]
