"""What a test holds in place of a student's function."""

import re
from functools import cache
from typing import Any

from course_lib.checks import Mistake, Observation
from course_lib.checks.packages import forbidden_package
from course_tools.grading.engine.bubblewrap import LIBRARY
from course_tools.grading.engine.session import Session


class Proxy:
    def __init__(self, name: str, session: Session) -> None:
        self.__name__ = self.__qualname__ = name
        self._session = session

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        match self._session.request("call", self.__name__, args, kwargs):
            case (result,):
                return result
        raise undefined(self.__name__, self._session)

    def __observe__(self, /, *args: Any, **kwargs: Any) -> Observation:
        match self._session.request("observe", self.__name__, args, kwargs):
            case (result, int(steps), list(calls), int() | None as peak_bytes):
                names = [_vetted(str(name)) for name in calls[:10]]
                return Observation(result, steps, names, peak_bytes)
        raise undefined(self.__name__, self._session)


def undefined(name: str, session: Session) -> Mistake:
    """Why the student's process has no `name` to offer."""
    match session.request("forbidden_for", name):
        case [str(package), *_]:
            # That process has seen hidden inputs, so only the student's own words are quoted.
            is_own = package.isidentifier() and any(package in c for c in session.code.values())
            return forbidden_package(package if is_own else None)
    return Mistake(
        f"Your notebook does not define `{name}` above its test. "
        "Its cell may be missing, or the name may have been changed.",
        "undefined",
    )


def _vetted(name: str) -> str:
    """Hints quote these names, so one that the library does not have must not get through."""
    parts = name.split(".")
    return name if len(parts) <= 2 and _library_names().issuperset(parts) else "code"


@cache
def _library_names() -> frozenset[str]:
    text = "\n".join(path.read_text("utf-8") for path in LIBRARY.rglob("*.py"))
    return frozenset(re.findall(r"\b(?:def|class) (\w+)", text))
