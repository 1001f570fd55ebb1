"""Checks for assignments: they compare an answer and say what is probably wrong with it."""

from course_lib.checks.check import Check
from course_lib.checks.held_out import held_out
from course_lib.checks.mistake import Mistake, StudentError
from course_lib.checks.observation import Observation, observe
from course_lib.checks.packages import allow_packages
from course_lib.checks.result import Result, Slip
from course_lib.checks.sections import Section

__all__ = [
    "Check",
    "Mistake",
    "Observation",
    "Result",
    "Section",
    "Slip",
    "StudentError",
    "allow_packages",
    "held_out",
    "observe",
]
