"""Tells a real syntax error from syntax that is newer than this Python, by asking Ruff's parser."""

import json
import subprocess
import sys
from functools import lru_cache

from ruff import find_ruff_bin

from course_tools.grading.engine.guest.protocol import Cause
from course_tools.grading.engine.problems import Problem

NEWEST_KNOWN = (3, 15)
_PATIENCE_SECONDS = 60


def second_opinion(error: Problem, python: str, version: tuple[int, ...]) -> Problem:
    """`python` is the cell that raised `error` here, and `version` what its notebook records.

    A recorded version proves nothing against the student: Colab and editors keep the instructor's.
    """
    newest = _errors(python, NEWEST_KNOWN)
    if not newest or version > NEWEST_KNOWN:
        return Problem(Cause.NEWER_SYNTAX, error.line, error.words)
    if _errors(python, min(sys.version_info[:2], NEWEST_KNOWN)) == newest:
        return error
    return Problem(Cause.SYNTAX, *newest[0])  # Python may have tripped on a line that is right


@lru_cache(maxsize=64)
def _errors(python: str, version: tuple[int, int]) -> tuple[tuple[int, str], ...]:
    """Each error's line and description. There are none if Ruff cannot tell."""
    options = ["--isolated", "--no-cache", "--select=E9", "--output-format=json"]
    try:
        run = subprocess.run(
            [find_ruff_bin(), "check", *options, "--target-version=py{}{}".format(*version), "-"],
            input=python.encode(errors="replace"),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            env={},
        )
        return tuple((each["location"]["row"], each["message"]) for each in json.loads(run.stdout))
    except (subprocess.TimeoutExpired, ValueError):
        return ()
