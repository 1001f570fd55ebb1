"""Tells an error that any Python would raise from one that may be peculiar to the grader's."""

import re
import sys
from collections.abc import Container
from types import ModuleType

import numpy as np

from .peer import CELL_PREFIX
from .protocol import Cause

_LIBRARIES = {*sys.stdlib_module_names, "annotationlib", "compression", "profiling", "numpy"}
# Asking a list for its shape, or an array to append, is wrong in every version.
_CONFUSED = {*dir(np.ndarray), *dir(list), *dir(dict)}
# NumPy's errors for the names that it has dropped, such as np.Inf, give them only in the message.
_RETIRED = re.compile(r"(?:`np\.|module 'numpy' has no attribute ')(\w+)")
_KEYWORD = re.compile(r"(\w+)\(\) (?:got an unexpected|takes no) keyword arguments?(?: '(\w+)')?")


def cause_of(error: BaseException, own_names: Container[str]) -> tuple[Cause, str]:
    """The cause, and the name that was not found if there is one."""
    match error:
        case SyntaxError() if str(error.filename).startswith(CELL_PREFIX):
            return Cause.UNAVAILABLE if "'await'" in error.msg else Cause.SYNTAX, ""
        case SyntaxError():  # in a file of the student's
            return Cause.VERSION, ""
        case ImportError() if _is_library(error.name):
            return Cause.VERSION, "".join(re.findall(r"'(\w+)'", str(error))[:1])
        case ModuleNotFoundError():
            return Cause.NO_MODULE, str(error.name).partition(".")[0]
        case AttributeError() if error.name and _may_have_elsewhere(error.obj, error.name):
            return Cause.VERSION, error.name
        case AttributeError() if retired := _RETIRED.search(str(error)):
            return Cause.VERSION, retired[1]
        case TypeError() if (found := _KEYWORD.search(str(error))) and found[1] not in own_names:
            return Cause.VERSION, found[2] or ""
        case OSError():
            return Cause.UNAVAILABLE, ""
        case NameError():
            return Cause.NO_NAME, error.name or ""
    return Cause.RAISED, ""


def cause_of_missing(package: str) -> Cause:
    return Cause.VERSION if _is_library(package) else Cause.NO_MODULE


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES - {"__main__"}


def _may_have_elsewhere(owner: object, name: str) -> bool:
    if isinstance(owner, ModuleType):
        return _is_library(owner.__name__)
    kind = owner if isinstance(owner, type) else type(owner)
    return owner is not None and name not in _CONFUSED and _is_library(kind.__module__)
